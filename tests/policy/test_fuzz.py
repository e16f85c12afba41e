"""Seeded random input to the matcher and the reader: the right answer or the documented error."""

import contextlib
import json
import random
from fnmatch import fnmatchcase

import pytest
from jsonschema import Draft202012Validator

from cco_action.errors import InvalidFile
from cco_action.model.spelling import fold
from cco_action.policy import names
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, PathSet, Pattern, PatternList
from cco_action.policy.patterns.glob import Glob
from cco_action.policy.patterns.syntax import BadPattern, alternatives
from cco_action.policy.reader import read_document, schema

LETTERS = ["a", "b", "x", "A", ".", " ", "-", "é", "e", "\u0301", "ß", "İ", "\u200c", "::$", ".a", "[", "]"]
PATTERN_PIECES = [*LETTERS, *"**??///!^{},", "**", "/**/", "[a/b]", "[!a]", "[]a]", "[+-9]", "{a,b}"]
PATH_PIECES = [*LETTERS, *"aab///\\\n*\udcff"]
NAMES = ["a", "b", "ab", "A", "a.x", "b.X", ".a", "a."]
SEGMENTS = [*NAMES, "*", "**", "?", "a*", "*.x", "[ab]*", "[!a]?", "*b*"]


@pytest.fixture
def rng(request):
    return random.Random(request.node.name)


def joined(rng, pieces, longest, separator=""):
    return separator.join(rng.choices(pieces, k=rng.randint(1, longest)))


def odd_path(rng):
    while True:
        path = joined(rng, PATH_PIECES, 6)
        if all(path.split("/")):
            return path


def ordinary_pattern(rng):
    return rng.choice(["", "", "/"]) + joined(rng, SEGMENTS, 3, "/") + rng.choice(["", "", "/"])


def valid_pattern(rng):
    while True:
        text = rng.choice(
            [joined(rng, PATTERN_PIECES, 6), ordinary_pattern(rng), "!" + ordinary_pattern(rng)]
        )
        with contextlib.suppress(BadPattern):
            alternatives(text)
            return text


def test_a_pattern_is_refused_with_a_fix_or_can_be_matched(rng):
    for _ in range(300):
        any_character = chr(rng.randrange(rng.choice([128, 0x3000])))
        text = joined(rng, [*PATTERN_PIECES, *any_character * 5, ".."], 6)
        try:
            alternatives(text)
        except BadPattern as error:
            assert error.fix
            continue
        for dialect in Dialect:
            assert PatternList([Pattern(text)], dialect).match(odd_path(rng), link=True) in (
                None,
                Pattern(text),
            )


def by_trying_all(patterns, dialect, path, link):
    path = fold(path) if dialect.denies else path
    link = link and dialect.denies
    for pattern in reversed(patterns):
        for glob in (Glob(body, dialect) for body in alternatives(pattern.text)):
            if not pattern.text.startswith("!"):
                if glob.matches(path) or (link and glob.starts_below(path)):
                    return pattern
            elif glob.matches(path) or (link and glob.matches(path + "/\0")):
                return None
    return None


def likely_matches(text):
    paths = [text.strip("!/").replace("*", filler).replace("?", "b") for filler in ("a", "a/b", "")]
    return [path for path in paths if all(path.split("/"))]


@pytest.mark.parametrize("dialect", Dialect)
def test_the_index_loses_no_match(dialect, rng):
    for _ in range(150):
        patterns = [Pattern(valid_pattern(rng)) for _ in range(rng.randint(1, 4))]
        names = [odd_path(rng) for _ in range(3)] + [joined(rng, NAMES, 4, "/") for _ in range(3)]
        links = set(rng.sample(names, 3))
        names += [path for pattern in patterns for path in likely_matches(pattern.text)]
        expected = {path: by_trying_all(patterns, dialect, path, path in links) for path in names}
        listed, paths = PatternList(patterns, dialect), PathSet(expected, links)
        assert {path: listed.match(path, path in links) for path in expected} == expected
        assert listed.select(paths) == {path: found for path, found in expected.items() if found}
        if not dialect.denies:
            assert listed.outside(paths) == [path for path in expected if not expected[path]]


def fits(parts, path):
    if not parts:
        return not path
    if parts == ["**"]:
        return bool(path)
    if parts[0] == "**":
        return any(fits(parts[1:], path[skip:]) for skip in range(len(path) + 1))
    return bool(path) and fnmatchcase(path[0], parts[0]) and fits(parts[1:], path[1:])


def as_documented(text, dialect, path):
    """The rules of docs/reference/policy.md, by plain recursion."""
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
def test_matching_is_as_documented(dialect, rng):
    for _ in range(150):
        text = ordinary_pattern(rng)
        listed = PatternList([Pattern(text)], dialect)
        for path in (joined(rng, NAMES, 4, "/") for _ in range(12)):
            assert bool(listed.match(path)) == as_documented(text, dialect, path), (text, path)


ANY_VALUE = [None, "", "a", "1", "-1", "no", "a, b", "../a", [], {}, [""], [[]], {"a": "b"}]


def shaped_like(rng, level):
    """Mostly what the schema asks for, with anything at all at any level."""
    inner = dict(level.get("properties", {}))
    if isinstance(level.get("additionalProperties"), dict):
        inner["a"] = level["additionalProperties"]
    if "items" in level and rng.random() < 0.7:
        return [shaped_like(rng, level["items"]) for _ in range(rng.randrange(3))]
    if inner and rng.random() < 0.8:
        keys = [*level.get("required", ()), *rng.choices(list(inner), k=rng.randint(1, 3))]
        return {key: shaped_like(rng, inner[key]) for key in keys}
    return rng.choice(ANY_VALUE)


@pytest.mark.parametrize("file", [*names.POLICY_FILES, "contract.yaml"])
def test_what_loads_fits_its_schema(file, rng):
    whole = schema(names.schema_name(file))
    loaded = 0
    for _ in range(80):
        with contextlib.suppress(InvalidFile):
            document = read_document(file, json.dumps(shaped_like(rng, whole)).encode())
            Draft202012Validator(whole).validate(document.data)
            assert all(task.id for task in Policy({file: document}).tasks.all())
            loaded += 1
    assert loaded


def test_noise_as_yaml_loads_or_is_refused_with_a_line_and_a_fix(rng):
    pieces = [*"[]{},:-#?|>'\"\n\r\t \ufeff\xa0\x85\0", "tasks: ", "- id: ", "&a ", "*a", "<<: ", "---"]
    for _ in range(500):
        try:
            assert isinstance(read_document(names.TASKS, joined(rng, pieces, 12).encode()).data, dict)
        except InvalidFile as error:
            assert error.line >= 1 and error.fix
