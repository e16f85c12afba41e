"""Starting git: its environment, its time limit and its errors."""

import os
import re
import subprocess
import threading
from collections.abc import Generator, Mapping

from cco_action.errors import DISK_FULL, FREE_SOME_SPACE, CcoError, tells_of_a_full_disk
from cco_action.text import decode

MINIMUM_VERSION = (2, 38)
TIMEOUT_SECONDS = 1800
_CHUNK_BYTES = 64 * 1024

# What tells git which repository it is in. Hooks need these; any other repository must not see them.
_LOCATING = (
    "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_NAMESPACE",
)  # fmt: skip
_FIXED = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": os.devnull + "/none",  # a file that exists would bring a deprecation notice
    "GIT_FLUSH": "0",  # else git writes to a pipe once for each commit
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# When a write to a file that git has just opened fails, it does not always name the reason.
_FAILED_WRITES = (
    r"Out of diskspace$",
    r"unable to write file [^:\n]*$",
    r"unable to write new.index file$",
    r"failed to write new configuration file ",
)
_NO_USER_CONFIG = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_ATTR_NOSYSTEM": "1"}


def user_environment() -> dict[str, str]:
    return {key: value for key, value in os.environ.items() if key not in _LOCATING}


def environment(inherit_repository: bool) -> dict[str, str]:
    if inherit_repository:
        return dict(os.environ) | _FIXED
    return user_environment() | _FIXED


def without_user_config(env: Mapping[str, str]) -> dict[str, str]:
    kept = {key: value for key, value in env.items() if not key.startswith(("GIT_CONFIG", "GIT_ATTR"))}
    return kept | _NO_USER_CONFIG


def with_config(env: Mapping[str, str], settings: list[tuple[str, str]]) -> dict[str, str]:
    """Add settings through the environment, where no argument list or file shows them."""
    first = int(env.get("GIT_CONFIG_COUNT") or 0)
    added = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for n, (key, value) in enumerate(settings, first):
        added |= {f"GIT_CONFIG_KEY_{n}": key, f"GIT_CONFIG_VALUE_{n}": value}
    return {**env, **added}


class GitFailed(CcoError):
    """Git ended with a status that the caller does not expect."""

    def __init__(self, command: str, status: int | None, stderr: str) -> None:
        said = " ".join(stderr.split())[-500:].rstrip(".") or f"it ended with status {status}"
        cause = f"git {command} failed: {said}."
        if tells_of_a_full_disk(stderr) or re.search("|".join(_FAILED_WRITES), stderr, re.MULTILINE):
            super().__init__(DISK_FULL, f"The disk is full: {cause}", FREE_SOME_SPACE)
        else:
            super().__init__("git_failed", cause, "Put that right, then try again; `git fsck` shows damage.")
        self.stderr = stderr


class Running:
    """A git process that works while Python goes on."""

    def __init__(self, process: "subprocess.Popen[bytes]", command: str) -> None:
        self.process = process
        self.command = command

    def finish(self, stdin: bytes | None = None, ok: tuple[int, ...] = (0,)) -> bytes:
        try:
            out, err = self.process.communicate(stdin, timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            raise GitFailed(self.command, None, f"no answer after {TIMEOUT_SECONDS} seconds") from None
        if self.process.returncode not in ok:
            raise GitFailed(self.command, self.process.returncode, decode(err))
        return out


class Git:
    """Starts git in one folder, with one environment."""

    def __init__(self, folder: str | None, env: Mapping[str, str]) -> None:
        self.folder = folder
        self.env = env

    def start(self, *args: str, piped: bool = False, stdout: int = subprocess.PIPE) -> Running:
        try:
            process = subprocess.Popen(
                ["git", *args],
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                stdout=stdout,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise CcoError(
                "git_missing",
                f"git could not be started: {error.strerror}.",
                "Install git 2.38 or later, on PATH.",
            ) from None
        return Running(process, args[0])

    def run(self, *args: str, stdin: bytes | None = None, ok: tuple[int, ...] = (0,)) -> bytes:
        return self.start(*args, piped=stdin is not None).finish(stdin, ok)

    def text(self, *args: str, stdin: bytes | None = None, ok: tuple[int, ...] = (0,)) -> str:
        return decode(self.run(*args, stdin=stdin, ok=ok)).removesuffix("\n")

    def stream(self, *args: str, stdin: bytes) -> Generator[bytes, None, None]:
        """The output as git writes it. If git fails, that is raised in place of the output's end."""
        read_end, write_end = os.pipe()
        with open(read_end, "rb", buffering=0) as output:
            with open(write_end, "wb"):  # git gets its own copy
                running = self.start(*args, piped=True, stdout=write_end)
            failures: list[GitFailed] = []

            def feed_and_wait() -> None:
                try:
                    running.finish(stdin)
                except GitFailed as failure:
                    failures.append(failure)

            feeder = threading.Thread(target=feed_and_wait, daemon=True)
            feeder.start()
            try:
                while chunk := output.read(_CHUNK_BYTES):
                    yield chunk
            except BaseException:  # the reader gave up
                running.process.kill()
                raise
            finally:
                feeder.join()
        if failures:
            raise failures[0]


def checked_version(output: bytes) -> tuple[int, int]:
    found = re.search(rb"(\d+)\.(\d+)", output)
    version = (int(found[1]), int(found[2])) if found else (0, 0)
    if version < MINIMUM_VERSION:
        raise CcoError(
            "git_too_old",
            f"cco needs git 2.38 or later, and found {decode(output).strip()}.",
            "Install a newer git.",
        )
    return version
