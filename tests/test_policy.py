"""Reading policy as people write it, and refusing the rest with its file and line."""

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support import ROUTED, Link, assert_shows

from cco_action.errors import InvalidFile
from cco_action.policy.editing import YamlText
from cco_action.policy.model import Policy
from cco_action.policy.reader import read_document

CCO_YAML = ".cco.yaml"
TASKS = ".agent-os/tasks.yaml"
ROUTER = ".agent-os/workflows/router.yaml"
WRITE_POLICY = ".agent-os/write-policy.yaml"
PRICE = ("protected_path", "src/price.py")
PROTECT_SRC = "protected:\n  - src/\n"

READABLE = {
    "utf8_bom": PROTECT_SRC.encode("utf-8-sig"),
    "crlf": PROTECT_SRC.replace("\n", "\r\n"),
    "lone_cr": PROTECT_SRC.replace("\n", "\r"),
    "utf16_le": ("\ufeff" + PROTECT_SRC).encode("utf-16-le"),
    "utf16_be": ("\ufeff" + PROTECT_SRC).encode("utf-16-be"),
    "comments": "---\n# Ours, café included.\nprotected:  # why\n  - src/  # the code\n",
    "anchors": "human_gated: &code [src/]\nprotected: *code\n",
    "one_string_for_a_list": "protected: src/\n",
    "empty_keys": "mode:\nagents:\nroutes:\nwrite_once:\napprovers:\n" + PROTECT_SRC,
    "any_case_of_a_fixed_word": "mode: ENFORCE\nhistory: Net\nrequire_completion: FALSE\n" + PROTECT_SRC,
    "every_key": """\
version: 1
mode: enforce
agents: {branches: [bot/], actors: [robot], everyone_except: [ana]}
trusted_branches: [develop]
protected: [src/]
human_gated: ["*.key"]
write_once: [migrations/]
append_only: [audit.log]
history: commits
routes: {}
require_completion: false
approvals_at: push
approvers: {logins: [ana], ssh: []}
command_allowlist: []
runner: {}
""",
}


@pytest.mark.parametrize("text", READABLE.values(), ids=READABLE)
def test_policy_loads_as_meant(project, text):
    project.start({CCO_YAML: text}).commit(HONEST)
    project.check().expect(PRICE)


@pytest.mark.parametrize("text", ["", "# Nothing yet.\n"])
def test_empty_files_leave_the_built_in_rules(project, text):
    project.start(dict.fromkeys((CCO_YAML, TASKS, WRITE_POLICY), text)).commit({**HONEST, **EDIT_AGENTS})
    project.check().expect(AGENTS)


def test_words_that_yaml_would_turn_into_other_types_stay_words(project):
    names = ("off", "no", "007", "1.10", "2026-01-01")
    project.start({CCO_YAML: f"protected: [{', '.join(names)}]\n"})
    project.commit(dict.fromkeys((*names, "7", "1.1", "False"), "x\n"))
    project.check().expect(*(("protected_path", name) for name in names))


def test_agent_os_files_as_existing_projects_write_them(project):
    files = {
        TASKS: "tasks:\n  - id: 007\n    type: no\n    status: Ready\n    owner: ana\n    inputs: []\n",
        ROUTER: "version: 3\nworkflows:\n  no:\n    notes:\n      - <task-id>\n    allowed_outputs: src/\n",
        WRITE_POLICY: "immutable:\n  - src/vendor/**\nrequire_receipt_for:\n  - src/**\nlater: {a: 1}\n",
        ".agent-os/effect-policy.yaml": "effect_policy:\n  strictness: off\n  downgrade_reason:\n",
        ".agent-os/specs.yaml": "active_spec: null\nspecs: []\n",
    }
    project.start(files, "agent/007-prices").commit({**HONEST, "src/vendor/x.py": "x\n"})
    verdict = project.check().expect(("immutable_path", "src/vendor/x.py"))
    assert (verdict["task"], verdict["route"], verdict.finding["source"]) == (
        "007",
        "no",
        f"{WRITE_POLICY}:2",
    )


