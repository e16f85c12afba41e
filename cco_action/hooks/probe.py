"""A trial run of a pre-commit hook, which shows whether it reaches cco. It commits nothing."""

import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from cco_action.git.process import Git, environment, user_environment
from cco_action.hooks import PROBE_ANSWER, PROBE_VARIABLE
from cco_action.text import decode

_TIMEOUT_SECONDS = 30


class Probe(NamedTuple):
    """How to start one hook for a trial run."""

    hook: Path
    work_tree: str | None  # with None it runs in an empty repository, where a manager finds no other job
    arguments: tuple[str, ...] = ()

    def problem(self) -> str | None:
        try:
            done = self._run()
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"A trial run of {self.hook} failed: {error}."
        output = decode(done.stdout).strip()
        if PROBE_ANSWER not in output:
            last_line = output.rpartition("\n")[2] or "nothing"
            return f"A trial run of {self.hook} did not reach cco. It printed: {last_line}"
        if done.returncode == 0:
            return f"{self.hook} runs cco, but ignores its refusal."
        return None

    def output(self) -> str:
        try:
            return decode(self._run().stdout)
        except (OSError, subprocess.TimeoutExpired):
            return ""

    def _run(self) -> "subprocess.CompletedProcess[bytes]":
        with tempfile.TemporaryDirectory(prefix="cco-") as scratch:
            # With an index of its own nothing is partly staged, so no manager stashes the user's work.
            env = {PROBE_VARIABLE: "1", "GIT_INDEX_FILE": f"{scratch}/index", "NO_COLOR": "1"}
            if self.work_tree is None:
                Git(scratch, environment(inherit_repository=False)).run("init", "--quiet", "--template=")
            return subprocess.run(
                # Like git, the shell also runs a script that has no #! line.
                ["sh", "-c", '"$@"', "sh", str(self.hook), *self.arguments],
                cwd=self.work_tree or scratch,
                env=user_environment() | env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=_TIMEOUT_SECONDS,
            )
