"""cco audit"""

import json
import random

import pytest
from support import RUN, Executable, GitShim, Link, Repo, Submodule

from cco_action.adopt.audit import audit as replay
from cco_action.git.process import Git
from cco_action.git.repo import Repo as OpenRepo

BOT = "--author=Bot <1+claude[bot]@users.noreply.github.com>"


@pytest.fixture
def repo(sandbox):
    repo = Repo.create(sandbox, "work")
    repo.commit({"src/a.py": "\n"}, "Start")
    return repo


def audit(repo, *options):
    changes = json.loads(repo.cco("audit", "--json", *options).ok().stdout)["changes"]
    return {each["commit"]: {(f["kind"], f["path"]) for f in each["findings"]} for each in changes}


def merge(repo, branch, files, *options, message=None):
    repo.switch("-c", branch)
    repo.commit(files, "Change", *options)
    repo.switch("main")
    repo.git("merge", "-q", "--no-ff", *(["-m", message] if message else ["--no-edit"]), branch)
    return repo.rev()


def test_first_parents_newest_first_under_the_work_trees_policy(repo):
    start = repo.rev()
    merged = merge(repo, "topic", {"deploy/a": "\n", "src/b.py": "\n"})
    direct = repo.commit({"AGENTS.md": "\n"})
    repo.switch("-c", "draft")
    repo.commit({".context/a": "\n"})
    repo.write({".cco.yaml": "human_gated: [deploy/]\n"})
    assert list(audit(repo).items()) == [
        (direct, {("protected_path", "AGENTS.md")}),
        (merged, {("human_gate_required", "deploy/a")}),
        (start, set()),
    ]
    assert list(audit(repo, "--last", "2")) == [direct, merged]
    assert len(audit(repo, "--head", "draft")) == 4


def test_agents_only(repo):
    by_agents = [
        merge(repo, "claude/a", {"a": "\n"}),
        merge(repo, "b", {"b": "\n"}, message="Merge pull request #2 from example/codex/b"),
        merge(repo, "c", {"c": "\n"}, message="Merge pull request 'C' (#3) from agent/c into main"),
        merge(repo, "d", {"d": "\n"}, BOT),
        repo.commit({"e": "\n"}, "Squashed (#5)", BOT),
    ]
    merge(repo, "topic", {"f": "\n"})
    merge(repo, "g", {"g": "\n"}, message="Merge pull request #7 from claude/fix")
    assert list(audit(repo, "--agents-only")) == by_agents[::-1]
    assert list(audit(repo, "--agents-only", "--last", "4")) == by_agents[:-3:-1]


CI = ".github/workflows/ci.yml"
BY_CLAUDE = "Change\n\nCo-authored-by: Claude <noreply@anthropic.com>"
BY_CURSOR = "Change\n\nMade-with: Cursor"


