"""Read the floors that an operator gives the gate."""

import os
import zlib

from cco_action.errors import CcoError, InvalidFile
from cco_action.git.repo import Repo
from cco_action.policy import names
from cco_action.policy.document import Document
from cco_action.policy.stored import Remember

_INPUT = "the input floor"
_SETTING = "cco.floor"
_ASK_THE_OPERATOR = "The floor comes from outside the repository, so whoever set it up must mend it."


def floor_texts(repo: Repo, given: bytes | None = None) -> dict[str, bytes]:
    """By the name that messages give each. Every value of the setting counts, so no scope overrides another."""
    paths = [*_hidden_system_values(repo), *(value for name, value in repo.settings if name == _SETTING)]
    texts = {f"the floor {path}": _read_file(repo, path) for path in paths}
    if given:
        texts[_INPUT] = given
    return texts


def _hidden_system_values(repo: Repo) -> list[str]:
    """Gitea tells git to ignore the system's settings, so a floor that is set there would be off in silence."""
    if not {"GITEA_PUSHER_NAME", "GIT_CONFIG_NOSYSTEM"} <= os.environ.keys():
        return []
    listed = repo.git.text("config", "--system", "--includes", "-z", "--get-all", _SETTING, ok=(0, 1))
    return listed.split("\0")[:-1]


def fingerprint(texts: dict[str, bytes]) -> str:
    """For the cache. Only an operator writes a floor, so two checksums do, and spare a hook the import of hashlib."""
    data = repr(texts).encode()
    return f"{zlib.crc32(data):x}-{zlib.adler32(data):x}"


def parse_floor(name: str, text: bytes, remember: Remember) -> Document:
    def read() -> Document:
        from cco_action.policy.reader import read_document  # imports PyYAML and jsonschema

        return read_document(name, text, "floor")

    try:
        return Document(*remember(f"floor-{fingerprint({name: text})}", read))
    except InvalidFile as error:
        raise InvalidFile(name, error.line, error.problem, f"{error.fix} {_ASK_THE_OPERATOR}") from None


def _read_file(repo: Repo, named: str) -> bytes:
    path = os.path.expanduser(named)
    if not os.path.isabs(path):  # as git reads core.hooksPath, and not from wherever cco was started
        path = os.path.join(repo.git_dir if repo.is_bare else repo.work_tree, path)
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # to open a pipe would wait for ever
            raise OSError(0, "It is not a regular file")
        with open(path, "rb") as file:
            return file.read(names.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise CcoError(
            "policy_invalid",
            f"The git setting {_SETTING} names the floor '{named}', which cannot be read: {error.strerror}.",
            f"Restore that file, or correct the setting. 'git config --show-origin --get-all {_SETTING}' shows where it is set.",
        ) from None
