"""Changes that cco makes for the user, under the user's own git settings, hooks and signing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import git

from cco_action.git.process import GitFailed

_PATHS_AT_ONCE = 200  # so that a command line stays within the system's limit


class Porcelain:
    """Stages and commits for the user, through git itself.

    GitPython's `index.commit` and `index.add` write objects themselves, with no signing and no filters.
    So these go through its commands, which start git."""

    def __init__(self, work_tree: str) -> None:
        self._git = git.Git(work_tree)

    def commit(
        self, message: str, trailers: Sequence[tuple[str, str]], env: Mapping[str, str] | None = None
    ) -> str:
        """Commit the index, and return the commit's id."""
        # git adds them to the message's own trailers, where other tools look for both.
        trailer_lines = [f"{key}: {value}" for key, value in trailers]
        with _as_git_failed("commit"):
            self._git.commit(
                message=message,
                trailer=trailer_lines,
                cleanup="whitespace",
                allow_empty=True,
                quiet=True,
                env=env,
            )
            return str(self._git.rev_parse("HEAD"))

    def create_branch(self, name: str) -> None:
        with _as_git_failed("switch"):
            self._git.switch(create=name, no_track=True, quiet=True)

    def stage(self, paths: Sequence[str]) -> None:
        """Exactly these files, as they are on disk, even if they are ignored or gone."""
        for start in range(0, len(paths), _PATHS_AT_ONCE):
            batch = paths[start : start + _PATHS_AT_ONCE]
            with _as_git_failed("update-index"):
                self._git.update_index("--", *batch, add=True, remove=True, replace=True)

    def is_ignored(self, path: str) -> bool:
        return bool(self._ignored([path]))

    def ignore(self, file: Path, paths: Sequence[str], why: str) -> bool:
        """Add the paths that git does not ignore yet to .gitignore or info/exclude. False if there are none."""
        ignored = self._ignored(paths)
        lines = [f"/{path}" for path in paths if path not in ignored]
        if lines:
            _append_paragraph(file, [f"# {why}", *lines])
        return bool(lines)

    def _ignored(self, paths: Sequence[str]) -> list[str]:
        # The exit status is 1 if none is ignored, which is no error.
        output = self._git.check_ignore("--", *paths, no_index=True, with_exceptions=False)
        return str(output).splitlines()


@contextmanager
def _as_git_failed(command: str) -> Iterator[None]:
    try:
        yield
    except git.GitCommandError as error:
        # GitPython wraps what git printed as "stderr: '...'".
        said = str(error.stderr or error.stdout).strip().removeprefix("stderr: ").strip("'")
        status = error.status if isinstance(error.status, int) else None
        raise GitFailed(command, status, said) from None


def _append_paragraph(file: Path, lines: Sequence[str]) -> None:
    """Add lines after a blank one, with the line ends that the file already has."""
    old = file.read_bytes() if file.exists() else b""
    text = "\n".join(lines) + "\n"
    if old.endswith(b"\n"):
        text = "\n" + text
    elif old:
        text = "\n\n" + text
    newline = "\r\n" if b"\r\n" in old else "\n"
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="utf-8", newline=newline) as stream:
        stream.write(text)
