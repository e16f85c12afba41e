"""Changes that cco makes for the user, under the user's own git settings, hooks and signing."""

from collections.abc import Mapping

import git

from cco_action.git.process import GitFailed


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
