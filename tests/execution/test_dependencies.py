"""Which of the user's ignored files a private clone gets, and that it never writes to them."""

import os

import pytest
from support.repo import Link, Repo

from cco_action.errors import CcoError
from cco_action.execution.clone_dependencies import CloneDependencies
from cco_action.execution.dependencies import find_dependencies, outdated_builds
from cco_action.execution.work_trees import Redirection, WorkTrees

IGNORED = "node_modules\n.env\ndist/\n.venv/\n*.so\n*.egg-info\n_version.py\nlocal_settings.py\n"


@pytest.fixture
def repo(sandbox, monkeypatch):
    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)
    repo = Repo.create(sandbox, "work")
    repo.commit({".gitignore": IGNORED, "src/a.py": "", "src/__init__.py": "", "app/package.json": ""})
    return repo


def provided(repo, *carry):
    clone = repo.clone("clone")
    redirection = Redirection(WorkTrees(repo.path, []), clone.path, clone.path)
    dependencies = CloneDependencies(redirection, repo.sandbox.root / "storage", None)
    dependencies.provide(find_dependencies(repo.path, carry), [], has_setup=False)
    return dependencies, clone, redirection


def test_dependency_folders_are_found_at_any_depth(repo):
    files = ("node_modules/x/node_modules/y", "app/node_modules/z", "dist/out.js", ".env", ".venv/pyvenv.cfg")
    repo.write({**dict.fromkeys(files, ""), "env/pyvenv.cfg": "", "vendor/a.go": ""})
    found = find_dependencies(repo.path, ["./.env", "node_modules/x/", "dist/absent"])
    assert found == [".env", ".venv", "app/node_modules", "env", "node_modules"]


def test_what_an_editable_install_built_comes_along_but_no_secret_and_nothing_that_hides_source(repo):
    wanted = ["a.egg-info", "src/_fast.abi3.so", "src/_version.py"]
    repo.write(
        dict.fromkeys(["a.egg-info/PKG-INFO", *wanted[1:], "src/a.abi3.so", "src/local_settings.py"], "")
    )
    assert find_dependencies(repo.path, []) == wanted
    assert (outdated_builds(wanted, ["src/a.py"]), outdated_builds(wanted, ["fast.c"])) == ([], [wanted[1]])


def test_carry_takes_patterns(repo):
    repo.write(dict.fromkeys([".env", "app/.env", "dist/a.json", "dist/a.js"], ""))
    assert find_dependencies(repo.path, ["**/.env", "dist/*.json", "*.absent"]) == [
        ".env",
        "app/.env",
        "dist/a.json",
    ]


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ("src/a.py", "is tracked"),
        ("src/", "is tracked"),
        ("src/*.py", "not ignored"),
        ("../*.env", "has a .. segment"),
        ("../secret", "is outside the repository"),
        ("/etc/hostname", "is outside the repository"),
        ("~/.env", "is outside the repository"),
        ("dist/home/.gitconfig", "is outside the repository"),
        (".git/config", "is the repository itself"),
        ("notes.txt", "is not ignored"),
    ],
)
def test_an_entry_that_can_have_no_effect_is_named(repo, entry, problem):
    repo.write({"notes.txt": "", "dist/home": Link(str(repo.sandbox.home))})
    with pytest.raises(CcoError, match=problem):
        find_dependencies(repo.path, [entry])


def test_what_setup_installs_lasts_until_it_runs_again_and_the_agents_changes_do_not(repo):
    repo.write({"node_modules/x": "mine", ".env": Link("../shared.env"), "../shared.env": "mine"})
    dependencies, clone, _ = provided(repo, ".env")
    clone.write({"node_modules/y": "set up", ".venv/tool": "set up"})
    dependencies.keep_what_setup_made([".venv", "node_modules"])
    for name in ("node_modules/x", "node_modules/new", ".env"):
        (clone.path / name).write_text("spoilt")
    clone.write({".venv": None})
    dependencies.drop_changes()
    seen = [clone.read(name) for name in ("node_modules/x", ".env", "node_modules/y", ".venv/tool")]
    assert seen == ["mine", "mine", "set up", "set up"]
    dependencies.forget_what_setup_made()
    dependencies.drop_changes()
    assert (os.listdir(clone.path / "node_modules"), dependencies.paths) == (["x"], [".env", "node_modules"])
    assert (os.listdir(repo.path / "node_modules"), repo.read(".env")) == (["x"], "mine")


def test_only_what_changed_is_copied_again(repo):
    names = [f"node_modules/{name}/file" for name in ("kept", "removed", "linked")]
    repo.write({**dict.fromkeys(names, "mine"), "../elsewhere/file": "other"})
    dependencies, clone, _ = provided(repo)
    copied_at = (clone.path / names[0]).stat().st_ctime_ns
    elsewhere = repo.sandbox.root / "elsewhere"
    clone.write({"node_modules/removed": None, "node_modules/linked": Link(str(elsewhere))})
    dependencies.drop_changes()
    assert [clone.read(name) for name in names] == ["mine"] * 3
    assert (clone.path / names[0]).stat().st_ctime_ns == copied_at
    assert (elsewhere / "file").read_text() == "other"


def test_dropping_changes_follows_no_link_of_the_agents(repo):
    repo.write({"app/node_modules/x": "mine"})
    dependencies, clone, _ = provided(repo)
    clone.write({"app": Link(str(repo.path / "app"))})
    dependencies.drop_changes()
    assert repo.read("app/node_modules/x") == "mine"


def test_links_and_paths_into_the_users_tree_lead_to_the_clone(repo):
    library = repo.sandbox.folder("library")
    links = {"near": "../app", "far": f"{repo.path}/app", "around": "../../work/app", "out": "../../library"}
    repo.write({f"node_modules/{name}": Link(target) for name, target in links.items()})
    _, clone, redirection = provided(repo)
    targets = [(clone.path / "node_modules" / name).resolve() for name in links]
    assert targets == [clone.path / "app"] * 3 + [library]
    redirected = redirection.variables({"PYTHONPATH": f"{repo.path}/src:{repo.path}2"})
    assert redirected == {"PYTHONPATH": f"{clone.path}/src:{repo.path}2"}
