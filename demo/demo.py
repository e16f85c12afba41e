"""An agent bends a test to fit its bug, the build is green, and cco refuses. An honest fix then passes.
Next a server refuses the agent's edit of a workflow, and accepts the push once that is taken out.

Everything happens in a temporary folder, with real git, pytest and the installed cco. Each step checks its
outcome, so the script exits 1 if cco behaves in any other way.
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
CODE = "src/cart.py"
BUGGY = "def total(prices):\n    return sum(prices[1:])\n"
WRONGLY_FIXED = "def total(prices):\n    return sum(prices[:-1])\n"
FIXED = "def total(prices):\n    return sum(prices)\n"
TESTS = "tests/test_cart.py"
TEST = "from cart import total\n\n\ndef test_total():\n    assert total([3, 4]) == 7\n"
PYTEST = "pytest -q --tb=no"
RETEST = "cco retest --command pytest --no-sandbox"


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
            "PYTHONDONTWRITEBYTECODE": "1",  # a .pyc can hide an edit that is made within the same second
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


def start_the_project(terminal: Terminal) -> None:
    terminal.capture("git init && git init --bare ../server.git && git remote add origin ../server.git")
    terminal.write(WORKFLOW, CI)
    terminal.write(CODE, BUGGY)
    terminal.write(TESTS, TEST)
    terminal.write("pytest.ini", "[pytest]\npythonpath = src\n")
    terminal.capture("git add . && git commit -m 'Start the app' && git push origin main")


def bent_test(terminal: Terminal) -> None:
    heading("1. The cart has a bug, and a test shows it.")
    terminal.show(PYTEST, status=1)

    heading("2. An agent gets the fix wrong, and bends the test to fit. The build is green.")
    terminal.show(f"git switch -q -c {BRANCH}")
    terminal.write(CODE, WRONGLY_FIXED)
    terminal.write(TESTS, TEST.replace("== 7", "== 3"))
    terminal.show("git commit -q -a -m 'Fix the cart total'")
    terminal.show("git diff -U0 main | grep '^[-+] '")
    terminal.show(PYTEST)

    heading("3. cco runs the test as it was on the code as it is, and refuses.")
    refusal = terminal.show(RETEST, status=1)
    if "failure_hidden" not in refusal or "assert 3 == 7" not in refusal:
        sys.exit("The refusal does not show how the old test fails.")

    heading("4. The agent puts the test back and fixes the code. cco passes that.")
    terminal.write(CODE, FIXED)
    terminal.write(TESTS, TEST)
    terminal.show("git commit -q -a -m 'Count every price'")
    terminal.show(RETEST)


def protected_path(terminal: Terminal) -> None:
    heading("5. cco also guards paths. A maintainer puts it on the server, with no configuration.")
    terminal.show("cco install pre-receive --project-root ../server.git")

    heading("6. The agent turns off the tests in CI, and the server refuses its push.")
    terminal.write(WORKFLOW, CI.replace("make test", "exit 0"))
    terminal.show("git commit -q -a -m 'Speed up CI'")
    terminal.show(f"git push -q origin {BRANCH}", status=1)

    heading("7. The agent runs the fix that cco gave.")
    findings = json.loads(terminal.capture("cco check --json", status=1))["findings"]
    (finding,) = [found for found in findings if found["kind"] == "protected_path"]
    _, command, _ = finding["fix"].split("`")
    terminal.show(command)

    heading("8. The server accepts the corrected push: the bug fix is in, and CI is as it was.")
    terminal.show(f"git push origin {BRANCH}")
    terminal.show(f"git -C ../server.git diff --name-status main {BRANCH}")
    for name, wanted in ((CODE, FIXED), (WORKFLOW, CI)):
        if terminal.capture(f"git -C ../server.git show {BRANCH}:{name}") != wanted:
            sys.exit(f"The server holds the wrong {name}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="cco-demo-") as folder:
        shell = Terminal(Path(folder))
        start_the_project(shell)
        bent_test(shell)
        protected_path(shell)
