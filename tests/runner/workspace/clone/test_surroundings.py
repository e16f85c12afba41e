"""The dependencies of an isolated run that has no sandbox."""

import os
import sys
import venv

import pytest
from support.repo import Link, Repo

from cco_action.errors import CcoError
from cco_action.policy.runner_settings import RunnerSettings
from cco_action.runner.workspace.clone.surroundings import Surroundings, find_needs


@pytest.fixture
def repo(sandbox, monkeypatch):
    for name in ("VIRTUAL_ENV", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)
    repo = Repo.create(sandbox, "work")
    repo.commit({".gitignore": "node_modules\n.env\ndist/\n.venv/\n", "src/a.py": "", "app/package.json": ""})
    return repo


def needs_of(repo, *verify, **settings):
    return find_needs(repo.path.resolve(), RunnerSettings({}, {}, [], sandbox="off", **settings), verify)


def surround(repo, *verify, **settings):
    clone = repo.clone("clone")
    needs = needs_of(repo, *verify, **settings)
    return Surroundings(needs, clone.path.resolve(), repo.sandbox.root / "storage"), clone


def test_dependency_folders_are_found_at_any_depth(repo):
    files = ("node_modules/x/node_modules/y", "app/node_modules/z", "dist/out.js", ".env", ".venv/pyvenv.cfg")
    repo.write(
        {**dict.fromkeys(files, ""), "env/pyvenv.cfg": "", "env/.gitignore": "*\n", "vendor/new.go": ""}
    )
    needs = needs_of(repo, carry=["./.env", "node_modules/x/", "dist/absent"])
    assert (needs.paths, needs.left_out) == ([".env", "app/node_modules", "node_modules"], [".venv", "env"])


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"carry": ["src/a.py"]}, "is tracked"),
        ({"carry": ["src/"]}, "is tracked"),
        ({"carry": ["../secret"]}, "is outside the repository"),
        ({"carry": ["/etc/hostname"]}, "is outside the repository"),
        ({"carry": ["~/.env"]}, "is outside the repository"),
        ({"carry": ["dist/home/.gitconfig"]}, "is outside the repository"),
        ({"carry": [".git/config"]}, "is the repository itself"),
        ({"carry": ["notes.txt"]}, "is not ignored"),
        ({"writable": ["build"]}, "not an absolute path"),
        ({"writable": ["~/../work/.git"]}, "never writes"),
    ],
)
def test_a_bad_setting_is_named(repo, settings, problem):
    repo.write({"notes.txt": "", "dist/home": Link(str(repo.sandbox.home))})
    with pytest.raises(CcoError, match=problem):
        needs_of(repo, **settings)


def test_what_setup_installs_lasts_and_the_agents_changes_do_not(repo):
    repo.write({"node_modules/x": "mine", ".env": Link("../shared.env"), "../shared.env": "mine"})
    surroundings, clone = surround(repo, carry=[".env"])
    with surroundings.installing():
        clone.write({"node_modules/y": "set up", ".venv/tool": "set up"})
    for name in ("node_modules/x", "node_modules/new", ".env"):
        (clone.path / name).write_text("spoilt")
    clone.write({".venv": None})
    surroundings.drop_changes()
    seen = [clone.read(name) for name in ("node_modules/x", ".env", "node_modules/y", ".venv/tool")]
    assert seen == ["mine", "mine", "set up", "set up"]
    assert not (clone.path / "node_modules/new").exists()
    assert (os.listdir(repo.path / "node_modules"), repo.read(".env")) == (["x"], "mine")


def test_only_what_changed_is_copied_again(repo):
    names = [f"node_modules/{name}/file" for name in ("kept", "removed", "linked")]
    repo.write({**dict.fromkeys(names, "mine"), "../elsewhere/file": "other"})
    surroundings, clone = surround(repo)
    copied_at = (clone.path / names[0]).stat().st_ctime_ns
    elsewhere = repo.sandbox.root / "elsewhere"
    clone.write({"node_modules/removed": None, "node_modules/linked": Link(str(elsewhere))})
    surroundings.drop_changes()
    assert [clone.read(name) for name in names] == ["mine"] * 3
    assert (clone.path / names[0]).stat().st_ctime_ns == copied_at
    assert (elsewhere / "file").read_text() == "other"


