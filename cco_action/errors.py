"""Reasons why cco reached no verdict. The gate's refusals are findings, never exceptions."""

DISK_FULL = "disk_full"
FREE_SOME_SPACE = "Free some space (`df -h` shows where), then try again."
# What the system says of ENOSPC and, on Linux and on macOS, of EDQUOT.
_NO_SPACE = ("No space left on device", "Disk quota exceeded", "Disc quota exceeded")


class CcoError(Exception):
    """cco could not judge or start. `kind` is the stable name that JSON output carries."""

    exit_code = 2

    def __init__(self, kind: str, cause: str, fix: str) -> None:
        super().__init__(f"{cause} Fix: {fix}")
        self.kind = kind
        self.cause = cause
        self.fix = fix

    def __reduce__(self) -> tuple[type["CcoError"], tuple[str, str, str]]:
        """How a worker process hands it to its parent. The default would call a subclass with the message alone."""
        return CcoError, (self.kind, self.cause, self.fix)

    def as_json(self) -> dict[str, str]:
        return {"kind": self.kind, "message": str(self)}


class Refused(CcoError):
    """A task command was understood, but is not allowed."""

    exit_code = 1


class UsageError(CcoError):
    """A command was given options or input that it cannot take."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__("usage", cause, fix)


class InvalidFile(CcoError):
    """A policy file or contract that cannot be read as meant."""

    def __init__(self, file: str, line: int, problem: str, fix: str, kind: str = "policy_invalid") -> None:
        super().__init__(kind, f"{file}:{line}: {problem}", fix)
        self.file = file
        self.line = line
        self.problem = problem


class RecoveryNeeded(CcoError):
    """An earlier run was cut short, and must be recovered first."""

    def __init__(self, cause: str, fix: str, next_command: str) -> None:
        super().__init__("recovery_needed", cause, fix)
        self.next_command = next_command


class MissingHistory(CcoError):
    """The clone lacks commits that are needed to find the merge base."""

    def __init__(self) -> None:
        super().__init__(
            "missing_history",
            "This clone is too shallow to show where the change begins.",
            "Run `git fetch --unshallow`, or set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab) in CI.",
        )


def tells_of_a_full_disk(text: str) -> bool:
    """By the text, since git, and Python's copy of a whole folder, pass on no error number."""
    return any(words in text for words in _NO_SPACE)


def as_cco_error(error: Exception) -> CcoError:
    """Whatever went wrong, the user gets a cause and a fix, and the change does not pass."""
    if isinstance(error, CcoError):
        return error
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        if tells_of_a_full_disk(str(error)):
            return CcoError(
                DISK_FULL, f"The disk is full: {error.strerror or _NO_SPACE[0]}{where}.", FREE_SOME_SPACE
            )
        return CcoError(
            "io_error", f"{error.strerror or error}{where}.", "Check the path and its permissions."
        )
    return CcoError(
        "internal_error",
        f"cco failed: {type(error).__name__}: {error}.",
        "Report this, with the output under CCO_DEBUG=1.",
    )
