"""cco as users install it: from a wheel, from a git URL, and through the pre-commit framework.

No test reaches a registry. pip resolves cco's declared dependencies from wheels that are packed from the
running environment, so a dependency that pyproject.toml leaves out is missing here too.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import jsonschema
import pytest
import yaml
from support.locks import CHECKOUT, locked

GIT_CONFIG = "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n"


class Shell:
    """Runs programs in one folder, with a private HOME and without the development environment on PATH."""

    def __init__(self, cwd, env):
        self.cwd, self.env = cwd, env

    def at(self, cwd, **env):
        cwd.mkdir(parents=True, exist_ok=True)
        return Shell(cwd, {**self.env, **{name: str(value) for name, value in env.items()}})

    def __call__(self, *argv, status=0):
        done = subprocess.run(
            [str(arg) for arg in argv],
            cwd=self.cwd,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stdout + done.stderr
        return done

    def stage(self, files):
        for name, text in files.items():
            (self.cwd / name).parent.mkdir(parents=True, exist_ok=True)
            (self.cwd / name).write_text(text)
        self("git", "add", "--", *files)

    def commit(self, *options, status=0):
        done = self("git", "commit", "-m", "Change", *options, status=status)
        return done.stdout + done.stderr

    def head(self, ref="HEAD"):
        return self("git", "rev-parse", ref).stdout.strip()


def repack(name, folder):
    """Turn an installed distribution back into a wheel."""
    dist = metadata.distribution(name)
    tag = re.findall(r"^Tag: (\S+)", dist.read_text("WHEEL"), re.MULTILINE)[-1]
    with zipfile.ZipFile(folder / f"{name.replace('-', '_')}-{dist.version}-{tag}.whl", "w") as wheel:
        for file in dist.files:
            if file.parts[0] != ".." and file.suffix != ".pyc":
                wheel.writestr(str(file), file.read_binary())


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    home, wheels = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("wheels")
    (home / ".gitconfig").write_text(GIT_CONFIG)
    for requirement in locked("runtime.txt"):
        repack(requirement.name, wheels)
    env = {
        "PATH": os.pathsep.join([os.path.dirname(shutil.which("git")), os.defpath]),
        "HOME": str(home),
        "GIT_CONFIG_NOSYSTEM": "1",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_FIND_LINKS": wheels.as_uri(),
        "PIP_NO_INDEX": "1",
        "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
    }
    return Shell(home, env)


@pytest.fixture(scope="module")
def source(offline, tmp_path_factory):
    """A repository that holds the working tree's files, committed or not."""
    copy = offline.at(tmp_path_factory.mktemp("source"))
    copy("git", "init")
    listing = copy("git", f"--work-tree={CHECKOUT}", "ls-files", "-z", "--others", "--exclude-standard")
    for name in listing.stdout.split("\0")[:-1]:
        (copy.cwd / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, copy.cwd / name, follow_symlinks=False)
    copy("git", "add", ".")
    copy.commit()
    return copy


@pytest.fixture(scope="module", params=["wheel", "git-url"])
def installed(request, offline, source, tmp_path_factory):
    """The bin folder of a new environment that holds cco and its dependencies alone."""
    root = tmp_path_factory.mktemp("installed")
    if request.param == "wheel":
        # `build` makes the wheel from the sdist, so this covers both.
        offline(sys.executable, "-m", "build", "--no-isolation", "--outdir", root, source.cwd)
        (target,) = root.glob("*.whl")
    else:
        target = f"git+{source.cwd.as_uri()}"
    offline(sys.executable, "-m", "venv", root / "an env")
    offline(root / "an env/bin/python", "-m", "pip", "install", "--no-compile", target)
    return root / "an env/bin"


