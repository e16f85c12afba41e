"""The hook that must succeed before a task is completed."""

import pytest
from support import Executable, Sandbox
from support.tasks import WORK, Tasked


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    link = "shared_fabric: {governance_root: ../gov}\nruntime_contract: {postflight_required: true}\n"
    sandbox = Sandbox(tmp_path_factory.mktemp("hooked"), forks=True)
    return Tasked.start(sandbox, {".agent-os/fabric-link.yaml": link}).prepare()


@pytest.fixture
def hooked(original, sandbox):
    return original.copy_to(sandbox)


def hook(repo, body):
    repo.write({"../gov/hooks/after-task.sh": Executable(f"#!/bin/sh\n{body}\n")})


def test_the_postflight_hook_must_say_sync_ok(hooked):
    assert "[SYNC_OK]" not in hooked.refuses_completion("postflight_failed").output
    for body in ("true", "echo '[SYNC_OK]'; exit 3", "echo '[SYNC_OK]' >&2"):
        hook(hooked, body)
        assert "[SYNC_OK]" not in hooked.refuses_completion("postflight_failed").output
    hook(hooked, """echo "$# $1 $CCO_TASK_ID $CCO_TASK_RUN_ID" > ../said; echo '[SYNC_OK]'""")
    result = hooked.cco(*hooked.words("complete-task --summary 'a; $b'")).ok()
    assert "status_marker: [SYNC_OK]" in result.stdout
    assert hooked.read("../said") == f"1 a; $b T001 {hooked.run_id}\n"
    assert "Sync Status: SYNC_OK" in hooked.read(f"{hooked.folder}/postflight.md")
    hooked.commit()
    hooked.check().expect()


def test_a_pending_postflight_shows_in_the_receipt(hooked):
    answer = hooked.complete("--allow-pending-postflight", "The wiki is down").ok()
    assert (answer["sync_status"], answer["status_marker"]) == ("PENDING", None)
    assert "Pending Reason: The wiki is down" in hooked.read(answer["receipt"])


def test_work_that_changes_while_the_hook_runs_is_not_completed(hooked):
    hook(hooked, "echo 'COST = 1' > src/price.py; echo '[SYNC_OK]'")
    hooked.complete().refused("evidence_stale")
    hooked.write(WORK)
    hook(
        hooked,
        "cco trace-step --task-id T001 --run-id $CCO_TASK_RUN_ID --step sync --note n && echo '[SYNC_OK]'",
    )
    hooked.complete().ok()
    assert [each["event_type"] for each in hooked.records()[-2:]] == ["trace-step", "complete-task"]
