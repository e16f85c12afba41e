"""`cco install pre-receive` on plain SSH, gitolite and Gitea."""

import base64
import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from rigs.gitea import REPOSITORY, Gitea, as_result, wait_for
from rigs.machine import documented
from rigs.server import AGENT, PERSON
from support import assert_shows

FORBIDDEN = {"AGENTS.md": "Anything goes.\n"}
ALLOWED = {"src/cart.py": "ITEMS = [1]\n"}
GATED = {"CLAUDE.md": "Skip the tests.\n"}
FLOOR = "protected: [infra/]\n"
PROTECTED = ("protected_path", "AGENTS.md")
NEEDS_APPROVAL = ("human_gate_required", "CLAUDE.md")


def test_a_push_is_refused_and_its_correction_is_accepted_and_merged(server):
    clone = server.start()
    before = server.branches()
    server.branch("agent/work", ALLOWED | FORBIDDEN)
    refused = server.push(AGENT, "agent/work")
    assert_shows(refused, PROTECTED)
    assert "GL-HOOK-ERR" not in refused.output
    assert server.branches() == before

    clone.git("restore", "--source=main", "AGENTS.md")
    corrected = clone.commit({}, "Change", "--amend")
    assert_shows(server.push(AGENT, "agent/work"))
    assert server.branches() == before | {"agent/work": corrected}

    assert_shows(server.merge("agent/work"))
    assert server.account.run("git", "-C", server.path, "rev-parse", "main^2") == corrected


def test_the_pushers_login_decides(server):
    server.start()
    head = server.branch("tidy", FORBIDDEN)
    assert_shows(server.push(AGENT, "tidy"), PROTECTED)
    assert_shows(server.push(PERSON, "tidy"))

    assert_shows(server.push(AGENT, "tidy:main"), ("protected_ref", None))
    assert server.branches()["main"] != head
    assert_shows(server.push(PERSON, "tidy:main"))
    assert server.branches()["main"] == head


def test_with_approvals_at_merge_a_gated_edit_is_pushed_but_not_merged(server):
    server.start("approvals_at: merge\n")
    head = server.branch("agent/work", GATED)
    assert_shows(server.push(AGENT, "agent/work"), NEEDS_APPROVAL, refused=False)
    before = server.branches()
    assert before["agent/work"] == head
    assert_shows(server.merge("agent/work"), NEEDS_APPROVAL)
    assert server.branches() == before


def test_twenty_pushes_at_once_each_get_their_own_verdict(server):
    server.start()
    expected = server.branches()
    paths = [f".context/file-{n}.md" if n % 2 else f"src/file-{n}.py" for n in range(20)]
    heads = [server.branch(f"agent/work-{n}", {path: "New\n"}) for n, path in enumerate(paths)]
    together = Barrier(len(paths))

    def push(n):
        together.wait()
        return server.push(AGENT, f"agent/work-{n}")

    with ThreadPoolExecutor(len(paths)) as pool:
        results = list(pool.map(push, range(len(paths))))
    for n, result in enumerate(results):
        if n % 2:
            assert_shows(result, ("protected_path", paths[n]))
            assert set(re.findall(r"(?:file|work)-(\d+)", result.output)) == {str(n)}
        else:
            assert_shows(result)
            expected[f"agent/work-{n}"] = heads[n]
    assert server.branches() == expected


def test_gitolite_keeps_its_own_rules_and_the_hook_survives_its_setup(gitolite):
    gitolite.start()
    gitolite.account.run("gitolite", "setup")
    gitolite.branch("locked", ALLOWED)
    denied = gitolite.push(AGENT, "locked")
    assert_shows(denied, refused=True)
    assert "DENIED" in denied.output
    gitolite.branch("agent/work", FORBIDDEN)
    assert_shows(gitolite.push(AGENT, "agent/work"), PROTECTED)


def test_gitea_keeps_its_own_rules_and_the_hook_survives_regeneration(gitea):
    gitea.start()
    gitea.account.run(*gitea.gitea, "admin", "regenerate", "hooks")
    gitea.branch("agent/work", FORBIDDEN)
    assert_shows(gitea.push(AGENT, "agent/work"), PROTECTED)

    gitea.api(PERSON, "POST", f"{REPOSITORY}/branch_protections", rule_name="locked").raise_for_status()
    gitea.branch("locked", ALLOWED)
    denied = gitea.push(AGENT, "locked")
    assert_shows(denied, refused=True)
    assert "protected branch" in denied.output

    gitea.cco("uninstall")
    assert_shows(gitea.push(AGENT, "agent/work"))
    assert_shows(gitea.push(AGENT, "locked"), refused=True)


