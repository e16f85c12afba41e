"""Any line or field in a ledger gets a problem, never an exception."""

import json
import random

from cco_action.evidence import layout, ledger

SCALARS = [None, True, False, 0, 1, -1, 10**30, 0.5, float("nan"), float("inf"), "", "R", "é\0"]
VALUES = [*SCALARS, [], {}, *([each] for each in SCALARS), *({"a": each} for each in SCALARS)]
VALUES += [{"plan.md": each} for each in VALUES]
START = {"task_id": "T1", "run_id": "R", "timestamp": "now", "event_type": ledger.FIRST_EVENT, "pins": {}}
FIRST_RECORD = ledger.chained([], START, {})


def test_noise_in_a_ledger_vouches_for_nothing():
    rng = random.Random(0)
    noise = [rng.randbytes(rng.randrange(12)).replace(b"\n", b"") for _ in range(200)]
    values = [json.dumps(value).encode() for value in VALUES]
    for line in [*noise, *values, b"[" * 10**5, b"9" * 10**4]:
        run = ledger.verify("R", {layout.LEDGER: ledger.line_of(FIRST_RECORD) + line + b"\n"})
        assert [problem.line for problem in run.problems] == [2], line
        assert not run.records and not run.vouches_for(layout.LEDGER)


def test_a_record_with_a_right_hash_and_any_fields_is_judged():
    rng = random.Random(0)
    for _ in range(2000):
        keys = rng.sample([*START, "files", "version", "previous"], rng.randrange(3))
        record = FIRST_RECORD | {key: rng.choice(VALUES) for key in keys}
        del record["hash"]
        record["hash"] = ledger.digest(ledger.line_of(record))
        run = ledger.verify("R", {layout.LEDGER: ledger.line_of(record), "plan.md": b"x"})
        assert run.problems and not run.vouches_for("plan.md") and not run.once_had("plan.md", b"x")
        assert not run.records or (isinstance(run.task_id, str) and isinstance(run.pins, dict))
