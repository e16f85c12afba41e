"""Exit statuses, timeouts, signals and descendants."""

import json
import signal

import psutil
import pytest
from support.guarded import EDIT, config, launch, run


def test_a_failure_or_a_signal_is_put_in_words(project):
    failed = run(project.start(), f"{EDIT}; echo 'no licence' >&2; exit 7").rolled_back("executor_failed")
    assert "status 7: no licence" in failed.message
    assert "signal 9" in run(project, "kill -9 $$").rolled_back("executor_failed").message


@pytest.mark.parametrize("times_out", [False, True])
def test_no_descendant_survives(project, sandbox, times_out):
    project.start(config(runner={"timeout_seconds": 2 if times_out else 100}))
    child = "import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(100)"
    script = (
        f"(env -i $(command -v python3) -c '{child}' > ../pid &); until [ -s ../pid ]; do sleep 0.02; done"
    )
    if times_out:
        run(project, f"trap '' TERM; {script}; sleep 100").rolled_back("executor_timeout")
    else:
        run(project, script).kept()
    assert not psutil.pid_exists(int((sandbox.root / "pid").read_text()))


def test_under_nohup_a_hang_up_changes_nothing(project, sandbox):
    process = launch(project.start(), EDIT, "nohup")
    process.send_signal(signal.SIGHUP)
    (sandbox.root / "go").touch()
    assert json.loads(process.communicate()[0])["state"] == "ready"
