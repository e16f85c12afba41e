"""Starts `cco run` with a shell script as the agent, and reads what it leaves."""

import json
import subprocess
import time
from pathlib import Path

from .disk import mode_and_content
from .sandbox import CCO

EDIT = "echo 'ITEMS = [1]' > src/cart.py"


class Run:
    def __init__(self, result):
        self.result = result
        self.outcome = json.loads(result.stdout)
        self.message = self.outcome["message"]
        self.changed = self.outcome["changed_files"]
        self.violations = {each["path"]: each["kind"] for each in self.outcome["scope_violations"]}
        self.folder = self.outcome["run_dir"] and Path(self.outcome["run_dir"])

    @property
    def routing(self):
        return json.loads((self.folder / "execution_envelope.json").read_text())["routing"]

    def _ended(self, *expected):
        found = (self.result.code, self.outcome["state"], self.outcome["diagnostic"])
        assert found == expected, self.result.output
        return self

    def kept(self):
        return self._ended(0, "ready", None)

    def rolled_back(self, diagnostic="unexpected_mutation"):
        return self._ended(1, "rolled_back", diagnostic)

    def blocked(self, diagnostic):
        return self._ended(2, "blocked", diagnostic)


def contract(repo, **fields):
    """Written outside the work tree, as JSON, which is YAML too."""
    path = repo.sandbox.root / "contract.yaml"
    path.write_text(json.dumps({"goal": "Fill the cart.", "allowed_files": ["src/"], **fields}))
    return path


def run_with(repo, *args, env=None, **fields):
    return Run(repo.cco("run", contract(repo, **fields), "--in-place", "--json", *args, env=env))


def run(repo, script=EDIT, **options):
    return run_with(repo, "--", "sh", "-ec", script, **options)


def launch(repo, script, *before, mode="--in-place"):
    """Returns once `script` has run and the agent is waiting for the file `go` in the sandbox."""
    root = repo.sandbox.root
    waits = f"{script}; touch {root}/started; until [ -e {root}/go ]; do sleep 0.05; done"
    process = subprocess.Popen(
        [*before, CCO, "run", contract(repo), mode, "--json", "--", "sh", "-ec", waits],
        cwd=repo.path,
        env=repo.sandbox.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    while not (root / "started").exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)
    return process


def config(**keys):
    return {".cco.yaml": json.dumps(keys)}


def files(repo, with_git=False):
    """The mode and content of each path in the work tree."""
    paths = (path for path in repo.path.rglob("*") if with_git or ".git" not in path.parts)
    return {path: mode_and_content(path) for path in paths}