INVALID = {
    "duplicate_key": (CCO_YAML, "protected: [a]\nmode: warn\nprotected: [b]\n", 3, "protected"),
    "misspelt_key": (CCO_YAML, "version: 1\nprotectd: [a]\n", 2, "did you mean"),
    "misspelt_inner_key": (CCO_YAML, "agents:\n  actors: []\n  branchs: [a/]\n", 3, "branches"),
    "unquoted_star": (CCO_YAML, "protected:\n  - a\n  - *.pem\n", 3, "quot"),
    "unquoted_bang": (CCO_YAML, "protected:\n  - a/\n  - !a/b\n", 3, "quot"),
    "backslash": (CCO_YAML, "protected:\n  - a\n  - src\\gen\n", 3, "backslash"),
    "parent_folder": (CCO_YAML, "human_gated:\n  - ../a\n", 2, ".."),
    "mapping_for_a_list": (CCO_YAML, "version: 1\nprotected: {a: b}\n", 2, "list"),
    "unknown_word": (CCO_YAML, "version: 1\nmode: lenient\n", 2, "enforce"),
    "later_version": (CCO_YAML, "version: 2\n", 1, "version"),
    "not_a_mapping": (CCO_YAML, "- a\n", 1, ""),
    "tab": (CCO_YAML, "agents:\n\tactors: [a]\n", 2, ""),
    "not_text": (CCO_YAML, b"version: 1\nprotected: [caf\xe9]\n", 2, "UTF-8"),
    "python_tag": (CCO_YAML, "version: 1\nprotected: !!python/name:os.getcwd\n", 2, ""),
    "task_key_twice": (TASKS, "tasks:\n  - id: T1\n    id: T2\n", 3, "id"),
    "route_pattern": (ROUTER, "workflows:\n  a:\n    allowed_outputs:\n      - ../x\n", 4, ".."),
    "write_policy_star": (WRITE_POLICY, "write_policy:\n  immutable:\n    - *.md\n", 3, "quot"),
}


@pytest.mark.parametrize(("path", "text", "line", "hint"), INVALID.values(), ids=INVALID)
def test_invalid_policy_is_refused_with_its_file_and_line(project, path, text, line, hint):
    project.start(branch="feature/x").commit({path: text})
    finding = project.check().expect(("policy_invalid", path)).finding
    said = " ".join(str(finding[field]) for field in ("source", "message", "fix"))
    assert f"{path}:{line}" in said
    assert hint.lower() in said.lower()
    assert finding["fix"] and not finding["approvable"]


def policy_of(file, text):
    return Policy({file: read_document(file, text.encode())})


SLIPS = {
    "commas": (CCO_YAML, "protected: src/, docs/", 1, "several"),
    "commas_in_quotes": (CCO_YAML, 'protected: ".env,Makefile"', 1, "several"),
    "commas_in_an_item": (CCO_YAML, "protected:\n  - a\n  - src/, docs/", 3, "several"),
    "spaces": (CCO_YAML, "protected: Makefile LICENSE", 1, "several"),
    "missing_comma": (CCO_YAML, "protected: [src/ docs/]", 1, "several"),
    "lines_with_no_dashes": (CCO_YAML, "protected:\n  Makefile\n  LICENSE", 1, "several"),
    "folded_block": (CCO_YAML, "protected: >\n  Makefile\n  LICENSE\n", 1, "several"),
    "literal_block": (CCO_YAML, "protected: |\n  src/\n  docs/\n", 1, "item of its own"),
    "item_indented_too_far": (CCO_YAML, "protected:\n  - Makefile\n    - LICENSE", 2, "several"),
    "no_space_after_the_dash": (CCO_YAML, "protected:\n  -src/", 1, '"- "'),
    "smart_quotes": (CCO_YAML, "protected:\r  - a\r  - \u201c*.pem\u201d", 3, "straight"),
    "backticks": (CCO_YAML, 'protected: ["`src/`"]', 1, "straight"),
    "space_in_braces": (CCO_YAML, 'protected: ["*.{js, ts}"]', 1, "space"),
    "space_after_the_bang": (CCO_YAML, 'protected: ["! src/"]', 1, "space"),
    "zero_width_space": (CCO_YAML, "protected: [src/\u200b]", 1, "U+200B"),
    "no_break_space_after_the_dash": (CCO_YAML, "protected:\n  -\xa0src/", 1, "U+00A0"),
    "no_break_space_after_the_key": (WRITE_POLICY, "immutable:\xa0[src/]", 1, "U+00A0"),
    "no_break_indent": (WRITE_POLICY, "write_policy:\n\xa0\xa0immutable: [src/]", 2, "U+00A0"),
    "files_joined_with_their_boms": (WRITE_POLICY, "\ufeffa: b\n\ufeffimmutable: [src/]", 2, "byte order"),
    "markdown_fence": (CCO_YAML, "```yaml\nmode: warn\n```", 1, "fence"),
    "logins_with_commas": (CCO_YAML, "agents:\n  actors: robot, builder", 2, "several"),
    "commands_in_a_block": (TASKS, "- id: T1\n  verify_commands: |\n    make a\n    make b\n", 2, "several"),
    "key_twice_in_other_cases": (CCO_YAML, "Protected: [a]\nPROTECTED: [b]", 2, "duplicate"),
    "key_inside_and_beside_its_wrapper": (
        WRITE_POLICY,
        "write_policy: {immutable: a}\nimmutable: b",
        2,
        "Join",
    ),
    "routes_with_no_wrapper": (ROUTER, "code:\n  allowed_outputs: [src/]", 1, "workflows"),
    "control_character_after_lone_crs": (CCO_YAML, "a: b\r\r\0", 3, "UTF-8"),
}


