"""A fix's command, run as it is printed, clears the finding and keeps the honest work."""

import re
import shutil

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST, WRITE_POLICY, policy
from support import APP, GUIDE, ROUTED, RUN, Executable, Link, assert_shows
from support.approvals import EDIT_GATED, Key

WORK = {"src/pay/card.py": "CARD = 1\n"}
AWKWARD = ".context/it's a `$(touch oops)` *\n[é].md"

# name: (kind, files on main, the offending change)
CASES = {
    "edit": ("protected_path", {}, EDIT_AGENTS),
    "addition": ("protected_path", {}, {".context/new.md": "x\n"}),
    "deletion": ("protected_path", {}, {"AGENTS.md": None}),
    "mode": ("protected_path", {}, {"AGENTS.md": Executable(APP["AGENTS.md"])}),
    "awkward_name": ("protected_path", {}, {AWKWARD: "x\n"}),
    "name_that_is_not_utf8": ("protected_path", {}, {".context/latin-\udce9": "x\n"}),
    "name_like_a_glob": ("outside_allowed", ROUTED, {"src/*": "x\n"}),
    "name_like_an_option": ("route_output_denied", ROUTED, {"--force": "x\n"}),
    "tampered": ("evidence_tampered", {f"{RUN}/eval.md": "Status: failed\n"}, {f"{RUN}/eval.md": "x\n"}),
    "immutable": ("immutable_path", policy("append_only: [README.md]\n"), {"README.md": "x\n"}),
    "forbidden": ("forbidden_path", ROUTED, {"src/pay/keys.py": "x\n"}),
    "forged": ("evidence_forged", {}, {f"{RUN}/eval.md": "Status: passed\n"}),
    "link": ("unsafe_symlink", {}, {"src/out": Link("../../outside")}),
    "gated": ("human_gate_required", {}, {"CLAUDE.md": "x\n"}),
    "unclassified": ("unclassified_path", WRITE_POLICY, {"tools/x.sh": "x\n"}),
}
every_case = pytest.mark.parametrize(("kind", "main", "change"), CASES.values(), ids=CASES)


def run_fix(project, finding):
    assert finding["fix"].count("`") == 2, finding["fix"]
    project.run("sh", "-c", finding["fix"].split("`")[1]).ok()


def assert_committed(project, files):
    for name, text in files.items():
        assert project.git("show", f"HEAD:{name}") + "\n" == text


@every_case
def test_the_fix_at_commit(project, kind, main, change):
    project.start(main, "agent/T6").stage({**WORK, **change})
    finding = project.check("--staged").finding
    assert finding["kind"] == kind
    run_fix(project, finding)
    assert_shows(project.cco("hook", "pre-commit"))
    project.git("commit", "-m", "Take cards")
    assert project.git("diff", "--name-only", "main", "HEAD").splitlines() == list(WORK)


@every_case
def test_the_fix_after_commit(project, kind, main, change):
    later = {"src/pay/cash.py": "CASH = 1\n"}
    project.start(main, "agent/T6").commit({**WORK, **change})
    project.commit(later)
    finding = project.check().finding
    assert finding["kind"] == kind
    run_fix(project, finding)
    project.check().expect()
    assert_committed(project, {**WORK, **later})
    assert not (project.path / "oops").exists()


def fix_and_push(project, *findings):
    run_fix(project, project.check().expect(*findings)["findings"][0])
    assert_shows(project.push())


def test_the_fix_when_only_an_earlier_commit_is_at_fault(project):
    project.start().commit({**EDIT_AGENTS, **HONEST})
    project.commit({"AGENTS.md": APP["AGENTS.md"]})
    fix_and_push(project, AGENTS)
    assert_committed(project, HONEST)


def test_the_fix_when_nothing_else_was_changed(project):
    project.start().commit(EDIT_AGENTS)
    fix_and_push(project, AGENTS)


def test_the_fix_after_merging_main_keeps_mains_work(project):
    theirs = {".context/design.md": "Orders can change.\n"}
    project.start().commit({**EDIT_AGENTS, **HONEST})
    project.advance(theirs)
    project.git("merge", "main")
    project.advance({"README.md": "Later still.\n"})
    fix_and_push(project, AGENTS)
    assert_committed(project, {**HONEST, **theirs})


