"""When a run gets a sandbox. What the sandbox does is tested in tests/integration, with the real bubblewrap."""

import sys

import pytest

from cco_action.errors import CcoError
from cco_action.execution.sandbox.bubblewrap import decide, overlay

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap runs only on Linux")
REFUSED = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1"
OLD = 'case "$*" in *--overlay-src*) exit 1;; esac'


@pytest.fixture
def install(sandbox, monkeypatch):
    monkeypatch.setenv("PATH", str(sandbox.folder("bin")))
    return lambda body: body and sandbox.script("bin/bwrap", body)


@pytest.mark.parametrize(
    ("setting", "bwrap", "is_sandboxed", "reason"),
    [
        ("auto", "exit 0", True, "works"),
        ("required", "exit 0", True, "works"),
        ("off", "exit 0", False, "runner.sandbox is off"),
        ("auto", None, False, "not on PATH"),
        ("auto", REFUSED, False, "(setting up uid map: Permission denied)"),
    ],
)
def test_the_decision_has_its_reason(install, setting, bwrap, is_sandboxed, reason):
    install(bwrap)
    decision = decide(setting)
    assert bool(decision.bubblewrap) == is_sandboxed
    assert reason in decision.reason


@pytest.mark.parametrize(("bwrap", "may_opt_out"), [(None, True), (REFUSED, False)])
def test_a_required_sandbox_that_is_not_there_blocks(install, bwrap, may_opt_out):
    install(bwrap)
    with pytest.raises(CcoError) as raised:
        decide("required", may_opt_out)
    assert raised.value.kind == "sandbox_unavailable"
    assert "AppArmor" in raised.value.fix
    assert ("--no-sandbox" in raised.value.fix) == may_opt_out


@pytest.mark.parametrize(("bwrap", "by_itself"), [("exit 0", True), (OLD, False)])
def test_an_old_bubblewrap_gets_no_options_for_overlays(install, tmp_path, bwrap, by_itself):
    install(bwrap)
    words = decide("required").bubblewrap.wrap(["true"], [overlay([tmp_path], tmp_path)], tmp_path)
    assert ("--tmp-overlay" in words, words[0] == sys.executable) == (by_itself, not by_itself)
