"""Inputs built to be slow or large. Each gets a verdict, or an error that names the cause."""

import pytest
from support import Link

CONFIG, TASKS, WRITE_POLICY = ".cco.yaml", ".agent-os/tasks.yaml", ".agent-os/write-policy.yaml"
WORK = {"src/price.py": "x\n"}
TOO_SLOW = "would take too long"


def listed(key, patterns):
    return f"{key}:\n" + "".join(f'- "{pattern}"\n' for pattern in patterns)


def protect(patterns):
    return {CONFIG: listed("protected", patterns)}


def tasks(count):
    return "tasks:\n" + "".join(
        f"- id: T{n}\n  title: Change part {n}\n  type: code\n  status: ready\n  outputs: [src/{n}.py]\n"
        f"  acceptance: [It works]\n  allowed_files: [src/, tests/]\n  forbidden_files: [src/keys{n}.py]\n"
        for n in range(count)
    )


def chain(target, entries):
    links = {f"l{n}": Link(f"{target}l{n + 1}") for n in range(38)}
    return links | {f"e{n}": Link("l0") for n in range(entries)}


def files(count, name):
    return {name.format(n): "" for n in range(count)}


# A function that gives (main's files, the branch's files), and the verdict or the error's words.
CASES = {
    "twenty_thousand_tasks": (lambda: ({TASKS: tasks(20_000)}, {"src/keys7.py": ""}), "fail"),
    "too_many_tasks": (lambda: ({TASKS: tasks(30_000)}, WORK), "500,000 values"),
    "tiny_tasks": (lambda: ({TASKS: "".join(f"- id: T{n}\n" for n in range(160_000))}, WORK), "fail"),
    "values_under_the_limit": (lambda: ({TASKS: "x: [" + "[]," * 499_000 + "]"}, WORK), "pass"),
    "deep_under_the_limit": (
        lambda: ({TASKS: "x: [" + ("[" * 47 + "]" * 47 + ",") * 10_000 + "]"}, WORK),
        "pass",
    ),
    "aliases_under_the_limit": (
        lambda: ({TASKS: "a: &a [" + "x," * 700 + "]\nb: [" + "*a," * 700 + "]"}, WORK),
        "pass",
    ),
    "aliased_text": (lambda: ({TASKS: f"a: &a {'x' * 2**20}\nb: [{'*a,' * 99}]"}, WORK), "8 MiB of text"),
    "merges": (
        lambda: ({TASKS: "<<: [" + ",".join(f"{{k{n}: x}}" for n in range(160_000)) + "]"}, WORK),
        "pass",
    ),
    "a_long_key": (lambda: ({TASKS: f"? {'k' * 2**22}\n: [{'x,' * 99_999}]"}, WORK), "key is longer"),
    "directives": (
        lambda: ({TASKS: "".join(f"%TAG !t{n}! x\n" for n in range(400_000)) + "---\n"}, WORK),
        "directives",
    ),
    "documents": (lambda: ({TASKS: "---\n" * 2_000_000}, WORK), "values"),
    "an_error_after_empty_lines": (lambda: ({TASKS: "\n" * 8_000_000 + "a: ["}, WORK), "not valid YAML"),
    "many_plain_patterns": (
        lambda: (protect(f"pkg{n}/src/" for n in range(49_000)), files(2000, "pkg{}x/src/a")),
        "pass",
    ),
    "many_patterns_and_links": (
        lambda: (protect(f"pkg{n}/src/" for n in range(49_000)), {f"l{n}": Link("src") for n in range(1000)}),
        "pass",
    ),
    "many_wild_patterns": (
        lambda: (protect(f"*[{n}]?[xy]" for n in range(49_000)), files(500, "a{}")),
        TOO_SLOW,
    ),
    "some_wild_patterns": (lambda: (protect(f"*part{n}*" for n in range(1000)), files(2000, "a{}")), "pass"),
    "wide_classes": (
        lambda: (protect(f"*{n}" + "[一-\ud7a3]" * 200 for n in range(900)), files(900, "{}")),
        TOO_SLOW,
    ),
    "braces_that_expand_to_nothing": (
        lambda: (protect(["a" + "{,}" * 10] * 40_000), WORK),
        "50,000 patterns",
    ),
    "unclosed_braces": (lambda: (protect(["{" * 950 + "{a,b}" * 10] * 3), WORK), "50,000 patterns"),
    "braces_under_the_limit": (lambda: (protect(["{a,b}" * 10] * 40), WORK), "pass"),
    "many_stars": (lambda: (protect(["*a" * 500 + "*b?"]), files(100, "a" * 240 + "{}")), "pass"),
    "many_double_stars": (lambda: (protect(["**/a/" * 200 + "?b"]), {"a/" * 400 + "x": ""}), "pass"),
    "a_long_pattern_on_deep_paths": (
        lambda: (protect(["**/" + "?/" * 200 + "a?"]), files(300, "a/" * 400 + "{}")),
        TOO_SLOW,
    ),
    "stars_across_deep_paths": (
        lambda: (
            {WRITE_POLICY: listed("immutable", ["*" + "a?" * 300 + "b"])},
            files(300, "a/" * 400 + "{}"),
        ),
        TOO_SLOW,
    ),
    "a_chain_of_long_links": (lambda: ({}, chain("a/../" * 800, 1000)), "fail"),
    "a_chain_under_the_limit": (lambda: ({}, chain("a/../" * 6, 1000)), "pass"),
    "many_protected_links": (
        lambda: (
            protect(["e*"]) | chain("", 1000),
            {f"n{n}": Link("src") for n in range(1000)} | {"l38": ""},
        ),
        "fail",
    ),
}


def expect(verdict, answer):
    if answer in ("pass", "fail"):
        assert verdict["verdict"] == answer, verdict["error"]
    else:
        verdict.expect_error(answer)


@pytest.mark.parametrize(("build", "answer"), CASES.values(), ids=CASES)
def test_a_clear_answer(project, build, answer):
    on_main, on_branch = build()
    project.start(on_main, "agent/T7").commit(on_branch)
    expect(project.check(), answer)


@pytest.mark.parametrize(("words", "answer"), [(2000, "pass"), (50_000, "branch's name is longer")])
def test_a_branch_name_of_many_words(project, words, answer):
    project.start({TASKS: f"- id: {'a-' * 99}b\n"}).commit(WORK)
    expect(project.check("--branch", "agent/" + "a-" * words + "a"), answer)
