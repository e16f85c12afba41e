"""Random input to the parsers and the matcher: the right answer or the documented error, and nothing else."""

import contextlib
import json
from fnmatch import fnmatchcase

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from cco_action.errors import InvalidFile
from cco_action.evidence import layout, ledger
from cco_action.git import parse
from cco_action.model.spelling import fold
from cco_action.model.tree import Entry
from cco_action.policy import names
from cco_action.policy.patterns.glob import Glob
from cco_action.policy.patterns.syntax import BadPattern, alternatives
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, PathSet, Pattern, PatternList
from cco_action.policy.reader import read_document, schema
from cco_action.text import decode

fuzz = settings(
    max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


def joined(pieces, longest, separator=""):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=longest).map(separator.join)


LETTERS = ["a", "b", "x", "A", ".", " ", "-", "é", "e", "\u0301", "ß", "İ", "\u200c", "::$", ".a", "[", "]"]
ODD_PATTERNS = joined([*LETTERS, *"**??///!^{},", "**", "/**/", "[a/b]", "[!a]", "{a,b}"], 6)
ODD_PATHS = joined([*LETTERS, *"aab///\\\n*\udcff"], 6).filter(lambda path: all(path.split("/")))
NAMES = ["a", "b", "ab", "A", "a.x", "b.X", ".a", "a."]
GLOBS = st.tuples(
    st.sampled_from(["", "", "/"]),
    joined([*NAMES, "*", "**", "?", "a*", "*.x", "[ab]*", "[!a]?", "*b*"], 3, "/"),
    st.sampled_from(["", "", "/"]),
).map("".join)


def is_valid(text):
    try:
        return bool(alternatives(text))
    except BadPattern:
        return False


@fuzz
@given(st.text() | ODD_PATTERNS, ODD_PATHS)
def test_a_pattern_is_refused_with_a_fix_or_can_be_matched(text, path):
    try:
        alternatives(text)
    except BadPattern as error:
        assert error.fix
        return
    for dialect in Dialect:
        assert PatternList([Pattern(text)], dialect).match(path, link=True) in (None, Pattern(text))


def by_trying_all(patterns, dialect, path, link):
    segments = (fold(path) if dialect.denies else path).split("/")
    link = link and dialect.denies
    for pattern in reversed(patterns):
        for glob in (Glob(body, dialect) for body in alternatives(pattern.text)):
            if not pattern.text.startswith("!"):
                if glob.matches(segments) or (link and glob.starts_below(segments)):
                    return pattern
            elif glob.matches(segments) or (link and glob.matches([*segments, "\0"])):
                return None
    return None


@pytest.mark.parametrize("dialect", Dialect)
@fuzz
@given(
    st.lists((ODD_PATTERNS | GLOBS | GLOBS.map("!{}".format)).filter(is_valid), min_size=1, max_size=4),
    st.dictionaries(ODD_PATHS | joined(NAMES, 4, "/"), st.booleans(), max_size=8),
)
def test_the_index_loses_no_match(dialect, texts, links):
    for text in texts:  # paths that are likely to match
        for filler in ("a", "a/b", ""):
            if all((path := text.strip("!/").replace("*", filler).replace("?", "b")).split("/")):
                links.setdefault(path, False)
    patterns = [Pattern(text) for text in texts]
    expected = {path: by_trying_all(patterns, dialect, path, link) for path, link in links.items()}
    listed, paths = PatternList(patterns, dialect), PathSet(links, {path for path in links if links[path]})
    assert {path: listed.match(path, link) for path, link in links.items()} == expected
    assert listed.select(paths) == {path: found for path, found in expected.items() if found}
    if not dialect.denies:
        assert listed.outside(paths) == [path for path in links if not expected[path]]


def fits(parts, path):
    if not parts:
        return not path
    if parts == ["**"]:
        return bool(path)
    if parts[0] == "**":
        return any(fits(parts[1:], path[skip:]) for skip in range(len(path) + 1))
    return bool(path) and fnmatchcase(path[0], parts[0]) and fits(parts[1:], path[1:])


def as_documented(text, dialect, path):
    """The rules of docs/policy.md, by plain recursion."""
    parts, segments = text.strip("/").split("/"), path.split("/")
    if dialect.denies:
        parts, segments = ([name.lower().rstrip(".") for name in each] for each in (parts, segments))
    whole = "/".join(parts)
    if text.endswith("/"):
        parts.append("**")
    elif "/" not in text and "BRANCH" not in dialect.name and (dialect.denies or {"*", "?"} & set(text)):
        parts.insert(0, "**")
    tried = [segments[:end] for end in range(1, len(segments) + 1)] if dialect.denies else [segments]
    if dialect is Dialect.DENY_ACROSS and {"*", "?"} & set(text):
        spelt = [root + "/".join(each) for each in tried for root in ("", "/")]
        if any(fnmatchcase(each, form) for each in spelt for form in (whole, whole.removesuffix("/**"))):
            return True
    return any(fits(parts, each) for each in tried)


