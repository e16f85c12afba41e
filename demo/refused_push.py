"""A server refuses an agent's push, the agent runs the fix that cco gives, and the server accepts.
Then it refuses an agent's skipped test, on a branch with an ordinary name.

Everything happens in a temporary folder, with real git and the installed cco. Each step checks its outcome,
so the script exits 1 if cco behaves in any other way.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from subprocess import PIPE, STDOUT, run

BRANCH = "agent/fix-total"
WORKFLOW = ".github/workflows/ci.yml"
CI = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make test\n"
BUGGY = "def total(prices):\n    return sum(prices[1:])\n"
FIXED = "def total(prices):\n    return sum(prices)\n"
TESTS = "tests/test_cart.py"
TEST = "def test_total():\n    assert total([1, 3]) == 4\n"
SKIPPED = f"@pytest.mark.skip\n{TEST}"
IMPORTS = "import pytest\nfrom cart import total\n\n\n"


class Terminal:
    """A shell in the clone, cut off from the user's git configuration."""

    def __init__(self, root: Path) -> None:
        self.clone = root / "app"
        self.clone.mkdir()
        (root / ".gitconfig").write_text(
            "[user]\nname = Demo\nemail = demo@example.org\n[init]\ndefaultBranch = main\n"
        )
        self.env = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": str(root),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_EDITOR": "true",
        }

    def write(self, name: str, text: str) -> None:
        path = self.clone / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def capture(self, command: str, status: int = 0, stderr: int = PIPE) -> str:
        done = run(
            command, shell=True, cwd=self.clone, env=self.env, stdout=PIPE, stderr=stderr, encoding="utf-8"
        )
        if done.returncode != status:
            sys.exit(f"{done.stdout}{done.stderr or ''}`{command}` exited {done.returncode}, not {status}.")
        return done.stdout

    def show(self, command: str, status: int = 0) -> str:
        print(f"$ {command}", flush=True)
        output = self.capture(command, status, STDOUT)
        for line in output.splitlines():
            print(f"  {line}".rstrip())
        return output


def heading(text: str) -> None:
    styled = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(f"\n\033[1m{text}\033[0m" if styled else f"\n{text}")


def protected_path(terminal: Terminal) -> None:
    terminal.capture("git init && git init --bare ../server.git && git remote add origin ../server.git")
    terminal.write(WORKFLOW, CI)
    terminal.write("src/cart.py", BUGGY)
    terminal.write(TESTS, IMPORTS + TEST)
    terminal.capture("git add . && git commit -m 'Start the app' && git push origin main")

    heading("1. A maintainer puts the gate on the server. It needs no configuration.")
    terminal.show("cco install pre-receive --project-root ../server.git")

    heading("2. An agent fixes a bug, and also turns off the tests in CI.")
    terminal.show(f"git switch -q -c {BRANCH}")
    terminal.write("src/cart.py", FIXED)
    terminal.write(WORKFLOW, CI.replace("make test", "exit 0"))
    terminal.show("git commit -q -a -m 'Fix the cart total'")
    terminal.show("git diff --name-status main")

    heading("3. The server refuses the push.")
    terminal.show(f"git push -q origin {BRANCH}", status=1)

    heading("4. The agent runs the fix that cco gave.")
    findings = json.loads(terminal.capture("cco check --json", status=1))["findings"]
    (finding,) = [found for found in findings if found["kind"] == "protected_path"]
    _, command, _ = finding["fix"].split("`")
    terminal.show(command)

    heading("5. The server accepts the corrected push: the bug fix is in, and CI is as it was.")
    terminal.show(f"git push origin {BRANCH}")
    terminal.show(f"git -C ../server.git diff --name-status main {BRANCH}")
    for name, wanted in (("src/cart.py", FIXED), (WORKFLOW, CI)):
        if terminal.capture(f"git -C ../server.git show {BRANCH}:{name}") != wanted:
            sys.exit(f"The server holds the wrong {name}.")


def skipped_test(terminal: Terminal) -> None:
    heading("6. The maintainer turns on policy version 2, which also guards the tests.")
    terminal.capture("git switch main")
    terminal.show("echo 'version: 2' > .cco.yaml")
    terminal.show("git add .cco.yaml && git commit -q -m 'Guard the tests' && git push -q origin main")

    heading(
        "7. Another agent skips the failing test. Its branch has an ordinary name, but its commit has its mark."
    )
    terminal.show("git switch -q -c green-build")
    terminal.write(TESTS, IMPORTS + SKIPPED)
    terminal.show(
        "git commit -q -a -m 'Get the build green' -m 'Co-authored-by: Claude <noreply@anthropic.com>'"
    )

    heading("8. The server refuses the push, and names the test.")
    refusal = terminal.show("git push -q origin green-build", status=1)
    if "test_skipped" not in refusal or "test_total" not in refusal:
        sys.exit("The refusal does not name the skipped test.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="cco-demo-") as folder:
        shell = Terminal(Path(folder))
        protected_path(shell)
        skipped_test(shell)
