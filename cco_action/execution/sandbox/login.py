"""Keeping the user's login file in step with the one that an agent refreshes in the sandbox.

Codex renames a new file over the old one, which Linux refuses where the file is a mount. So the agent has a
throw-away file, and a shell beside it copies changes. That shell runs in the sandbox, where a link that the agent
lays in the file's place leads to no secret.
"""

from collections.abc import Sequence
from pathlib import Path

from cco_action.execution.sandbox.bubblewrap import Mount, writable

_REAL_FILE = Path("/dev/cco-login")  # the sandbox has a /dev of its own
# Changes also flow inward, since a parallel run may have used up the old token. The copy is made each second,
# because a run that is killed has no end. An empty or missing file never replaces a login.
_SCRIPT = """\
own=$1 real=$2 last=$2.last
shift 2
take() { [ -s "$1" ] && [ "$(cat "$1")" != "$(cat "$last")" ] && cat "$1" > "$last" && cat "$last" > "$2"; }
system() ( PATH=$PATH:/usr/bin:/bin; "$@" ) 2> /dev/null
keep_in_step() { system take "$own" "$real" || system take "$real" "$own"; }
system take "$real" "$own"
(trap exit TERM; while system sleep 1 & wait $!; do keep_in_step; done) &
copier=$!
"$@"
status=$?
{ kill "$copier"; wait "$copier"; } 2> /dev/null
keep_in_step
exit "$status"
"""


def keeping_login(argv: Sequence[str], login: Path) -> tuple[list[str], Mount]:
    """The command line to start in place of `argv`, and the mount that it needs."""
    words = ["/bin/sh", "-c", _SCRIPT, "cco", str(login), str(_REAL_FILE), *argv]
    return words, writable(login.resolve(), _REAL_FILE)
