"""Changes that cco makes for the user, under the user's own git settings, hooks and signing."""

import git

from cco_action.git.process import GitFailed


class Porcelain:
    def __init__(self, work_tree: str) -> None:
        self._git = git.Git(work_tree)

    def _run(self, command: str, *args: str) -> str:
        try:
            return str(self._git.execute(["git", command, *args]))
        except git.GitCommandError as error:
            said = str(error.stderr or error.stdout).strip().removeprefix("stderr: ").strip("'")
            raise GitFailed(command, error.status if isinstance(error.status, int) else None, said) from None

    def commit(self, subject: str, trailers: dict[str, str], run_hooks: bool = True) -> str:
        footer = "\n".join(f"{key}: {value}" for key, value in trailers.items())
        hooks = () if run_hooks else ("--no-verify",)
        self._run(
            "commit",
            "--quiet",
            "--allow-empty",
            "--cleanup=whitespace",
            *hooks,
            f"--message={subject}\n\n{footer}",
        )
        return self._run("rev-parse", "HEAD")