@pytest.mark.parametrize("dialect", Dialect)
@fuzz
@given(GLOBS, st.lists(joined(NAMES, 4, "/"), min_size=5, max_size=12))
def test_matching_is_as_documented(dialect, text, paths):
    listed = PatternList([Pattern(text)], dialect)
    assert [p for p in paths if listed.match(p)] == [p for p in paths if as_documented(text, dialect, p)]


OID = "1" * 40
RECORD = f":100644 100644 {OID} {OID} M"
FILE_NAMES = st.binary(min_size=1, max_size=6).filter(lambda name: b"\0" not in name) | st.sampled_from(
    [b"a\n", b":a", RECORD.encode(), OID.encode()]
)
NOISE = st.lists(
    st.binary(max_size=4) | st.sampled_from([b"\0", b"\n", b":", b"::", b" ", b"100644 ", RECORD.encode()])
).map(b"".join)


@fuzz
@given(NOISE, st.integers(0, 3))
def test_noise_from_git_is_read_or_called_garbled(output, count):
    with contextlib.suppress(parse.Garbled):
        assert len(parse.diffs(output, count)) == count
    with contextlib.suppress(parse.Garbled):
        assert all(path in decode(output) for path in parse.one_diff(output))
    with contextlib.suppress(parse.Garbled):
        assert len(parse.commits(output)) * 3 == output.count(b"\0")
    with contextlib.suppress(parse.Garbled):
        assert all(len(entry.oid) == 4 for entry in parse.tree(output, 2).values())


@fuzz
@given(st.lists(st.lists(FILE_NAMES, unique=True, max_size=3), min_size=1, max_size=3), st.booleans())
def test_a_list_of_changes_is_read_whole_or_not_at_all(changes, of_trees):
    header = (f"{OID} {OID}\n" if of_trees else f"{OID}\0").encode()
    output = b"".join(header + b"".join(b"%s\0%s\0" % (RECORD.encode(), n) for n in each) for each in changes)
    assert parse.diffs(output, len(changes)) == [dict.fromkeys(map(decode, each), RECORD) for each in changes]
    if changes[-1]:
        for cut in range(1, len(changes[-1][-1]) + len(RECORD) + 2):
            with pytest.raises(parse.Garbled):
                parse.diffs(output[:-cut], len(changes))


@fuzz
@given(st.dictionaries(FILE_NAMES, st.binary(min_size=20, max_size=20), min_size=1), st.integers(1, 28))
def test_a_tree_is_read_whole_or_not_at_all(entries, cut):
    data = b"".join(b"100644 %s\0%s" % entry for entry in entries.items())
    assert parse.tree(data, 20) == {decode(name): Entry("100644", oid.hex()) for name, oid in entries.items()}
    with pytest.raises(parse.Garbled):
        parse.tree(data[:-cut], 20)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "plan.md"]), inner),
    max_leaves=4,
)
START = {"task_id": "T1", "run_id": "R", "timestamp": "now", "event_type": ledger.FIRST_EVENT, "pins": {}}


@fuzz
@given(NOISE | VALUES.map(json.dumps).map(str.encode) | st.sampled_from([b"[" * 10**5, b"9" * 10**4]))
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


def shaped_like(rule):
    """Mostly what the schema asks for, with anything at all at any level."""
    anything = st.sampled_from(
        [None, "", "a", "1", "-1", "no", "a, b", "../a", [], {}, [""], [[]], {"a": "b"}]
    )
    options = [anything]
    if "items" in rule:
        options += [st.lists(shaped_like(rule["items"]), max_size=2)] * 2
    inner = dict(rule.get("properties", {}))
    if isinstance(rule.get("additionalProperties"), dict):
        inner["a"] = rule["additionalProperties"]
    if inner:
        pairs = st.one_of(st.tuples(st.just(key), shaped_like(each)) for key, each in inner.items())
        options += [st.lists(pairs, min_size=1, max_size=3).map(dict)] * 3
    return st.sampled_from(options).flatmap(lambda chosen: chosen)


@pytest.mark.parametrize("file", [*names.POLICY_FILES, "contract.yaml"])
def test_what_loads_fits_its_schema(file):
    rule = schema(names.schema_name(file))

    @settings(fuzz, max_examples=60)
    @given(shaped_like(rule))
    def check(value):
        with contextlib.suppress(InvalidFile):
            document = read_document(file, json.dumps(value).encode())
            Draft202012Validator(rule).validate(document.data)
            assert all(task.id for task in Policy({file: document}).tasks.all())

    check()


@fuzz
@given(
    joined([*"[]{},:-#?|>'\"\n\r\t \ufeff\xa0\x85\0", "tasks: ", "- id: ", "&a ", "*a", "<<: ", "---"], 12)
)
def test_noise_as_yaml_loads_or_is_refused_with_a_line_and_a_fix(text):
    try:
        assert isinstance(read_document(names.TASKS, text.encode()).data, dict)
    except InvalidFile as error:
        assert error.line >= 1 and error.fix
