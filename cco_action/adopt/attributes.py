"""Mark the evidence as generated, so that GitHub and GitLab fold it away in a review."""

import os
from pathlib import Path

from cco_action.evidence import layout
from cco_action.git.repo import Repo
from cco_action.text import encode

ATTRIBUTES_FILE = ".gitattributes"
_GENERATED = ("linguist-generated", "gitlab-generated")
_SAMPLE = f"{layout.RUNS}/RUN/{layout.RUN}"  # stands for any file of any run


def mark_evidence_as_generated(repo: Repo) -> bool:
    """Returns whether .gitattributes changed. What the project has set or unset there stays as it is."""
    file = Path(repo.work_tree, ATTRIBUTES_FILE)
    if file.is_symlink():
        return False  # git would not read it, and appending to it would change some other file
    missing = _unspecified(repo)
    if not missing:
        return False

    old = file.read_bytes() if file.exists() else b""
    lines = ["# cco's evidence, folded away in reviews", f"/{layout.RUNS}/** {' '.join(missing)}", ""]
    if old:
        lines.insert(0, "")  # this also ends a last line that has no line end
    newline = "\r\n" if b"\r\n" in old else "\n"
    with file.open("ab") as stream:
        stream.write(encode(newline.join(lines)))
    return True


def _unspecified(repo: Repo) -> list[str]:
    # The user's own attributes file does not count, since a reviewer does not have it.
    options = ("-C", repo.work_tree, "-c", f"core.attributesFile={os.devnull}")
    answers = repo.git.text(*options, "check-attr", *_GENERATED, "--", _SAMPLE)
    return [name for name in _GENERATED if f"{name}: unspecified" in answers]
