"""Inputs built to be slow or large. Each gets an answer, or an error that names the cause."""

import pytest
from support import Link

from cco_action.errors import CcoError, InvalidFile
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, PathSet, Pattern, PatternList
from cco_action.policy.reader import read_document
from cco_action.policy.reading import entries
from cco_action.policy.yaml_tree import builder

CONFIG, TASKS, WRITE_POLICY = ".cco.yaml", ".agent-os/tasks.yaml", ".agent-os/write-policy.yaml"


def protect(patterns):
    return "protected:\n" + "".join(f'- "{pattern}"\n' for pattern in patterns)


def tasks(count):
    return "tasks:\n" + "".join(
        f"- id: T{n}\n  title: Change part {n}\n  type: code\n  status: ready\n  outputs: [src/{n}.py]\n"
        f"  acceptance: [It works]\n  allowed_files: [src/, tests/]\n  forbidden_files: [src/keys{n}.py]\n"
        for n in range(count)
    )


def alias_bomb():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]\n" for n in range(1, 12)]
    return "l0: &l0 [x]\n" + "".join(levels)


@pytest.fixture
def small_limits(monkeypatch):
    """The limits on counts at a hundredth, so that a file that reaches one is quick to read."""
    monkeypatch.setattr(builder, "MAX_NODES", builder.MAX_NODES // 100)
    monkeypatch.setattr(entries, "MAX_PATTERNS", entries.MAX_PATTERNS // 100)


INSIDE_THE_LIMITS = {
    "a_hundredth_of_twenty_thousand_tasks": (TASKS, lambda: tasks(200)),
    "tiny_tasks": (TASKS, lambda: "".join(f"- id: T{n}\n" for n in range(1600))),
    "values": (TASKS, lambda: "x: [" + "[]," * 4990 + "]"),
    "nesting": (TASKS, lambda: "x: [" + ("[" * 47 + "]" * 47 + ",") * 100 + "]"),
    "aliases": (TASKS, lambda: "a: &a [" + "x," * 68 + "]\nb: [" + "*a," * 68 + "]"),
    "merges": (TASKS, lambda: "<<: [" + ",".join(f"{{k{n}: x}}" for n in range(1600)) + "]"),
    "size": (WRITE_POLICY, lambda: f"immutable: [src/]\n{'#' * 7 * 2**20}\n"),
    "patterns": (CONFIG, lambda: protect(f"pkg{n}/src/" for n in range(490))),
    "braces": (CONFIG, lambda: protect(["{a,b}" * 5] * 13)),
}


@pytest.mark.parametrize(("file", "text"), INSIDE_THE_LIMITS.values(), ids=INSIDE_THE_LIMITS)
def test_a_file_inside_the_limits_loads(small_limits, file, text):
    assert read_document(file, text().encode()).data


PAST_A_LIMIT = {
    "size": (WRITE_POLICY, lambda: "#" * 8 * 2**20 + "\n", "8 MiB"),
    "nesting": (WRITE_POLICY, lambda: "extra: " + "[" * 60 + "]" * 60, "deeper than 50"),
    "nesting_deeper_than_any_stack": (WRITE_POLICY, lambda: "extra: " + "[" * 200_000, "nesting"),
    "aliases": (WRITE_POLICY, alias_bomb, "50,000 values"),
    "alias_loop": (WRITE_POLICY, lambda: "extra: &loop [*loop]\n", "alias"),
    "aliased_text": (TASKS, lambda: f"a: &a {'x' * 2**20}\nb: [{'*a,' * 99}]", "8 MiB of text"),
    "tasks": (TASKS, lambda: tasks(300), "5,000 values"),
    "documents": (TASKS, lambda: "---\n" * 20_000, "5,000 values"),
    "a_long_key": (TASKS, lambda: f"? {'k' * 2**22}\n: [{'x,' * 999}]", "key is longer"),
    "directives": (TASKS, lambda: "%TAG !t! x\n" * 400_000 + "---\n", "directives"),
    "an_error_after_empty_lines": (TASKS, lambda: "\n" * 800_000 + "a: [", "not valid YAML"),
    "patterns": (CONFIG, lambda: protect(f"pkg{n}/src/" for n in range(501)), "500 patterns"),
    "braces": (CONFIG, lambda: protect(["{a,b}" * 40]), "1024 patterns"),
    "braces_that_expand_to_nothing": (CONFIG, lambda: protect(["a" + "{,}" * 6] * 400), "500 patterns"),
    "unclosed_braces": (CONFIG, lambda: protect(["{" * 950 + "{a,b}"]), "500 patterns"),
}


@pytest.mark.parametrize(("file", "text", "cause"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused(small_limits, file, text, cause):
    with pytest.raises(InvalidFile, match=cause):
        read_document(file, text().encode())


def numbered(count, text):
    return [text.format(n) for n in range(count)]


WIDE_CLASS = "[\u4e00-\ud7a3]"  # slow to compile
DEEP_PATHS = numbered(10, "a/" * 400 + "{}")

# Patterns, paths that none of them matches, and a path that one matches.
HARD_TO_MATCH = {
    "below_one_folder": (numbered(500, "src/**/*_m{}.py"), numbered(1000, "src/a/f{}.py"), "src/a/f_m7.py"),
    "many_plain_patterns": (numbered(500, "pkg{}/src/"), numbered(500, "pkg{}x/src/a"), "pkg7/src/a"),
    "parts_of_names": (numbered(1000, "*part{}*"), numbered(500, "a{}"), "a-part7"),
    "no_fixed_text": (numbered(100, "*[{}]?[xy]"), numbered(200, "aa{}"), "7ax"),
    "wide_classes": ([*numbered(20, "*{}" + WIDE_CLASS * 200), "*" + WIDE_CLASS], numbered(20, "{}"), "一"),
    "many_stars": (["*a" * 100 + "*b?"], numbered(100, "b" + "a" * 240 + "{}"), "a" * 100 + "bc"),
    "many_double_stars": (["**/a/" * 100 + "?b"], ["b/" + "a/" * 400 + "x"], "a/" * 100 + "ab"),
    "a_long_pattern_on_deep_paths": (["**/" + "?/" * 200 + "a[b]?"], DEEP_PATHS, "a/" * 200 + "abc"),
    "stars_across_deep_paths": (["*" + "a?" * 300 + "[b]"], DEEP_PATHS, "ax" * 300 + "b"),
}


@pytest.mark.parametrize("dialect", [Dialect.ALLOW, Dialect.DENY, Dialect.DENY_ACROSS])
@pytest.mark.parametrize(("texts", "misses", "hit"), HARD_TO_MATCH.values(), ids=HARD_TO_MATCH)
def test_hard_lists_are_judged(dialect, texts, misses, hit):
    patterns = PatternList(map(Pattern, texts), dialect)
    assert list(patterns.select(PathSet([*misses, hit]))) == [hit]


def test_many_patterns_and_many_links():
    links = [*numbered(1000, "l{}"), "pkg7"]
    patterns = PatternList(map(Pattern, numbered(2000, "pkg{}/src/")), Dialect.DENY)
    assert list(patterns.select(PathSet(links, set(links)))) == ["pkg7"]


def test_over_5000_patterns_with_no_fixed_text_judge_only_a_small_change():
    patterns = [Pattern(text, "a.yaml:7") for text in numbered(5000, "*[{}]?")] + [Pattern("*")]
    small, large = PathSet(numbered(100, "{}")), PathSet(numbered(101, "{}"))
    assert len(PatternList(patterns[1:], Dialect.DENY).select(large)) == 101
    too_many = PatternList(patterns, Dialect.ALLOW)
    assert too_many.outside(small) == []
    for judge in (too_many.select, too_many.outside):
        with pytest.raises(CcoError, match="over 5,000 patterns with no fixed text"):
            judge(large)


def test_a_branch_name_of_many_words():
    tasks = Policy({TASKS: read_document(TASKS, f"- id: {'a-' * 99}b\n".encode())}).tasks
    assert tasks.named_in("agent/" + "a-" * 2000 + "b") == ["a-" * 99 + "b"]
    with pytest.raises(CcoError, match="branch's name is longer"):
        tasks.named_in("agent/" + "a-" * 50_000 + "a")


def chain(target):
    """Twenty ways into a chain of 38 links."""
    links = {f"l{n}": Link(f"{target}l{n + 1}") for n in range(38)}
    return links | dict.fromkeys(numbered(20, "e{}"), Link("l0"))


# Main's files, the branch's files, and the verdict.
LINK_CHAINS = {
    "long_targets": ({}, chain("a/../" * 800), "fail"),
    "under_the_limit": ({}, chain("a/../" * 6), "pass"),
    "protected": ({CONFIG: protect(["e*"]), **chain("")}, {"new": Link("src"), "l38": ""}, "fail"),
}


@pytest.mark.parametrize(("on_main", "on_branch", "verdict"), LINK_CHAINS.values(), ids=LINK_CHAINS)
def test_a_chain_of_links_gets_a_verdict(project, on_main, on_branch, verdict):
    project.start(on_main).commit(on_branch)
    assert project.check()["verdict"] == verdict