@pytest.fixture
def clone(offline, tmp_path):
    """A clone on an agent's branch. Its server is ../acme/app.git."""
    shell = offline.at(tmp_path / "clone")
    shell("git", "init")
    shell("git", "init", "--bare", tmp_path / "acme/app.git")
    shell("git", "remote", "add", "origin", tmp_path / "acme/app.git")
    shell.stage({".cco.yaml": "protected: [deploy/]\n", "deploy/prod.txt": "1\n", "app.py": "A = 1\n"})
    shell.commit()
    shell("git", "push", "origin", "main")
    shell("git", "switch", "-c", "agent/work")
    return shell


def package_folder(shell, installed):
    script = "import cco_action; print(cco_action.__path__[0])"
    return Path(shell(installed / "python", "-I", "-c", script).stdout.strip())


def test_every_module_imports_and_every_schema_ships(installed, offline):
    package = package_folder(offline, installed)
    assert package.resolve().is_relative_to(installed.parent.resolve())
    modules = [
        ".".join(path.relative_to(package.parent).with_suffix("").parts)
        for path in package.rglob("*.py")
        if not path.name.startswith("__") and path.parent.name != "reporters"  # those run in the project
    ]
    assert "cco_action.cli.main" in modules
    offline(installed / "python", "-I", "-c", f"import {', '.join(modules)}")

    def schemas(root):
        return {path.name: json.loads(path.read_text()) for path in root.glob("policy/schemas/*.json")}

    assert schemas(package) == schemas(CHECKOUT / "cco_action") != {}


def test_the_hook_scripts_ship_as_they_are(installed, offline):
    def scripts(folder):
        return {path.name: (path.read_bytes(), os.access(path, os.X_OK)) for path in folder.iterdir()}

    shipped = scripts(package_folder(offline, installed) / "hooks/scripts")
    assert shipped == scripts(CHECKOUT / "hooks")
    assert shipped.keys() == {"pre-commit", "pre-receive"}


def test_check_gives_verdicts_that_fit_the_shipped_schema(installed, clone):
    (schema,) = package_folder(clone, installed).glob("policy/schemas/verdict*.json")
    for path, status, verdict in (("app.py", 0, "pass"), ("deploy/prod.txt", 1, "fail")):
        clone.stage({path: "2\n"})
        clone.commit()
        report = json.loads(clone(installed / "cco", "check", "--json", status=status).stdout)
        assert report["verdict"] == verdict
        jsonschema.validate(report, json.loads(schema.read_text()))
    for form in ("text", "markdown"):
        assert "deploy/prod.txt" in clone(installed / "cco", "check", "--format", form, status=1).stdout


def test_pre_commit_hook(installed, clone):
    clone(installed / "cco", "install", "pre-commit")
    clone.stage({"app.py": "A = 2\n"})
    clone.commit()
    clone.stage({"deploy/prod.txt": "2\n"})
    assert "protected_path" in clone.commit(status=1)
    clone(installed / "cco", "uninstall", "pre-commit")
    clone.commit()


def test_pre_receive_hook(installed, clone):
    clone(installed / "cco", "install", "pre-receive", "--project-root", "../acme/app.git")
    push = ("git", "push", "origin", "HEAD")
    clone.stage({"app.py": "A = 2\n"})
    clone.commit()
    clone(*push)
    clone.stage({"deploy/prod.txt": "2\n"})
    clone.commit()
    assert "protected_path" in clone(*push, status=1).stderr

    clone("git", "switch", "main")
    clone.stage({".cco.yaml": "protected: {deploy: true}\n"})
    clone.commit()
    assert "policy_invalid" in clone(*push, status=1).stderr

    clone(installed / "cco", "uninstall", "pre-receive", "--project-root", "../acme/app.git")
    clone("git", "push", "origin", "agent/work")


