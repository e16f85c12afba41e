"""An install is kept if the run may change the manifest. An edit of a dependency by hand is not."""

import pytest
from support.damage import PACKAGES
from support.disk import Guarded

SETUP = f"""{PACKAGES} echo p > node_modules/.package-lock.json
    echo '{{}}' > package.json; git add package.json; git commit -qm Manifest
"""
ADD = "mkdir node_modules/q; touch node_modules/q/CLAUDE.md; echo p q > node_modules/.package-lock.json\n"
UPGRADE = """echo '{"name": "a"}' > package.json; rm -r node_modules/p; ln -s q node_modules/p\n"""


@pytest.mark.parametrize(
    ("allowed", "agent", "changed"),
    [("package.json", ADD + UPGRADE, ["package.json"]), ("'*.json'", ADD, [])],
    ids=["with a new manifest", "from the old one"],
)
def test_an_install_is_kept(sandbox, allowed, agent, changed):
    repo = Guarded(sandbox, SETUP)
    repo.contract.write_text(f"goal: Install.\nallowed_files: [{allowed}]\n")
    outcome = repo.attempt(agent)
    assert (outcome["state"], outcome["changed_files"]) == ("ready", changed), outcome
    assert [warning["path"] for warning in outcome["warnings"]] == ["node_modules/"]


def test_an_install_that_is_not_allowed_is_undone(sandbox):
    repo = Guarded(sandbox, SETUP)
    repo.assert_rolled_back(repo.attempt(ADD))


def test_an_edit_by_hand_is_no_install(sandbox):
    repo = Guarded(sandbox, SETUP)
    repo.contract.write_text("goal: Install.\nallowed_files: [package.json]\n")
    outcome = repo.attempt("echo patched > node_modules/p/a")
    assert outcome["scope_violations"] == [{"kind": "outside_allowed", "path": "node_modules/p/a"}]
