"""Reading policy as people write it, and refusing the rest with its file and line."""

import pytest

from cco_action.errors import InvalidFile
from cco_action.policy.model import Policy
from cco_action.policy.reader import read_document

CCO_YAML = ".cco.yaml"
TASKS = ".agent-os/tasks.yaml"
ROUTER = ".agent-os/workflows/router.yaml"
WRITE_POLICY = ".agent-os/write-policy.yaml"
PROTECT_SRC = "protected:\n  - src/\n"

READABLE = {
    "utf8_bom": PROTECT_SRC.encode("utf-8-sig"),
    "crlf": PROTECT_SRC.replace("\n", "\r\n"),
    "lone_cr": PROTECT_SRC.replace("\n", "\r"),
    "utf16_le": ("\ufeff" + PROTECT_SRC).encode("utf-16-le"),
    "utf16_be": ("\ufeff" + PROTECT_SRC).encode("utf-16-be"),
    "utf32": PROTECT_SRC.encode("utf-32"),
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


def policy_of(file, text):
    data = text if isinstance(text, bytes) else text.encode()
    return Policy({file: read_document(file, data)})


@pytest.mark.parametrize("text", READABLE.values(), ids=READABLE)
def test_policy_loads_as_meant(text):
    policy = policy_of(CCO_YAML, text)
    assert policy.protected.match("src/price.py") and not policy.protected.match("docs/guide.md")
    assert policy.judges_commits == ("Net" not in str(text))
    assert not policy.warn_only and not policy.require_completion


@pytest.mark.parametrize("file", [CCO_YAML, TASKS, WRITE_POLICY])
@pytest.mark.parametrize("text", ["", "# Nothing yet.\n"])
def test_empty_files_leave_the_built_in_rules(file, text):
    policy = policy_of(file, text)
    assert policy.protected.match("AGENTS.md") and not policy.protected.match("src/price.py")
    assert not policy.tasks and not policy.controlled


def test_words_that_yaml_would_turn_into_other_types_stay_words():
    names = ["off", "no", "007", "1.10", "2026-01-01"]
    protected = policy_of(CCO_YAML, f"protected: [{', '.join(names)}]\n").protected
    assert [path for path in (*names, "7", "1.1", "False") if protected.match(path)] == names


def test_agent_os_files_as_existing_projects_write_them():
    files = {
        TASKS: "tasks:\n  - id: 007\n    type: no\n    status: Ready\n    owner: ana\n    inputs: []\n",
        ROUTER: "version: 3\nworkflows:\n  no:\n    notes:\n      - <task-id>\n    allowed_outputs: src/\n",
        WRITE_POLICY: "immutable:\n  - src/vendor/**\nrequire_receipt_for:\n  - src/**\nlater: {a: 1}\n",
        ".agent-os/effect-policy.yaml": "effect_policy:\n  strictness: off\n  downgrade_reason:\n",
        ".agent-os/read-policy.yaml": "read_policy:\n  cold_storage: [archive/]\n",
        ".agent-os/phase-policy.yaml": "skip_policy:\n  require_skip_reason: true\n",
        ".agent-os/specs.yaml": "active_spec: null\nspecs: []\n",
    }
    policy = Policy({file: read_document(file, text.encode()) for file, text in files.items()})
    assert policy.tasks.named_in("agent/007-prices") == ["007"]
    task = policy.tasks.get("007")
    assert (task.id, task.status, policy.route(task.type).allowed_outputs.texts) == ("007", "ready", ["src/"])
    assert policy.immutable.match("src/vendor/x.py").source == f"{WRITE_POLICY}:2"
    assert policy.active_spec is None


INVALID = {
    "duplicate_key": (CCO_YAML, "protected: [a]\nmode: warn\nprotected: [b]\n", 3, "protected"),
    "misspelt_key": (CCO_YAML, "version: 1\nprotectd: [a]\n", 2, "did you mean"),
    "misspelt_empty_key": (CCO_YAML, "version: 1\nprotectd:\n", 2, "did you mean"),
    "misspelt_required_key": (CCO_YAML, "runner:\n executors:\n  a:\n   comand: x\n", 4, "'command'?"),
    "the_first_of_two_errors": (CCO_YAML, "history: all\nmode: lenient\n", 1, "history"),
    "task_with_no_id": (TASKS, "tasks:\n  -\n  - id: T1\n  - title: Two\n", 4, "needs an id"),
    "task_ids_in_two_cases": (TASKS, "- id: T1\n- id: t1\n", 2, "duplicate of line 1"),
    "misspelt_inner_key": (CCO_YAML, "agents:\n  actors: []\n  branchs: [a/]\n", 3, "branches"),
    "unquoted_star": (CCO_YAML, "protected:\n  - a\n  - *.pem\n", 3, "quot"),
    "unquoted_bang": (CCO_YAML, "protected:\n  - a/\n  - !a/b\n", 3, "quot"),
    "backslash": (CCO_YAML, "protected:\n  - a\n  - src\\gen\n", 3, "backslash"),
    "parent_folder": (CCO_YAML, "human_gated:\n  - ../a\n", 2, ".."),
    "mapping_for_a_list": (CCO_YAML, "version: 1\nprotected: {a: b}\n", 2, "list"),
    "unknown_word": (CCO_YAML, "version: 1\nmode: lenient\n", 2, "enforce"),
    "later_version": (CCO_YAML, "version: 3\n", 1, "version"),
    "not_a_mapping": (CCO_YAML, "- a\n", 1, ""),
    "tab": (CCO_YAML, "agents:\n\tactors: [a]\n", 2, ""),
    "not_text": (CCO_YAML, b"version: 1\nprotected: [caf\xe9]\n", 2, "UTF-8"),
    "python_tag": (CCO_YAML, "version: 1\nprotected: !!python/name:os.getcwd\n", 2, ""),
    "task_key_twice": (TASKS, "tasks:\n  - id: T1\n    id: T2\n", 3, "id"),
    "route_pattern": (ROUTER, "workflows:\n  a:\n    allowed_outputs:\n      - ../x\n", 4, ".."),
    "write_policy_star": (WRITE_POLICY, "write_policy:\n  immutable:\n    - *.md\n", 3, "quot"),
}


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
    "no_break_space_in_a_key": (WRITE_POLICY, "a: b\nimmutable\xa0: [src/]", 2, "U+00A0"),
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


@pytest.mark.parametrize(("file", "text", "line", "hint"), (INVALID | SLIPS).values(), ids=INVALID | SLIPS)
def test_invalid_policy_is_refused_with_its_file_and_line(file, text, line, hint):
    with pytest.raises(InvalidFile) as refusal:
        policy_of(file, text)
    assert str(refusal.value).startswith(f"{file}:{line}: ")
    assert hint in str(refusal.value) and refusal.value.fix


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