def test_the_fix_when_main_moved_the_file(project):
    project.start().commit({"docs/guide.md": GUIDE + "One more.\n", **HONEST})
    project.advance({"docs/guide.md": None, ".context/guide.md": GUIDE})
    moved = ("protected_path", ".context/guide.md")
    assert "rebase" in project.check().expect(moved).finding["fix"].lower()
    project.git("rebase", "origin/main")
    fix_and_push(project, moved)
    assert_committed(project, HONEST)


def test_the_fix_keeps_the_task_that_a_trailer_named(project):
    project.start(ROUTED).commit({**EDIT_AGENTS, **HONEST}, "Add prices\n\nTask-Id: T1")
    project.commit({"src/tax.py": "TAX = 1\n"})
    fix_and_push(project, AGENTS)


def test_the_fix_saves_uncommitted_work_in_the_stash(project):
    draft = {"src/cart.py": "ITEMS = ['draft']\n", "notes.txt": "Not added yet.\n"}
    project.start().commit({**EDIT_AGENTS, **HONEST})
    project.write(draft)
    fix_and_push(project, AGENTS)
    project.git("stash", "pop")
    assert {name: project.read(name) for name in draft} == draft


def test_the_fix_at_commit_saves_the_refused_edit_in_the_stash(project):
    project.start().stage(EDIT_AGENTS)
    run_fix(project, project.check("--staged").finding)
    project.git("stash", "pop")
    assert project.read("AGENTS.md") == EDIT_AGENTS["AGENTS.md"]


def test_several_findings_are_fixed_one_after_the_other(project):
    project.start().commit({**EDIT_AGENTS, **HONEST})
    project.commit({"CLAUDE.md": "x\n"})
    for finding in project.check().expect(AGENTS, ("human_gate_required", "CLAUDE.md"))["findings"]:
        run_fix(project, finding)
    project.check().expect()
    assert_committed(project, HONEST)


def test_the_actions_fix_works_in_the_clone(project):
    project.start().commit({**EDIT_AGENTS, **HONEST})
    run_fix(project, project.action().verdict.finding)
    project.action().verdict.expect()
    assert_committed(project, HONEST)


def printed_command(output):
    (command,) = re.findall(r"^(?:remote:)? +(\(cco_stop.*?) *$", output, re.M)
    return command


def repository_state(project, folder=None):
    """The long status also names any operation in progress."""
    script = "git for-each-ref && git status && git diff HEAD && git ls-files --stage && git stash list"
    return project.run("sh", "-c", script, cwd=folder or project.path).ok().stdout


def assert_does_nothing(project, command, why, folder=None):
    before = repository_state(project, folder)
    result = project.run("sh", "-c", command, cwd=folder or project.path)
    assert (result.code, repository_state(project, folder)) == (1, before)
    assert re.fullmatch(f"cco: nothing done: .*{why}.*", result.stderr.splitlines()[-1])


CART = "src/cart.py"
RESOLVE = f"echo resolved > {CART} && git add {CART}"
IN_PROGRESS, OTHER_BRANCH, MOVED = "in progress", "switch to the refused branch", "not the commit"
# name: (a script that starts on the refused branch, why the fix then does nothing). `rival` conflicts with it.
ELSEWHERE = {
    "merge": (f"git merge rival; {RESOLVE}", IN_PROGRESS),
    "cherry_pick": (f"git cherry-pick rival; {RESOLVE}", IN_PROGRESS),
    "between_two_picks": ("git cherry-pick rival main; git reset --hard", IN_PROGRESS),
    "revert": ("git revert --no-commit HEAD", IN_PROGRESS),
    "rebase": ("git -c sequence.editor='echo break >>' rebase -i main", IN_PROGRESS),
    "am": (f"git format-patch -1 --stdout rival | git am; {RESOLVE}", IN_PROGRESS),
    "bisect": ("git bisect start", IN_PROGRESS),
    "conflicts_alone": ("git merge --squash rival; true", "resolve the conflicts"),
    "another_branch": ("git switch rival", OTHER_BRANCH),
    "a_copy": ("git switch -c copy", OTHER_BRANCH),
    "deleted": ("git switch main && git branch -D agent/work", MOVED),
    "moved_on": ("git commit --allow-empty -m More", MOVED),
    "begun_again": ("git reset --hard main && git commit --allow-empty -m Mine", MOVED),
    "landed": (
        "git switch main && git merge agent/work && git branch -d agent/work"
        " && git update-ref refs/remotes/origin/main HEAD",
        "have landed",
    ),
}


