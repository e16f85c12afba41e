"""A `git` on the PATH that counts its calls and can break one of them."""

import shlex
import shutil

from .sandbox import GIT

NUMBER_THE_CALL = """\
set -C
n=1
until echo "$*" > "$calls/$n"; do n=$((n + 1)); done 2> /dev/null
"""

DIE = "echo 'fatal: the disk is on fire' >&2; exit 128"

DIE_AFTER_SOME_OUTPUT = f"""\
mkfifo "$calls.$$"
exec 3<&0
"$git" "$@" <&3 >| "$calls.$$" 2> /dev/null &
dd bs=41 count=1 < "$calls.$$" 2> /dev/null
kill $! 2> /dev/null
{DIE}
"""


class GitShim:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.log = sandbox.root / "git-calls"

    def env(self, before=""):
        """The environment for a run in which `before`, shell code, precedes each real call."""
        shutil.rmtree(self.log, ignore_errors=True)
        self.log.mkdir()
        names = f"git={shlex.quote(str(GIT))}; calls={shlex.quote(str(self.log))}\n"
        shim = self.sandbox.script("shim/git", f'{names}{NUMBER_THE_CALL}{before}\nexec "$git" "$@"')
        return {"PATH": f"{shim.parent}:{self.sandbox.env['PATH']}"}

    def failing(self, call, after_output=False):
        return self.env(f"if [ $n = {call} ]; then\n{DIE_AFTER_SOME_OUTPUT if after_output else DIE}\nfi")

    @property
    def calls(self):
        return [path.read_text().strip() for path in sorted(self.log.iterdir(), key=lambda p: int(p.name))]
