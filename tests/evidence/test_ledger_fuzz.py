"""Random lines and fields in a ledger get a problem, never an exception."""

import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cco_action.evidence import layout, ledger

fuzz = settings(
    max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "plan.md"]), inner),
    max_leaves=4,
)
START = {"task_id": "T1", "run_id": "R", "timestamp": "now", "event_type": ledger.FIRST_EVENT, "pins": {}}


@fuzz
@given(
    st.binary(max_size=12)
    | VALUES.map(json.dumps).map(str.encode)
    | st.sampled_from([b"[" * 10**5, b"9" * 10**4])
)
def test_noise_in_a_ledger_vouches_for_nothing(line):
    run = ledger.verify("R", {layout.LEDGER: ledger.line_of(ledger.chained([], START, {})) + line + b"\n"})
    assert [problem.line for problem in run.problems] == [2] or b"\n" in line
    assert not run.records and not run.vouches_for(layout.LEDGER)


@fuzz
@given(st.dictionaries(st.sampled_from([*START, "files", "version", "previous"]), VALUES, max_size=2))
def test_a_record_with_a_right_hash_and_any_fields_is_judged(fields):
    record = ledger.chained([], START, {}) | fields
    del record["hash"]
    record["hash"] = ledger.digest(ledger.line_of(record))
    run = ledger.verify("R", {layout.LEDGER: ledger.line_of(record), "plan.md": b"x"})
    assert run.problems and not run.vouches_for("plan.md") and not run.once_had("plan.md", b"x")
    assert not run.records or (isinstance(run.task_id, str) and isinstance(run.pins, dict))