def start_with_a_rival(project):
    project.start(branch="rival").commit({CART: "ITEMS = ['theirs']\n"})
    project.switch("-c", "agent/work", "main")


def test_a_fix_does_nothing_where_it_was_not_meant_and_says_why(project):
    start_with_a_rival(project)
    project.commit({**EDIT_AGENTS, "CLAUDE.md": "x\n", CART: "ITEMS = ['ours']\n"})
    # Of all commands, that for one of several findings accepts the most.
    command = project.check()["findings"][0]["fix"].split("`")[1]
    for name, (script, why) in ELSEWHERE.items():
        copy = shutil.copytree(project.path, project.sandbox.root / name)
        project.run("sh", "-c", script, cwd=copy).ok()
        (copy / "README.md").write_text("A draft.\n")
        assert_does_nothing(project, command, why, copy)


@pytest.mark.parametrize("main", [{}, policy("history: net\n")], ids=["commits", "net"])
def test_a_fix_in_a_linked_work_tree_waits_for_its_merge_and_undoes_itself_if_git_fails(project, main):
    project.start(main).commit({**EDIT_AGENTS, **HONEST})
    command = printed_command(project.cco("check").stdout)
    project.advance({"README.md": "Moved on.\n"})
    project.switch("main")
    linked = project.sandbox.root / "linked"
    project.git("worktree", "add", linked, "agent/work")
    assert_does_nothing(project, command, OTHER_BRANCH)
    project.git("-C", linked, "merge", "--no-commit", "main")
    assert_does_nothing(project, command, IN_PROGRESS, linked / "src")
    project.git("-C", linked, "merge", "--abort")
    hook = project.sandbox.script(project.path / ".git/hooks/prepare-commit-msg", "exit 1")
    assert_does_nothing(project, command, "git failed", linked)
    hook.unlink()
    project.run("bash", "-c", command, cwd=linked / "src").ok()
    assert project.git("diff", "--name-only", "main...agent/work").splitlines() == list(HONEST)


def test_a_fix_on_top_follows_another_but_not_a_new_edit_of_its_path(project):
    project.start(policy("history: net\n")).commit({**EDIT_AGENTS, "CLAUDE.md": "x\n"})
    first, second = project.check()["findings"]
    run_fix(project, first)
    run_fix(project, second)
    project.check().expect()
    project.commit({first["path"]: "By a person, later.\n"})
    assert_does_nothing(project, first["fix"].split("`")[1], MOVED)


def test_a_fix_at_commit_keeps_to_the_merge_that_was_judged(project):
    start_with_a_rival(project)
    project.commit(HONEST)
    project.stage(EDIT_AGENTS)
    before_the_merge = printed_command(project.cco("check", "--staged").stdout)
    project.git("reset", "--hard")
    project.run("sh", "-c", f"git merge --no-commit rival; {RESOLVE}").ok()
    project.stage(EDIT_AGENTS)
    in_the_merge = printed_command(project.cco("check", "--staged").stdout)
    assert_does_nothing(project, before_the_merge, IN_PROGRESS)
    project.run("sh", "-c", in_the_merge).ok()
    project.check("--staged").expect()
    project.git("reset", "--hard")
    project.stage(EDIT_AGENTS)
    assert_does_nothing(project, in_the_merge, "merge that was judged is over")


@pytest.mark.parametrize("operation", ["cherry-pick", "rebase"])
def test_a_fix_at_commit_lets_the_operation_that_it_was_printed_in_go_on(project, operation):
    start_with_a_rival(project)
    project.commit({CART: "ITEMS = ['ours']\n"})
    project.run("sh", "-c", f"git {operation} rival; {RESOLVE}").ok()
    project.stage(EDIT_AGENTS)
    run_fix(project, project.check("--staged", "--agent").finding)
    project.git("-c", "core.editor=true", operation, "--continue")
    assert_committed(project, {CART: "resolved\n", "AGENTS.md": APP["AGENTS.md"]})


def test_a_fix_at_commit_leaves_an_edit_on_another_branch(project):
    project.start().stage(EDIT_AGENTS)
    command = printed_command(project.cco("check", "--staged").stdout)
    project.switch("main")
    assert project.run("sh", "-c", command).code == 1
    assert project.read("AGENTS.md") == EDIT_AGENTS["AGENTS.md"]


