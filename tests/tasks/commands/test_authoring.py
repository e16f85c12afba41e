"""create-task and create-spec, and that no edit spoils a person's YAML."""

import pytest
import yaml
from support.tasks import FILES, TASKS

from cco_action.tasks.commands.authoring import next_task_id

ONE = "- id: T001\n  title: Café ☕ 𝄞\n"
NEW = "- id: T002\n  title: New\n  type: feature\n  status: ready\n  complexity: medium\n  risk: normal\n"
FIRST = NEW.replace("T002", "T001")


def indented(text):
    return "".join(f"  {line}" for line in text.splitlines(keepends=True))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, f"tasks:\n{indented(FIRST)}"),
        ("tasks: []  # none yet\nowner: x\n", f"tasks:  # none yet\n{indented(FIRST)}owner: x\n"),
        ("tasks:\n  []\n", f"tasks:\n{indented(FIRST)}"),
        ("# Soon\ntasks:", f"# Soon\ntasks:\n{indented(FIRST)}"),
        (f"tasks:\n{ONE[:-1]}", f"tasks:\n{ONE}{NEW}"),
        (f"# Bare\n{ONE}", f"# Bare\n{ONE}{NEW}"),
        (f"---\ntasks:\n{ONE}\n# Who\nowner: x\n", f"---\ntasks:\n{ONE}{NEW}\n# Who\nowner: x\n"),
        (f"tasks:\n{ONE}...\n", f"tasks:\n{ONE}{NEW}...\n"),
    ],
)
def test_create_task_only_adds_lines(fresh, before, after):
    fresh.write({TASKS: before})
    fresh.ask("create-task --title New --type feature").ok()
    assert fresh.read(TASKS) == after


@pytest.mark.parametrize(
    ("encoding", "mark", "newline"),
    [
        ("utf-8", "", "\r\n"),
        ("utf-8", "\ufeff", "\n"),
        ("utf-16-le", "\ufeff", "\r\n"),
        ("utf-16-be", "\ufeff", "\n"),
    ],
)
def test_edits_keep_the_encoding_and_line_ends(ready, encoding, mark, newline):
    def encoded(text):
        return f"{mark}# 𝄞 ☕\n{text}".replace("\n", newline).encode(encoding)

    text = FILES[TASKS].replace("ready  #", "'ready'  #")
    ready.write({TASKS: encoded(text)})
    ready.complete().ok()
    ready.ask("create-task --title New --type feature").ok()
    expected = text.replace("'ready'", "'completed'") + indented(NEW.replace("T002", "T004"))
    assert (ready.path / TASKS).read_bytes() == encoded(expected)


@pytest.mark.parametrize(
    ("existing", "expected"),
    [
        ([], "T001"),
        (["T009", "t2", "BUG-77"], "T010"),
        (["KOS-T001", "T005"], "KOS-T006"),
        (["T999"], "T1000"),
    ],
)
def test_a_new_id_follows_the_highest(existing, expected):
    assert next_task_id(existing) == expected


def test_text_stays_text(fresh):
    texts = ["a: b # c", 'say "é"\n- id: T9', "null", "*.md", "\x1b[0m\x85\u2028x", "007"]
    fresh.ask("create-task --type feature --title", texts[1], "--acceptance", *texts).ok()
    task = yaml.safe_load(fresh.read(TASKS))["tasks"][-1]
    assert (task["id"], task["title"], task["acceptance"]) == ("T004", texts[1], texts)


def test_a_layout_that_cannot_be_edited_is_refused_with_its_line(ready):
    ready.edit(TASKS, "ready  #", "&open ready  #")
    ready.edit(TASKS, "in_progress", "*open")
    before = ready.files
    assert f"{TASKS}:3" in ready.complete().refused("policy_invalid", code=2).output
    assert ready.files == before
    ready.write({TASKS: "tasks: [{id: T1}]\n"})
    assert (
        f"{TASKS}:1" in ready.ask("create-task --title a --type b").refused("policy_invalid", code=2).output
    )
    assert ready.read(TASKS) == "tasks: [{id: T1}]\n"


@pytest.mark.parametrize("index", [None, "# Ours\nactive_spec:  # none\nspecs: []\n", "active_spec: null\n"])
def test_create_spec(fresh, index):
    fresh.write({".agent-os/specs.yaml": index})
    before = fresh.files
    fresh.ask("create-spec --title Prices --dry-run").ok()
    fresh.ask("create-task --title Prices --type feature --dry-run").ok()
    assert fresh.files == before
    active = fresh.ask("create-spec --title 'Prices: é' --acceptance Cents --non-goal Tax").ok()
    draft = fresh.ask("create-spec --title Later --no-activate").ok()
    specs = yaml.safe_load(fresh.read(".agent-os/specs.yaml"))
    assert specs["active_spec"] == active["spec_id"] != draft["spec_id"]
    assert [(spec["title"], spec["status"]) for spec in specs["specs"]] == [
        ("Prices: é", "active"),
        ("Later", "draft"),
    ]
    assert "- Tax" in fresh.read(f"{active['path']}/non-goals.md")