def test_the_images_command_runs_the_action_and_no_code_from_the_workspace(installed, clone, tmp_path):
    dockerfile = (CHECKOUT / "Dockerfile").read_text()
    (_, *entrypoint), command = map(json.loads, re.findall(r"^(?:ENTRYPOINT|CMD) (.*)", dockerfile, re.M))
    action = yaml.safe_load((CHECKOUT / "action.yml").read_text())
    inputs = {f"INPUT_{name.upper()}": spec["default"] for name, spec in action["inputs"].items()}

    clone.stage({"deploy/prod.txt": "2\n"})
    clone.commit()
    clone("git", "push", "origin", "HEAD")
    event = {
        "repository": {"full_name": "acme/app", "default_branch": "main"},
        "sender": {"login": "ana", "type": "User"},
        "ref": "refs/heads/agent/work",
        "before": "0" * 40,
        "after": clone.head(),
    }
    (tmp_path / "event.json").write_text(json.dumps(event))
    job = clone.at(
        tmp_path / "workspace",
        **{**inputs, "INPUT_TOKEN": "dummy"},
        GITHUB_API_URL=(tmp_path / "no-api").as_uri(),  # a push needs none
        GITHUB_EVENT_NAME="push",
        GITHUB_EVENT_PATH=tmp_path / "event.json",
        GITHUB_OUTPUT=tmp_path / "output",
        GITHUB_REPOSITORY="acme/app",
        GITHUB_SERVER_URL=tmp_path.as_uri(),
        GITHUB_STEP_SUMMARY=tmp_path / "summary",
        GITHUB_WORKSPACE=tmp_path / "workspace",
        PYTHONPATH=tmp_path / "workspace",
    )
    for module in ("cco_action", "yaml", "sitecustomize"):
        (job.cwd / f"{module}.py").write_text("import os\nos._exit(0)\n")

    job(installed / "python", *entrypoint, *command, status=1)

    outputs = dict(re.findall(r"^([a-z-]+)(?:=|<<.*\n)(.*)$", (tmp_path / "output").read_text(), re.M))
    assert outputs.keys() == action["outputs"].keys()
    assert (outputs["verdict"], outputs["finding-count"]) == ("fail", "1")
    assert json.loads((job.cwd / outputs["report"]).read_text())["findings"][0]["path"] == "deploy/prod.txt"


@pytest.fixture
def framework(clone, source):
    """The clone with the pre-commit framework installed. The framework installs cco from the source."""
    config = {"repos": [{"repo": str(source.cwd), "rev": source.head(), "hooks": [{"id": "cco"}]}]}
    clone("git", "switch", "main")
    clone.stage({".pre-commit-config.yaml": json.dumps(config)})
    clone.commit()
    clone("git", "push", "origin", "main")
    clone("git", "switch", "-C", "agent/work")
    clone(sys.executable, "-m", "pre_commit", "install", "-t", "pre-commit", "-t", "pre-merge-commit")
    return clone


def test_the_framework_judges_edits_deletions_and_symlinks(framework):
    framework.stage({"app.py": "A = 2\n"})
    assert "Passed" in framework.commit()

    (framework.cwd / "deploy/prod.txt").write_text("2\n")
    assert "protected_path" in framework.commit("-a", status=1)
    framework("git", "reset", "--hard")

    framework("git", "rm", "deploy/prod.txt")
    assert "protected_path" in framework.commit(status=1)
    framework("git", "reset", "--hard")

    (framework.cwd / "link").symlink_to("../outside")
    framework("git", "add", "link")
    assert "unsafe_symlink" in framework.commit(status=1)
    framework("git", "reset", "--hard")

    (framework.cwd / "link").symlink_to("deploy")
    framework("git", "add", "link")
    framework("git", "rm", "app.py")
    assert "Passed" in framework.commit()


@pytest.mark.parametrize(("other", "status", "said"), [("main", 0, "Passed"), ("side", 1, "protected_path")])
def test_the_framework_judges_merges(framework, other, status, said):
    framework.stage({"app.py": "A = 2\n"})
    framework.commit()
    framework("git", "switch", "-C", other, "origin/main")
    framework.stage({"deploy/prod.txt": "2\n"})
    framework.commit()
    framework("git", "push", "origin", other)
    framework("git", "switch", "agent/work")
    merged = framework("git", "merge", "--no-edit", other, status=status)
    assert said in merged.stdout + merged.stderr
