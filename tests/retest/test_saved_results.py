"""Saved results are untrusted input."""

import json
import random

import pytest
from support.memory import AGENT, change_of, policy_of
from support.retested import BEND, BENT, START

from cco_action.engine import saved_results
from cco_action.engine.evaluate import evaluate_results
from cco_action.engine.saved_results import read_results, write_results
from cco_action.model.results import NoResults, Results
from cco_action.rules.context import Context

CHANGE = change_of(BEND, main=START)
RESULTS = Results(CHANGE.fork.root, CHANGE.head.root, BENT)
SAVED = write_results(RESULTS)


def test_what_is_saved_is_read_back():
    assert read_results(SAVED) == RESULTS


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "damaged"),
        (SAVED[:-9], "damaged"),
        (b"[" * 100_000, "damaged"),
        (b"\xff\xfe\x00", "damaged"),
        (SAVED.replace(b'"passed"', b'"fine"'), "damaged"),
        (SAVED.replace(b'"version":1', b'"version":2'), "newer cco"),
    ],
    ids=["empty", "cut", "deep", "bytes", "outcome", "newer"],
)
def test_a_damaged_file_is_no_results(data, cause):
    assert cause in read_results(data).reason


def test_a_file_over_the_limit_is_not_parsed(monkeypatch):
    monkeypatch.setattr(saved_results, "MAX_BYTES", len(SAVED) - 1)
    assert "are over" in read_results(SAVED).reason


def places_in(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places_in(value[key])


def test_any_value_in_any_place_gives_a_verdict():
    chance, policy, usable = random.Random(19), policy_of(CHANGE.base), 0
    for _ in range(60):
        fields = json.loads(SAVED)
        holder, key = chance.choice(list(places_in(fields)))
        holder[key] = chance.choice([None, "", "../x.py", "\ud800", "old", "skipped", [], {}, -1, True])
        results = read_results(json.dumps(fields).encode())
        verdict = evaluate_results(CHANGE, Context(policy, "merge", AGENT, results=results))
        if isinstance(results, NoResults):
            assert [each.kind for each in verdict.findings] == ["tests_unknown"]
        else:
            usable += 1
    assert usable > 5
