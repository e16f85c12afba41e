"""The hash chain, on a run that cco wrote in format version 1.

Every later release must verify fixtures/run-v1 as it is. Never regenerate it; add a folder for a new version.
"""

import json
import random
from hashlib import sha256
from pathlib import Path

import pytest
from support.finished import FINISHED, LEDGER, expect_before_merge

from cco_action.evidence import ledger

FIXTURE = Path(__file__).parents[1] / "fixtures/run-v1"
(FOLDER,) = (FIXTURE / "branch/.agent-os/runs").iterdir()


def read_files(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in sorted(root.rglob("*"))
        if path.is_file()
    }


FILES = read_files(FOLDER)


def damaged(files, rng):
    """The files with one of them edited, removed, reordered or put in another's place."""
    name = rng.choice([*files, *[LEDGER] * len(files)])
    data, lines = files[name], files[name].splitlines(keepends=True)
    at, first, second = rng.randrange(len(data)), rng.randrange(len(lines)), rng.randrange(len(lines))
    byte = bytes([rng.choice([each for each in range(256) if each != ord("\r")])])
    swapped = list(lines)
    swapped[first], swapped[second] = lines[second], lines[first]
    new = rng.choice(
        [
            data[:at] + byte + data[at + 1 :],
            data[:at] + byte + data[at:],
            data[:at] + data[at + 1 :],
            data[:at],
            b"".join(lines[:first]),
            b"".join(lines[:first] + lines[first + 1 :]),
            b"".join([*lines[:first], lines[second], *lines[first:]]),
            b"".join(swapped),
            files[rng.choice(list(files))],
            None,
        ]
    )
    return damaged(files, rng) if new == data else {**files, name: new}


def verify(files, run_id=FOLDER.name):
    return ledger.verify(run_id, {name: data for name, data in files.items() if data is not None})


def chain(records):
    """Written from docs/ledger.md alone."""
    lines, previous = [], None
    for record in records:
        record = {key: value for key, value in record.items() if key != "hash"} | {"previous": previous}
        previous = sha256(json.dumps(record, sort_keys=True).encode() + b"\n").hexdigest()
        lines.append(json.dumps(record | {"hash": previous}, sort_keys=True) + "\n")
    return "".join(lines).encode()


def records():
    return [json.loads(line) for line in FILES[LEDGER].splitlines()]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_run_of_version_1_verifies(line_end):
    run = verify({name: data.replace(b"\n", line_end) for name, data in FILES.items()})
    assert (run.problems, run.task_id, run.is_completed) == ([], "T1", True)
    assert all(map(run.vouches_for, FILES))


def test_a_branch_with_a_run_of_version_1_still_merges(project):
    project.start(read_files(FIXTURE / "main"), "agent/T1").commit(read_files(FIXTURE / "branch"))
    expect_before_merge(project)


def test_the_format_is_as_documented():
    assert chain(records()) == FILES[LEDGER]
    assert records()[-1]["files"] == {
        name: sha256(data).hexdigest() for name, data in FILES.items() if name != LEDGER
    }


@pytest.mark.parametrize("seed", range(4))
def test_any_edit_removal_or_reordering_is_caught(seed):
    rng = random.Random(seed)
    for _ in range(250):
        files = damaged(FILES, rng)
        assert verify(files).problems, {name: data for name, data in files.items() if data != FILES[name]}


@pytest.mark.parametrize("seed", range(2))
def test_damage_to_a_fresh_run_is_caught_through_git(project, tmp_path_factory, seed):
    folder = FINISHED.copy_to(project, tmp_path_factory).folder
    files = read_files(project.path / folder)
    del files["prompt.md"]  # it is not evidence, and gets another kind
    project.commit(
        {f"{folder}/{name}": data for name, data in damaged(files, random.Random(seed)).items()},
        "Do",
        "--amend",
    )
    assert {"evidence_forged", "completion_missing"} <= {kind for kind, _ in project.check().found}


@pytest.mark.parametrize(
    ("index", "fields", "words"),
    [
        (0, {"version": 2}, "format version"),
        (0, {"pins": None}, "starts with run-task"),
        (0, {"event_type": "plan-task"}, "starts with run-task"),
        (2, {"event_type": "run-task"}, "starts with run-task"),
        (2, {"task_id": "T2"}, "another run"),
        (2, {"files": []}, "lacks a field"),
        (2, {"files": {"../../tasks.yaml": ""}}, "no command writes"),
    ],
)
def test_a_whole_chain_must_also_make_sense(index, fields, words):
    changed = records()
    changed[index] |= fields
    (problem,) = verify({**FILES, LEDGER: chain(changed)}).problems
    assert (problem.file, problem.line) == (LEDGER, index + 1)
    assert words in problem.text


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (chain([*records(), records()[1]]), "follows the run's completion"),
        (b'{"event_type": "run-task"}\n', "older tool"),
        (b"[" * 100_000 + b"\n", "not JSON"),
        (b"\xff\n", "not JSON"),
        (FILES[LEDGER][:-1], "cut short"),
        (None, "missing or empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_ledger_vouches_for_nothing_and_says_why(data, words):
    run = verify({**FILES, LEDGER: data})
    assert words in run.problems[0].text
    assert not any(map(run.vouches_for, FILES))


def test_a_run_cannot_be_copied_under_another_id():
    assert "another run" in verify(FILES, "RUN-20270101-000000-T1").problems[0].text