def test_dropping_changes_follows_no_link_of_the_agents(repo):
    repo.write({"app/node_modules/x": "mine"})
    surroundings, clone = surround(repo)
    clone.write({"app": Link(str(repo.path / "app"))})
    surroundings.drop_changes()
    assert repo.read("app/node_modules/x") == "mine"


def test_links_and_paths_into_the_users_tree_lead_to_the_clone(repo):
    library = repo.sandbox.folder("library")
    links = {"near": "../app", "far": f"{repo.path}/app", "around": "../../work/app", "out": "../../library"}
    repo.write({f"node_modules/{name}": Link(target) for name, target in links.items()})
    surroundings, clone = surround(repo)
    targets = [(clone.path / "node_modules" / name).resolve() for name in links]
    assert targets == [clone.path / "app"] * 3 + [library]
    launch = surroundings.launch(
        ["pytest", f"{repo.path}/src"], {"PYTHONPATH": f"{repo.path}/src:{repo.path}2"}
    )
    assert launch == (["pytest", f"{clone.path}/src"], {"PYTHONPATH": f"{clone.path}/src:{repo.path}2"})


@pytest.mark.parametrize(
    ("command", "is_refused"),
    [(".venv/bin/pytest", True), ("checker", True), ("make test", True), ("grep -q x src/a.py", False)],
)
def test_a_run_that_needs_the_projects_environment_is_sent_to_setup(repo, monkeypatch, command, is_refused):
    repo.write({".venv/pyvenv.cfg": "", "Makefile": "test:\n\t.venv/bin/pytest\n"})
    checker = repo.sandbox.script(repo.path / ".venv/bin/checker", "true")
    monkeypatch.setenv("PATH", str(checker.parent), prepend=os.pathsep)
    assert needs_of(repo, command, setup=["uv sync"]).left_out == [".venv"]
    if is_refused:
        with pytest.raises(CcoError, match=r"runner\.setup"):
            needs_of(repo, command)
    else:
        assert needs_of(repo, command).left_out == [".venv"]


@pytest.fixture
def outside_site(repo, monkeypatch):
    """The site-packages of an active environment outside the project."""
    folder = repo.sandbox.root / "outside"
    venv.create(folder, symlinks=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(folder))
    monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
    return folder / f"lib/python3.{sys.version_info.minor}/site-packages"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.pth", "{}/src\n"),
        ("a.egg-link", "{}\n."),
        ("__editable___a_finder.py", "MAPPING = {{'a': '{}/src/a'}}"),
    ],
)
def test_an_editable_install_outside_is_refused_if_it_is_of_this_tree(repo, outside_site, name, text):
    (outside_site / name).write_text(text.format(f"{repo.path}2"))
    needs_of(repo, "python -m pytest")
    (outside_site / name).write_text(text.format(repo.path))
    needs_of(repo, "npm test")
    with pytest.raises(CcoError, match=r"would test your own files.*runner\.setup"):
        needs_of(repo, "python -m pytest")


def test_setup_gets_an_environment_of_its_own_in_place_of_the_active_one(repo, outside_site):
    (outside_site / "a.pth").write_text(f"{repo.path}/src\n")
    surroundings, clone = surround(repo, f"{os.environ['VIRTUAL_ENV']}/bin/python x.py", setup=["uv sync"])
    variables = surroundings.launch(["uv", "sync"], os.environ).variables
    assert variables["VIRTUAL_ENV"] == str(clone.path / ".venv")
    assert variables["PATH"].startswith(f"{clone.path}/.venv/bin:")
    with pytest.raises(CcoError, match="would test your own files"), surroundings.installing():
        pass  # verify names the outside Python by its path, which no setup mends
