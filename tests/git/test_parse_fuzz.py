"""Random output from git is read whole or called garbled, and nothing else."""

import contextlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cco_action.git import parse
from cco_action.model.diff import PathEdit, TreeEntry
from cco_action.text import decode

fuzz = settings(
    max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


OID = "1" * 40
RECORD = f":100644 100644 {OID} {OID} M"
FILE_NAMES = st.binary(min_size=1, max_size=6).filter(lambda name: b"\0" not in name) | st.sampled_from(
    [b"a\n", b":a", RECORD.encode(), OID.encode()]
)
NOISE = st.lists(
    st.binary(max_size=4) | st.sampled_from([b"\0", b"\n", b":", b"::", b" ", b"100644 ", RECORD.encode()])
).map(b"".join)


@fuzz
@given(NOISE, st.integers(1, 3))
def test_noise_from_git_is_read_or_called_garbled(output, count):
    with contextlib.suppress(parse.Garbled):
        assert len(list(parse.diffs([output], count))) == count
    with contextlib.suppress(parse.Garbled):
        assert all(path in decode(output) for path in parse.one_diff(output))
    with contextlib.suppress(parse.Garbled):
        assert len(parse.commits(output)) * 4 == output.count(b"\0")
    with contextlib.suppress(parse.Garbled):
        assert all(len(entry.oid) == 4 for entry in parse.tree(output, 2).values())


@fuzz
@given(
    st.lists(st.lists(FILE_NAMES, unique=True, max_size=3), min_size=1, max_size=3),
    st.booleans(),
    st.integers(1, 200),
)
def test_a_list_of_changes_is_read_whole_or_not_at_all(changes, of_trees, size):
    header = (f"{OID} {OID}\n" if of_trees else f"{OID}\0").encode()
    output = b"".join(header + b"".join(b"%s\0%s\0" % (RECORD.encode(), n) for n in each) for each in changes)
    chunks = [output[start : start + size] for start in range(0, len(output), size)]
    edit = PathEdit(TreeEntry("100644", OID), TreeEntry("100644", OID))
    assert list(parse.diffs(chunks, len(changes))) == [
        dict.fromkeys(map(decode, each), edit) for each in changes
    ]
    if changes[-1]:
        for cut in range(1, len(changes[-1][-1]) + len(RECORD) + 2):
            with pytest.raises(parse.Garbled):
                list(parse.diffs([output[:-cut]], len(changes)))


@fuzz
@given(st.dictionaries(FILE_NAMES, st.binary(min_size=20, max_size=20), min_size=1), st.integers(1, 28))
def test_a_tree_is_read_whole_or_not_at_all(entries, cut):
    data = b"".join(b"100644 %s\0%s" % entry for entry in entries.items())
    assert parse.tree(data, 20) == {
        decode(name): TreeEntry("100644", oid.hex()) for name, oid in entries.items()
    }
    with pytest.raises(parse.Garbled):
        parse.tree(data[:-cut], 20)