@pytest.mark.parametrize(("file", "text", "line", "hint"), SLIPS.values(), ids=SLIPS)
def test_a_slip_that_would_drop_a_rule_is_refused(file, text, line, hint):
    with pytest.raises(InvalidFile) as refusal:
        policy_of(file, text)
    assert str(refusal.value).startswith(f"{file}:{line}: ")
    assert hint in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ('immutable: ["a, b.txt"]', "a, b.txt"),
        ("immutable:\n  - a,b.txt", "a,b.txt"),
        ("immutable:\n  - My Docs/", "My Docs/a"),
        ('immutable: "My Docs/"', "My Docs/a"),
        ("immutable: src/*.{js,ts}", "src/a.ts"),
        ("immutable: |\n  src/\n", "src/a"),
        ("immutable:\n  - Ana\u2019s.txt", "Ana\u2019s.txt"),
        ("immutable:\n  - src/\xa0", "src/a"),
        ("Immutable: [src/]", "src/a"),
        ("Write-Policy:\n  IMMUTABLE: [src/]", "src/a"),
        ("writePolicy:\n  controlled: [a]\nimmutable: [src/]", "src/a"),
    ],
)
def test_what_only_looks_like_a_slip_loads(text, path):
    assert policy_of(WRITE_POLICY, text).immutable.match(path)


@pytest.mark.parametrize("key", ["forbidden-files", "forbiddenFiles", "Forbidden Files"])
def test_a_tasks_key_in_another_style(key):
    assert policy_of(TASKS, f"- id: T1\n  {key}: [keys/]").tasks.get("T1").forbidden_files.match("keys/a")


@pytest.mark.parametrize("prefix", ["", "refs/heads/", "origin/", "refs/remotes/origin/"])
def test_branches_by_any_of_their_names(prefix):
    text = "agents: {branches: [Pbot/, '!Pcodex/']}\ntrusted_branches: [Pdev]\nroutes: {Pbot/a*: a, Pbot/: b}"
    policy = policy_of(CCO_YAML, text.replace("P", prefix))
    assert policy.agent_branches.match("bot/a") and not policy.agent_branches.match("codex/a")
    assert policy.trusts("dev") and not policy.trusts("other")
    assert [policy.route_of_branch(branch)[0] for branch in ("bot/a", "bot/b")] == ["a", "b"]


def test_logins_with_an_at_sign():
    policy = policy_of(CCO_YAML, 'agents: {actors: ["@Robot", "!@Copilot"]}')
    assert policy.agent_actor("robot") and not policy.agent_actor("copilot")


def test_a_route_in_another_case_unless_two_would_fit():
    policy = policy_of(ROUTER, "workflows: {code: {}, docs: {}, Docs: {}}")
    assert [policy.route(name).name for name in ("Code", "docs", "Docs")] == ["code", "docs", "Docs"]
    assert policy.route("DOCS") is None


def test_a_double_star_inside_a_name_denies_at_any_depth():
    protected = policy_of(CCO_YAML, "protected: [src/**.py]").protected
    assert protected.match("src/a/b.py") and not protected.match("lib/b.py")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_an_added_task_keeps_the_line_ends(end):
    before = f"tasks:{end}  - id: T1{end}"
    after = YamlText(TASKS, before.encode()).with_record("tasks", {"id": "T2"})
    assert after.decode() == f"{before}  - id: T2{end}"


def alias_bomb():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]\n" for n in range(1, 12)]
    return "l0: &l0 [x]\n" + "".join(levels)


