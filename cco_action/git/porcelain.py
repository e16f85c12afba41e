"""Changes that cco makes for the user, under the user's own git settings, hooks and signing."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import git

from cco_action.git.process import GitFailed

_PATHS_AT_ONCE = 200


class Porcelain:
    def __init__(self, work_tree: str) -> None:
        self._git = git.Git(work_tree)

    def _run(self, command: str, *args: str, env: Mapping[str, str] | None = None) -> str:
        try:
            return str(self._git.execute(["git", command, *args], env=env))
        except git.GitCommandError as error:
            said = str(error.stderr or error.stdout).strip().removeprefix("stderr: ").strip("'")
            raise GitFailed(command, error.status if isinstance(error.status, int) else None, said) from None

    def commit(self, subject: str, trailers: Mapping[str, str], env: Mapping[str, str] | None = None) -> str:
        footer = "\n".join(f"{key}: {value}" for key, value in trailers.items())
        self._run(
            "commit",
            "--quiet",
            "--allow-empty",
            "--cleanup=whitespace",
            f"--message={subject}\n\n{footer}",
            env=env,
        )
        return self._run("rev-parse", "HEAD")

    def create_branch(self, name: str) -> None:
        self._run("switch", "--quiet", "--no-track", "--create", name)

    def stage(self, paths: Sequence[str]) -> None:
        """Exactly these files, as they are on disk, even if they are ignored or gone."""
        for start in range(0, len(paths), _PATHS_AT_ONCE):
            self._run(
                "update-index", "--add", "--remove", "--replace", "--", *paths[start : start + _PATHS_AT_ONCE]
            )

    def is_ignored(self, path: str) -> bool:
        return bool(
            self._git.execute(["git", "check-ignore", "--no-index", "--", path], with_exceptions=False)
        )

    def ignore(self, file: Path, paths: Sequence[str], why: str) -> bool:
        """Add those of these paths that git does not ignore yet to .gitignore or info/exclude."""
        lines = [f"/{path}" for path in paths if not self.is_ignored(path)]
        if lines:
            old = file.read_bytes() if file.exists() else b""
            start = [] if not old else [""] if old.endswith(b"\n") else ["", ""]
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("a", encoding="utf-8", newline="\r\n" if b"\r\n" in old else "\n") as stream:
                stream.write("\n".join([*start, f"# {why}", *lines, ""]))
        return bool(lines)