@pytest.mark.parametrize("staged", [[], ["--staged"]])
def test_a_fix_works_from_a_subfolder(project, staged):
    project.start().stage({**EDIT_AGENTS, ".context/new.md": "x\n", "src/AGENTS.txt": "x\n"})
    if not staged:
        project.commit()
    command = printed_command(project.cco("check", *staged).stdout)
    project.run("sh", "-c", command, cwd=project.path / "src").ok()
    project.check(*staged).expect()


@pytest.mark.parametrize("has_a_namesake", [False, True])
def test_a_fix_works_on_a_branch_that_is_pushed_under_another_name(project, has_a_namesake):
    project.start(branch="local").commit({**EDIT_AGENTS, **HONEST})
    if has_a_namesake:
        project.git("branch", "agent/work", "main")
    project.run("sh", "-c", printed_command(project.push("HEAD:agent/work").output)).ok()
    assert_shows(project.push("HEAD:agent/work"))


@pytest.mark.parametrize("main", [{}, policy("history: net\n")], ids=["commits", "net"])
def test_a_fix_keeps_the_commits_of_a_persons_branch_below_and_names_it(project, main):
    theirs = project.start(main, "mia/rules").commit(EDIT_AGENTS)
    project.switch("-c", "agent/on-top")
    project.commit({"CLAUDE.md": "x\n", **HONEST})
    project.run("sh", "-c", printed_command(project.cco("check").stdout)).ok()
    assert theirs in project.git("rev-list", "HEAD")
    fix = project.check().expect(AGENTS).finding["fix"]
    assert "mia/rules" in fix
    assert "`" not in fix


def test_a_refusal_names_its_base(project):
    project.start().commit(EDIT_AGENTS)
    assert f"against origin/main at {project.rev('main')[:10]}" in project.cco("check").stdout
    assert "against main at" in project.push().output


@pytest.mark.parametrize("ignored", ["", "AGENTS.md\n"])
def test_the_fix_saves_an_untracked_file_that_it_would_overwrite(project, ignored):
    project.start().commit({"AGENTS.md": None, ".gitignore": ignored})
    project.write({"AGENTS.md": "Only here.\n"})
    run_fix(project, project.check().finding)
    assert project.read("AGENTS.md") == APP["AGENTS.md"]
    assert project.git("show", "stash^3:AGENTS.md") == "Only here."


def test_the_fix_keeps_edits_inside_a_submodule(project):
    project.start(policy("protected: [lib]\n"), "main")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", project.server.path, "lib")
    project.commit()
    project.publish("main")
    project.switch("-c", "agent/work")
    project.git("-C", "lib", "commit", "--allow-empty", "-m", "Newer")
    project.commit()
    project.git("config", "submodule.recurse", "true")
    project.write({"lib/README.md": "Draft.\n"})
    run_fix(project, project.check().finding)
    project.check().expect()
    assert project.read("lib/README.md") == "Draft.\n"


@pytest.mark.parametrize(
    ("path", "on_disk"),
    [
        ("AGENTS.md", "Later.\n"),
        ("AGENTS.md", APP["AGENTS.md"]),
        (".context/new.md", None),
    ],
)
def test_the_fix_at_commit_saves_a_version_that_is_only_staged(project, path, on_disk):
    project.start().stage({path: "Staged.\n"})
    project.write({path: on_disk})
    run_fix(project, project.check("--staged").finding)
    assert project.git("status", "--porcelain") == ""
    oldest = project.git("stash", "list", "--format=%H").split()[-1]
    assert project.git("show", f"{oldest}^2:{path}") == "Staged."


def test_the_fix_that_approve_prints_works_and_keeps_an_earlier_approval(project, sandbox):
    key = Key(sandbox)
    project.start(key.policy()).commit(EDIT_GATED)
    key.approve(project).ok()
    project.commit({**HONEST, **EDIT_AGENTS})
    [printed] = re.findall(r"\(cco_stop\(\).*\)", key.approve(project).stdout)
    project.run("sh", "-c", printed).ok()
    assert project.check().expect()["approved_by"] == "ana@example.org"


def test_a_refusal_says_how_to_name_a_signer_for_an_area(project, sandbox):
    key = Key(sandbox)
    project.start(key.policy("areas: {CLAUDE.md: {approvers: [zed]}}\n")).commit(EDIT_GATED)
    for result in (project.push(), key.approve(project)):
        assert "adds an owner's key to approvers.ssh" in result.output
    project.advance(key.policy("areas: {CLAUDE.md: {approvers: [ana@example.org]}}\n"))
    assert "Nobody can sign" not in project.push().output