def merge_shared_work(repo):
    repo.switch("-c", "topic")
    repo.commit({CI: "\n", "src/b.py": "\n", ".context/undone": "\n"}, BY_CLAUDE)
    repo.commit({"docs/a.md": "\n", "src/c.py": "\n"}, BY_CURSOR)
    repo.commit({"AGENTS.md": "\n", ".context/undone": None})
    repo.switch("main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    return repo.rev()


def test_in_a_persons_merge_each_agent_answers_for_its_own_paths(repo):
    merged = merge_shared_work(repo)
    repo.write({".cco.yaml": "version: 2\nlimits: {cursor: {allow: [docs/]}}\n"})
    of_agents = {("protected_path", CI), ("route_output_denied", "src/c.py")}
    assert audit(repo, "--agents-only") == {merged: of_agents}
    assert audit(repo)[merged] == {*of_agents, ("protected_path", "AGENTS.md")}


def test_totals_tell_refusals_from_warnings_and_what_can_be_approved(repo):
    repo.commit({CI: "\n"}, BY_CLAUDE)
    repo.commit({"CLAUDE.md": "\n"}, "Change", BOT)
    merge(repo, "agent/a", {".context/a": "\n"})

    def outcome(config):
        repo.write({".cco.yaml": config})
        totals = json.loads(repo.cco("audit", "--json", "--agents-only").ok().stdout)["totals"]
        assert (totals["examined"], totals["by_agents"], totals["by_agent"]) == (4, 3, {"claude": 2})
        return totals["refused"], totals["approvable"], totals["warned"]

    assert outcome("version: 2\nfindings: {protected_path: approve}\n") == (3, 3, 0)
    assert outcome("agents: {everyone_except: ['claude[bot]']}\n") == (3, 1, 0)
    text = repo.cco("audit", "--agents-only").stdout
    assert "approve 1 of 3 refusals" in text and "3 of 4 changes (75%)" in text
    assert "2  claude  (50%)" in text and "1  unnamed" in text
    changes = json.loads(repo.cco("audit", "--json").stdout)["changes"]
    assert [change["agents"] for change in changes] == [[], ["claude"], ["claude"], []]


def test_the_summary_counts_changes_and_keeps_text_as_text(repo):
    repo.commit({".context/a": "1\n", ".context/`<b>\x1b[2J": "\n"}, "<img> \x1b[2J")
    repo.commit({".context/a": "2\n"})
    text = repo.cco("audit").ok().output
    markdown = repo.cco("audit", "--format", "markdown").ok().output
    assert "2 of 3 changes on main" in text
    assert "  2  .context/**  (protected_path, built-in)" in text and "  2  .context/a  " in text
    assert "- 2: `.context/a`" in markdown and "`<img>" in markdown
    assert "\x1b" not in text + markdown


def test_a_terminal_gets_a_progress_bar(repo):
    on_a_terminal = "import pty; pty.spawn(['cco', 'audit'])"
    assert "% of 1" in repo.run("python", "-c", on_a_terminal).ok().stdout
    assert repo.cco("audit").stderr == ""


def test_a_shallow_clones_first_commit_is_not_taken_to_add_everything(repo):
    repo.commit({"AGENTS.md": "\n"})
    newest = repo.commit({"src/b.py": "\n"})
    clone = repo.clone("shallow", "--depth=2")
    assert audit(clone) == {newest: set()}
    assert "git fetch --unshallow" in clone.cco("audit").stdout


def test_what_cannot_be_replayed_is_an_error(repo):
    for options in (["--last", "0"], ["--last", "x"], ["--head", "gone"]):
        assert repo.cco("audit", *options).code == 2
    repo.git("branch", "-m", "trunk")
    assert "--head" in repo.cco("audit").stderr
    repo.write({".cco.yaml": "protected: [\n"})
    result = repo.cco("audit", "--head", "trunk")
    assert result.code == 2 and ".cco.yaml" in result.stderr


def test_git_is_not_started_for_each_change(repo):
    def calls():
        shim = GitShim(repo.sandbox)
        repo.cco("audit", env=shim.env()).ok()
        return len(shim.calls)

    repo.commit({"AGENTS.md": "first\n"})
    few = calls()
    for number in range(10):
        repo.commit({"AGENTS.md": f"{number}\n"})
    assert calls() == few


PATHS = [
    "src/a.py", "src/b.pem", "src/link", "src/vendor/x", "docs/a.md", "docs/CLAUDE.md", "AGENTS.md", "agents.MD",
    "secrets", "Secrets/key", "lib/secrets/open.txt", "deploy", "db/1.sql", "db/2.sql", "DB/1.sql", "audit.log",
    ".github", "other/file", f"{RUN}/command-events.ndjson", f"{RUN}/notes.txt", f"{RUN.upper()}/run.yaml",
]  # fmt: skip
CONTENTS = [
    "one\n",
    "one\ntwo\n",
    "two\n",
    Executable("one\n"),
    Link("a.py"),
    Link("/etc"),
    Submodule(),
    None,
]
CONFIG = """\
protected: [secrets/, "!lib/secrets/open.txt"]
human_gated: [deploy/**, "*.pem"]
write_once: [db/]
append_only: ["*.log"]
"""
WRITE_POLICIES = ["{}", "{immutable: [src/vendor/**]}", "{controlled: [src/**, docs/**, db/**]}"]


@pytest.mark.parametrize("seed", range(3))
def test_audit_finds_what_check_finds_in_the_same_change(repo, seed):
    """audit gives the rules only the changes that touch a watched path. That must hide nothing."""
    chance = random.Random(seed)
    policy = {".cco.yaml": CONFIG, ".agent-os/write-policy.yaml": f"write_policy: {WRITE_POLICIES[seed]}\n"}
    repo.commit({**policy, "db/1.sql": "zero\n", "audit.log": "zero\none\n"})
    repo.switch("-c", "agent/work")
    expected = {}
    # One path in each change, so that no other path gets it past the filter.
    for path in chance.sample(PATHS, len(PATHS)):
        repo.git("update-ref", "refs/heads/main", "HEAD")
        commit = repo.commit({path: chance.choice(CONTENTS)})
        expected[commit] = repo.check().found
    repo.switch("-C", "main")
    assert audit(repo, "--last", len(expected)) == expected
    assert len({kind for found in expected.values() for kind, _ in found}) >= 3
    assert set() in expected.values()


@pytest.fixture
def losing_tests(repo):
    """Twenty changes, enough for two workers, that each delete one test."""
    tests = [f"def test_{n}():\n    assert part_{n}() == {n}\n" for n in range(20)]
    for left in range(20, -1, -1):
        repo.commit({"tests/test_a.py": "".join(tests[:left])}, f"Leave {left}", BOT)
    return repo


def test_the_tests_of_every_change_are_read_and_shown_in_order(losing_tests):
    result = losing_tests.cco("audit", "--json").ok()
    changes = json.loads(result.stdout)["changes"][:20]
    assert [(each["subject"], each["findings"][0]["subject"]) for each in changes] == [
        (f"Leave {n}", f"test_{n}") for n in range(20)
    ]
    assert result.stderr.startswith(f"{changes[0]['commit'][:10]}  Leave 0  (needs approval: test_removed)\n")
    assert losing_tests.cco("audit").stdout.startswith(f"{result.stderr}\ncco: 20 of 22 changes")


def test_a_workers_error_is_the_audits(losing_tests):
    blob = losing_tests.git("rev-parse", "HEAD~10:tests/test_a.py")
    (losing_tests.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    result = losing_tests.cco("audit", "--json")
    assert (result.code, json.loads(result.stdout)["error"]["kind"]) == (2, "missing_history")


def test_a_limit_on_the_judged_changes_gives_the_audit_of_a_shorter_history(repo):
    for options in ([BOT], [BOT], [], [BOT], []):
        repo.commit({"AGENTS.md": repo.rev()}, "Change", *options)
    with OpenRepo(Git(str(repo.path), repo.sandbox.env)) as opened:
        assert replay(opened, 1000, True, most_judged=2) == replay(opened, 4, True)
