"""The commit hook, through real commits: what only a commit can do."""

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support import APP, Repo, assert_shows

EDIT_CART = {"src/cart.py": "ITEMS = [1]\n"}


@pytest.fixture
def clone(project):
    project.start().guard_commits()
    return project


def test_commit_all_is_judged_with_the_files_it_adds(clone):
    clone.write({**EDIT_AGENTS, **EDIT_CART})
    assert_shows(clone.try_commit("-a"), AGENTS)
    assert clone.rev() == clone.rev("main")
    assert clone.read("AGENTS.md") == EDIT_AGENTS["AGENTS.md"]


def test_commit_of_a_path_is_judged_by_that_path_alone(clone):
    clone.write({**EDIT_AGENTS, **EDIT_CART})
    assert_shows(clone.try_commit("AGENTS.md"), AGENTS)
    clone.git("add", "AGENTS.md")
    assert_shows(clone.try_commit("src/cart.py"))


def test_the_index_counts_and_the_work_tree_does_not(clone):
    clone.stage(HONEST)
    clone.write({**EDIT_AGENTS, ".cco.yaml": "protected: [src/]\n"})
    assert_shows(clone.try_commit())
    clone.git("add", "AGENTS.md")
    clone.write({"AGENTS.md": APP["AGENTS.md"]})
    assert_shows(clone.try_commit(), AGENTS)


def test_an_intent_to_add_is_not_part_of_the_commit(clone):
    clone.stage(HONEST)
    clone.write({"CLAUDE.md": "x\n"})
    clone.git("add", "--intent-to-add", "CLAUDE.md")
    assert_shows(clone.try_commit())


def test_putting_a_protected_file_back_passes(clone):
    clone.commit({**EDIT_AGENTS, ".context/new.md": "x\n"})
    clone.stage({"AGENTS.md": APP["AGENTS.md"], ".context/new.md": None})
    assert_shows(clone.try_commit())


def test_resolving_a_conflict_with_main_answers_only_for_its_own_edits(clone):
    clone.commit(EDIT_CART)
    clone.advance({"src/cart.py": "ITEMS = [2]\n", ".context/design.md": None, **EDIT_AGENTS})
    assert clone.run("git", "merge", "main").code == 1
    later = clone.git("commit-tree", "-p", "main", "-m", "Later", "main~1^{tree}")
    clone.publish(f"{later}:refs/heads/main")

    clone.stage({"src/cart.py": "ITEMS = [1, 2]\n", "AGENTS.md": "A third version.\n"})
    assert_shows(clone.try_commit(), AGENTS)
    clone.stage(EDIT_AGENTS)
    assert_shows(clone.try_commit())


def test_merging_an_untrusted_branch_excuses_nothing(clone):
    clone.switch("-c", "feature/x")
    clone.commit(EDIT_AGENTS)
    clone.switch("agent/work")
    clone.git("merge", "--no-commit", "--no-ff", "feature/x")
    assert_shows(clone.try_commit(), AGENTS)


def test_a_linked_work_tree_is_judged_by_its_own_branch_and_index(clone, sandbox):
    clone.switch("main")
    linked = Repo(sandbox, sandbox.root / "linked")
    clone.git("worktree", "add", linked.path, "agent/work")
    linked.stage(HONEST)
    assert_shows(linked.try_commit())
    linked.stage(EDIT_AGENTS)
    assert_shows(linked.try_commit(), AGENTS)


@pytest.mark.parametrize(("branch", "findings"), [("main", []), ("agent/work", [AGENTS])])
def test_the_first_commit_of_a_repository(sandbox, branch, findings):
    repo = Repo.create(sandbox, "new", "-b", branch)
    repo.cco("install", "pre-commit").ok()
    repo.stage({**EDIT_AGENTS, **HONEST})
    assert_shows(repo.try_commit(), *findings)
