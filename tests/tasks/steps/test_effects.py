"""artifact-assert, and verify-effects at each strictness."""

from hashlib import sha256

import pytest
from support import APP, Link
from support.tasks import FILES, TASKS, Tasked

POLICY = ".agent-os/effect-policy.yaml"


@pytest.mark.parametrize(
    ("options", "good", "bad"),
    [
        pytest.param("file_exists", "", None, id="gone"),
        pytest.param("file_exists", "", Link("/"), id="link out of the work tree"),
        pytest.param("file_exists", "", Link("cart.py"), id="link to itself"),
        pytest.param(f"file_changed --before-sha {'0' * 64}", "b", APP["src/cart.py"], id="same as in git"),
        pytest.param("json_key_equals --json-key a --expect 1", '{"a": 1}', '{"a": "hunter2"}', id="secret"),
    ],
)
def test_a_failed_assertion_is_recorded_like_one_that_passes(begun, options, good, bad):
    begun.write({"src/cart.py": bad})
    failed = begun.step(f"artifact-assert --path src/cart.py --kind {options}")
    assert failed.code == 1 and "EFFECT_OK" not in failed.output

    begun.write({"src/cart.py": good})
    passed = begun.step(f"artifact-assert --path ./src/cart.py --kind {options}").ok()
    assert passed["marker"].startswith("EFFECT_OK")

    records = begun.records("effect-assertions")
    assert [(each["path"], each["status"]) for each in records] == [
        ("src/cart.py", "failed"),
        ("src/cart.py", "passed"),
    ]
    assert "hunter2" not in str(records)


def test_an_assertion_needs_its_options_and_a_real_link(begun):
    begun.step("artifact-assert --kind file_contains --path README.md").refused("usage", code=2)
    used = "capability-event --kind shell --id sh --purpose p"
    linked = "artifact-assert --kind file_exists --path README.md --capability-event-id"
    other_run = begun.step(used).ok()["capability_event_id"]
    begun.begin()
    failed = begun.step(used, "--status", "failed")["capability_event_id"]
    before = begun.files
    for link in ("CAP-made-up", other_run, failed):
        begun.step(linked, link).refused("effect_missing_capability_event")
    assert begun.files == before
    begun.step(linked, begun.step(used)["capability_event_id"]).ok()


@pytest.mark.parametrize(
    ("policy", "status", "receipt"),
    [
        ("observe", "passed", "strictness=observe assertions=0 warnings=0"),
        ("warn", "warning", "missing_declared_output_effect"),
        ("off\ndowngrade_reason: A trial", "disabled", "Downgrade Reason: A trial"),
    ],
)
def test_levels_that_let_an_uncovered_output_through(sandbox, policy, status, receipt):
    repo = Tasked.start(sandbox, {POLICY: f"strictness: {policy}\n"}).prepare()
    assert repo.step("verify-effects").ok()["marker"].startswith(f"EFFECT_VERIFY_OK status={status} ")
    assert bool(repo.records()[-1]["problems"]) == (status != "disabled")
    assert receipt in repo.read(repo.complete().ok()["receipt"])


def test_off_needs_a_reason(sandbox):
    repo = Tasked.start(sandbox, {POLICY: "strictness: off\n"}).prepare()
    repo.refuses_completion("missing_downgrade_reason")


def test_enforce_blocks_and_checks_assertions_again(sandbox):
    repo = Tasked.start(sandbox, {POLICY: "strictness: enforce\n"}).prepare()
    repo.write({POLICY: "strictness: observe\n"})
    refusal = repo.step("verify-effects").refused("missing_declared_output_effect")
    assert "EFFECT_VERIFY_OK" not in refusal.output
    repo.git("restore", POLICY)
    repo.follow(repo.refuses_completion("missing_declared_output_effect")["next"]).ok()
    digest = "artifact-assert --kind file_sha256 --path src/price.py --expect"
    repo.step(digest, sha256(b"PRICE = 3\n").hexdigest()).ok()
    repo.write({"src/price.py": "PRICE = 4\n"})
    repo.steps("eval-task")
    repo.refuses_completion("effect_no_longer_holds")
    repo.step(digest, sha256(b"PRICE = 4\n").hexdigest()).ok()
    assert repo.complete().ok()["effect_status"] == "passed"


def test_enforce_wants_each_output_changed_until_the_run_is_completed(sandbox):
    tasks = FILES[TASKS].replace("[src/price.py]", "[src/price.py, src/old/]")
    files = {POLICY: "strictness: enforce\n", TASKS: tasks, "src/old/a": "a\n", "src/old/b": "b\n"}
    repo = Tasked.start(sandbox, files).prepare()
    for path in ("src/price.py", "src/old/a"):
        repo.step("artifact-assert --kind file_exists --path", path).ok()
    assert "src/old/" in repo.refuses_completion("unchanged_output").output

    repo.write({"src/old/b": None})
    repo.steps("eval-task")
    repo.complete().ok()

    repo.commit()
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")  # now the branch changes nothing
    repo.step("verify-effects").ok()


def test_a_forged_assertion_fails_even_when_only_observed(ready):
    ready.write({f"{ready.folder}/effect-assertions.ndjson": '{"kind": "file_exists", "status": "passed"}\n'})
    assert "EFFECT_VERIFY_OK" not in ready.step("verify-effects").refused("evidence_forged").output
    ready.refuses_completion("evidence_forged")