PAST_A_LIMIT = {
    "size": lambda: "#" * 8 * 2**20 + "\n",
    "nesting": lambda: "extra: " + "[" * 60 + "]" * 60,
    "nesting_deeper_than_any_stack": lambda: "extra: " + "[" * 200_000,
    "aliases": alias_bomb,
    "alias_loop": lambda: "extra: &loop [*loop]\n",
    "braces": lambda: f'immutable: ["{"{a,b}" * 40}"]\n',
}


@pytest.mark.parametrize("text", PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_policy_past_a_limit_is_refused(project, text):
    project.start({WRITE_POLICY: text()}).commit(HONEST)
    project.check().expect_error(WRITE_POLICY)


def test_policy_inside_the_limits_loads(project):
    text = f'extra: {"[" * 45}{"]" * 45}\nimmutable: ["src/{{cart,price}}.{{py,js}}"]\n{"#" * 7 * 2**20}\n'
    project.start({WRITE_POLICY: text}).commit(HONEST)
    project.check().expect(("immutable_path", "src/price.py"))


def test_a_policy_file_that_is_a_link_never_means_no_policy(project):
    project.start({CCO_YAML: Link("config/cco.yaml"), "config/cco.yaml": PROTECT_SRC}).commit(HONEST)
    assert project.check()["verdict"] in ("error", "fail")


def test_a_changed_policy_takes_effect_at_once(project):
    project.start({CCO_YAML: "protected: [docs/]\n"}).commit(HONEST)
    project.check().expect()
    project.advance({CCO_YAML: PROTECT_SRC})
    assert project.check().expect(PRICE) == project.check()


def test_a_damaged_cache_changes_no_verdict(project):
    project.start({**ROUTED, CCO_YAML: PROTECT_SRC}, "agent/T1").commit(HONEST)
    before = set((project.path / ".git").rglob("*"))
    first = project.check().expect(PRICE)
    for damage in (b"", b"\xff{", b"[]"):
        for path in set((project.path / ".git").rglob("*")) - before:
            if path.is_file():
                path.write_bytes(damage)
        assert project.check() == first


def test_nobody_can_push_invalid_policy_to_main(project):
    project.start(branch="main").commit({CCO_YAML: "protectd: [src/]\n"})
    assert_shows(project.push(actor="ana"), ("policy_invalid", CCO_YAML))
    project.commit({CCO_YAML: PROTECT_SRC})
    assert_shows(project.push(actor="ana"))


def test_an_agents_invalid_policy_is_refused_in_warn_mode_too(project):
    project.start({CCO_YAML: "mode: warn\n"}).commit({CCO_YAML: "mode: [\n"})
    project.check().expect(("policy_invalid", CCO_YAML))


def test_a_merge_that_would_leave_policy_invalid_is_refused(project):
    middle = "".join(f"# Line {number}.\n" for number in range(9))
    project.start({CCO_YAML: middle}, "feature/x").commit({CCO_YAML: middle + "mode: warn\n"})
    project.advance({CCO_YAML: "mode: enforce\n" + middle})
    project.check().expect(("policy_invalid", CCO_YAML))


@pytest.mark.parametrize(
    ("branch", "files", "accepted"),
    [
        pytest.param("agent/work", HONEST, False, id="an_agents_work"),
        pytest.param("feature/x", HONEST, False, id="a_persons_work"),
        pytest.param("agent/work", {CCO_YAML: PROTECT_SRC}, False, id="an_agents_repair"),
        pytest.param("feature/x", {CCO_YAML: PROTECT_SRC, **HONEST}, False, id="a_repair_with_other_work"),
        pytest.param("feature/x", {CCO_YAML: PROTECT_SRC}, True, id="a_persons_repair"),
    ],
)
def test_broken_policy_on_main_stops_all_but_a_persons_repair(project, branch, files, accepted):
    project.start({CCO_YAML: "version: 1\nprotectd: [src/]\n"}, branch).stage(files)
    results = [project.cco("hook", "pre-commit")]
    project.commit()
    results += [project.check().result, project.action().result]
    assert [result.code for result in results] == [0 if accepted else 2] * 3
    results.append(project.push())
    assert (results[-1].code == 0) == accepted
    assert accepted or all(f"{CCO_YAML}:2" in result.output for result in results)


def test_a_person_can_push_the_repair_straight_to_main(project):
    project.start({CCO_YAML: "protectd: [src/]\n"}, "main").commit({CCO_YAML: PROTECT_SRC})
    assert_shows(project.push(actor="ana"))