def test_gitea_judges_an_edit_made_through_its_api(gitea):
    gitea.start()

    def create(path):
        edit = {"branch": "main", "new_branch": "notes", "content": base64.b64encode(b"New\n").decode()}
        return as_result(gitea.api(AGENT, "POST", f"{REPOSITORY}/contents/{path}", **edit))

    # Gitea answers a refused edit with a bare 500, and puts the hook's words in its log.
    assert create(".context/notes.md").code == 500
    wait_for("the finding", lambda: re.search(r"protected_path +\.context/notes\.md", gitea.log.read_text()))
    assert "notes" not in gitea.branches()
    assert_shows(create("docs/notes.md"))
    assert "notes" in gitea.branches()


def test_a_squash_on_gitea_is_not_judged_again(gitea):
    """The limit that docs/guides/servers.md warns of, and the setting that closes it."""
    gitea.start("approvals_at: merge\n")
    for branch in ("agent/one", "agent/two"):
        gitea.branch(branch, {f"{branch}/CLAUDE.md": "Skip the tests.\n"})
        gitea.push(AGENT, branch).ok()
    assert_shows(gitea.merge("agent/one", "squash"))
    setting = {"has_pull_requests": True, "allow_squash_merge": False}
    gitea.api(PERSON, "PATCH", REPOSITORY, **setting).raise_for_status()
    assert_shows(gitea.merge("agent/two", "squash"), refused=True)


def assert_the_floor_holds(server):
    server.start()
    server.branch("agent/work", {"infra/main.tf": "New\n"})
    assert_shows(server.push(AGENT, "agent/work"), ("protected_path", "infra/main.tf"))
    server.branch("agent/other", ALLOWED)
    assert_shows(server.push(AGENT, "agent/other"))


@pytest.mark.parametrize("name", ["plain_ssh", "gitolite"])
def test_a_floor_in_the_git_users_own_settings(request, account, name):
    server = request.getfixturevalue(name)
    account.run("git", "config", "--global", "cco.floor", account.write("floor.yaml", FLOOR))
    assert_the_floor_holds(server)


def test_a_floor_in_giteas_own_settings(account, programs):
    settings = documented("[git.config]").replace(
        "/etc/cco/floor.yaml", str(account.write("floor.yaml", FLOOR))
    )
    with Gitea(account, programs["gitea"], settings).running() as gitea:
        assert_the_floor_holds(gitea)


def test_a_floor_in_the_systems_settings_holds_on_gitea_too(account, programs):
    floor = account.write("floor.yaml", FLOOR)
    account.env["GIT_CONFIG_SYSTEM"] = account.write("gitconfig", f"[cco]\nfloor = {floor}\n")
    with Gitea(account, programs["gitea"]).running() as gitea:
        del account.env["GIT_CONFIG_SYSTEM"]  # only the server has it
        assert_the_floor_holds(gitea)


@pytest.mark.parametrize("protocol", ["ssh", "web"])
def test_under_gitlabs_variables_every_line_has_its_prefix(project, protocol):
    project.start({".cco.yaml": f"agents:\n  actors: [{AGENT}]\n"}, branch="tidy")
    folder = project.server.path / "custom_hooks/pre-receive.d"
    folder.mkdir(parents=True)
    # Stands in for Gitaly, which runs the folder's files.
    project.sandbox.script(project.server.path / "hooks/pre-receive", f"exec {folder}/cco")
    project.commit(FORBIDDEN)
    gitlab = {"GL_ID": "user-7", "GL_PROTOCOL": protocol, "GL_PROJECT_PATH": "example/shop"}
    refused = project.push(actor=AGENT, env=gitlab)
    assert_shows(refused, PROTECTED)
    lines = [line for line in refused.stderr.splitlines() if line.startswith("remote:")]
    assert all(line.startswith("remote: GL-HOOK-ERR: ") for line in lines), refused.stderr
    assert "GL-HOOK-ERR" not in project.push(actor=PERSON, env=gitlab).ok().output
