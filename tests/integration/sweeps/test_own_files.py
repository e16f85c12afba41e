"""Verify imports the run's files, however the project is installed, or else the run does not start."""

import json
import sys
import venv

import pytest
from support import Link
from support.guarded import Run

FILES = {".gitignore": ".venv/\nnode_modules/\n__pycache__/\n", "src/pkg/__init__.py": "X = 1\n"}
BREAK, EDIT = (f"echo '{text}' > src/pkg/__init__.py" for text in ("(", "X = 2"))
FINDER = "import sys\nMAPPING = {{'pkg': '{}/src'}}\nsys.path.extend(MAPPING.values())\n"


def environment(folder):
    """Returns its site-packages. Its script `check` imports the project and a dependency."""
    venv.create(folder, symlinks=True)
    site = folder / f"lib/python3.{sys.version_info.minor}/site-packages"
    (site / "dependency.py").touch()
    (folder / "bin/check").write_text(f"#!{folder}/bin/python -I\nimport dependency, pkg\n")
    (folder / "bin/check").chmod(0o755)
    return site


def activate(project, folder):
    project.sandbox.env |= {"VIRTUAL_ENV": str(folder), "PATH": f"{folder}/bin:{project.sandbox.env['PATH']}"}


def run(project, script, *options, **where):
    goal = ["--goal", "Edit", "--allow", "src/", "--no-sandbox", "--json"]
    return Run(project.cco("run", *goal, *options, "--", "sh", "-ec", script, **where))


def assert_verify_sees_the_work(project, *options, **where):
    rejected = run(project, BREAK, *options, **where).rolled_back("verify_failed")
    assert rejected.routing["attempts"][0]["verify"][0]["failed_at_start"] is False


@pytest.mark.parametrize("place", ["clone/.venv", "outside"])
@pytest.mark.parametrize("by_a_finder", [False, True])
def test_an_editable_install_just_works(project, place, by_a_finder):
    folder = project.start(FILES).sandbox.root / place
    site = environment(folder)
    (site / "pkg.pth").write_text("import __editable___pkg\n" if by_a_finder else f"{project.path}/src\n")
    (site / "__editable___pkg.py").write_text(FINDER.format(project.path) if by_a_finder else "")
    activate(project, folder)
    assert_verify_sees_the_work(
        project, "--verify", f"env A=1 {folder}/bin/check" if by_a_finder else "env check"
    )


def test_an_environment_of_another_work_tree(project):
    environment(project.start(FILES).path / ".venv").joinpath("pkg.pth").write_text(f"{project.path}/src\n")
    activate(project, project.path / ".venv")
    side = project.sandbox.root / "side"
    project.git("worktree", "add", "-qb", "side", side)
    assert_verify_sees_the_work(project, "--verify", "check", cwd=side)
    assert (
        "pkg.pth"
        in run(project, EDIT, "--in-place", "--verify", "check", cwd=side).blocked("setup_needed").message
    )


def test_an_installed_copy_blocks_the_run_until_setup_replaces_it(project):
    site = environment(project.start(FILES).path / ".venv")
    origin = json.dumps({"url": project.path.as_uri(), "dir_info": {}})
    info = {"METADATA": "Name: pkg\nVersion: 1\n", "direct_url.json": origin}
    project.write(
        {
            site / "pkg/__init__.py": "",
            **{site / "pkg-1.dist-info" / name: text for name, text in info.items()},
        }
    )
    verify = ("--verify", ".venv/bin/check")
    for options in ([], ["--in-place"], ["--setup", "true"]):
        assert "pip install -e" in run(project, EDIT, *verify, *options).blocked("setup_needed").message
    install = f"sh -c 'cp -R src/pkg {site}/*-info {site.relative_to(project.path)}'"
    assert_verify_sees_the_work(project, *verify, "--setup", install)
    assert (site / "pkg/__init__.py").read_text() == ""


WHEEL = json.dumps({"url": "file:///wheels/my_pkg-1-py3-none-any.whl", "archive_info": {}})


@pytest.mark.parametrize(
    ("name", "origin", "module", "is_a_copy"),
    [
        ("my_pkg", WHEEL, "pkg/__init__.py", True),
        ("my_pkg", None, "pkg/__init__.py", True),
        ("my_pkg", WHEEL, "unrelated.py", False),
        ("vendored", WHEEL, "pkg/__init__.py", False),
    ],
)
def test_a_copy_from_a_wheel_is_known_by_its_name_and_files(project, name, origin, module, is_a_copy):
    site = environment(
        project.start({**FILES, "pyproject.toml": '[project]\nname = "My-Pkg"\n'}).path / ".venv"
    )
    info = {"METADATA": f"Name: {name}\n", "RECORD": f"{module},,\n", "direct_url.json": origin}
    project.write({site / f"{name}-1.dist-info" / file: text for file, text in info.items() if text})
    for options in ([], ["--in-place"]):
        outcome = run(project, EDIT, "--verify", "sh -c :", *options)
        if is_a_copy:
            assert f"{name}-1.dist-info" in outcome.blocked("setup_needed").message
        else:
            outcome.kept()


def test_a_workspace_package_of_the_work_tree_above(project):
    project.start(FILES).write({"node_modules/@shop/pkg": Link("../../src/pkg")})
    nested = project.path / ".venv/side"
    project.git("worktree", "add", "-qb", "side", nested)
    verify = ("--verify", "sh -c 'grep -q X node_modules/@shop/pkg/__init__.py'")
    assert_verify_sees_the_work(project, *verify, cwd=nested)
    project.write({nested / "node_modules/.cache/x": ""})
    assert (
        "@shop/pkg" in run(project, EDIT, "--in-place", *verify, cwd=nested).blocked("setup_needed").message
    )
    project.write({nested / "node_modules/@shop/pkg": Link("../../src/pkg")})
    run(project, EDIT, "--in-place", *verify, cwd=nested).kept()


def test_a_package_that_was_copied_into_node_modules(project):
    project.start({**FILES, "package.json": '{"dependencies": {"pkg": "file:src/pkg"}}'})
    project.write({"node_modules/pkg/__init__.py": ""})
    run(project, EDIT, "--verify", "sh -c :").blocked("setup_needed")
    project.write({"node_modules/pkg": Link("../src/pkg")})
    run(project, EDIT, "--verify", "sh -c :").kept()
