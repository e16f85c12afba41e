"""What the sandbox of an isolated run promises, with the real bubblewrap, as root and as another user."""

import json
import os
import random
import shlex
import socket
from pathlib import Path

import psutil
import pytest
from rigs.machine import AS_NOBODY, give, tool
from support.repo import Link, Repo

EDIT = "echo 2 > src/a.txt"
DEPENDENCIES = ("node_modules/x/index.js", "packages/app/node_modules/y/index.js", ".env")
HOME_FILES = (
    ".bashrc", ".cache/tool/script", ".claude/settings.json", ".claude.json", ".codex/config.toml",
    ".config/opencode/opencode.json", ".npm/_npx/script",
)  # fmt: skip


class Project:
    """A monorepo with dependencies, and a HOME with an agent's settings, all below the temporary folder."""

    def __init__(self, sandbox, cco, as_root=True, overlays=True):
        self.sandbox = sandbox
        self.cco = cco
        self.as_root = as_root
        self.repo = Repo.create(sandbox, "work")
        self.repo.commit(
            {
                ".gitignore": "node_modules/\n.env\n__pycache__/\ngenerated/\n",
                "src/a.txt": "1\n",
                "packages/app/package.json": "{}\n",
            }
        )
        self.repo.write(dict.fromkeys(DEPENDENCIES, "mine\n"))
        Repo(sandbox, sandbox.home).write(dict.fromkeys(HOME_FILES, "mine\n"))
        self.configure()
        self._install_bubblewrap(overlays)

    def _install_bubblewrap(self, overlays):
        folder = self.sandbox.folder("bubblewrap")
        installed = tool("bubblewrap").resolve()
        self.sandbox.run("cp", "-r", installed / "bin", installed / "lib", folder).ok()
        path = str(folder / "bin")
        if not overlays:  # what a version before 0.11 says
            refuse = 'case "$*" in *--overlay-src*) echo "bwrap: Unknown option" >&2; exit 1;; esac'
            path = str(self.sandbox.script("old/bwrap", f'{refuse}\nexec {folder}/bin/bwrap "$@"').parent)
        self.sandbox.env["PATH"] = os.pathsep.join([path, "/usr/bin", "/bin"])

    def configure(self, **runner):
        self.repo.commit({".cco.yaml": json.dumps({"runner": {"carry": [".env"], **runner}})})

    def run(self, script, *checks):
        """Run a shell script as the agent, and more as the verify commands."""
        verify = [word for check in checks for word in ("--verify", f"sh -c {shlex.quote(check)}")]
        argv = [self.cco, "run", "--isolated", "--json", "--goal", "Edit", "--allow", "src/", *verify]
        if self.as_root:
            result = self.repo.run(*argv, "--", "sh", "-c", script)
        else:
            give(self.sandbox.root)
            result = self.repo.run(*AS_NOBODY, *argv, "--", "sh", "-c", script)
            give(self.sandbox.root, 0)
        return {**json.loads(result.stdout), "output": result.output}

    def kept(self, script, *checks):
        outcome = self.run(script, *checks)
        assert (outcome["state"], outcome["sandbox"]) == ("ready", True), outcome["output"]
        return outcome

    def files(self):
        """All in the test's folder, but for what cco itself adds: its records, objects and a branch."""
        added = (
            "home/.local",
            "work/.git/objects",
            "work/.git/refs/heads/agent",
            "work/.git/logs/refs/heads/agent",
        )
        found = {}
        for path in self.sandbox.root.rglob("*"):
            name = str(path.relative_to(self.sandbox.root))
            if not name.startswith((*added, "bubblewrap/")):
                found[name] = (path.lstat().st_mode, path.is_file() and path.read_bytes())
        return found


@pytest.fixture(params=["root", "user", "user-without-overlays"])
def project(request, sandbox, programs):
    return Project(sandbox, programs["cco"], request.param == "root", "overlays" not in request.param)


@pytest.fixture
def users_project(sandbox, programs):
    return Project(sandbox, programs["cco"], as_root=False)


def test_the_run_has_the_projects_path_and_throw_away_dependencies(project):
    before = project.files()
    are_mine = " && ".join(f"grep -q mine {path}" for path in DEPENDENCIES)
    spoil = " && ".join(f"echo spoilt > {path} && grep -q spoilt {path}" for path in DEPENDENCIES)
    outcome = project.kept(
        f'[ "$(pwd -P)" = {project.repo.path} ] && {are_mine} && {spoil} && touch node_modules/new && '
        f"{EDIT} && git commit -qam Mine",
        f"{are_mine} && [ ! -e node_modules/new ] && grep -q 2 src/a.txt && touch node_modules/built",
        "[ -e node_modules/built ]",
    )
    assert project.repo.git("diff", "--name-only", "HEAD", outcome["branch"]) == "src/a.txt"
    assert project.files() == before


def test_what_setup_installs_lasts_and_what_the_agent_does_to_it_does_not(project):
    install = "echo set > node_modules/z && rm -r node_modules/x && mkdir generated && echo set > generated/g"
    project.configure(setup=[f"sh -c '{install}'"])
    before = project.files()
    installed = "grep -q set node_modules/z && grep -q set generated/g && [ ! -e node_modules/x ]"
    project.kept(f"{installed} && rm node_modules/z && echo no > generated/g && {EDIT}", installed)
    assert project.files() == before


def test_an_editable_install_leads_to_the_runs_files(project):
    project.repo.commit({"src/module.py": "X = 1\n"})
    project.repo.run("/usr/bin/python3", "-m", "venv", "--without-pip", "env").ok()
    (site,) = project.repo.path.glob("env/lib/*/site-packages")
    project.repo.write({"env/.gitignore": "*\n", site / "module.pth": f"{project.repo.path}/src\n"})
    check = "env/bin/python -c 'import module'"
    assert project.run("echo '(' > src/module.py", check)["diagnostic"] == "verify_failed"
    project.kept("echo 'X = 2' > src/module.py", check)


def test_caches_settings_and_temporary_files_can_be_written_but_do_not_last(project):
    before = project.files()
    scratch = [
        "$TMPDIR/note",
        "/var/tmp/cco-note",
        "~/.cache/new",
        "~/.claude/settings.json",
        "~/.claude.json",
    ]
    write = " && ".join(f"echo spoilt > {path}" for path in scratch)
    project.kept(
        f"grep -q mine ~/.bashrc ~/.codex/config.toml && ! touch ~/.bashrc && ! touch ~/new && {write} && {EDIT}",
        f"! grep -qs spoilt {' '.join(scratch)}",
    )
    assert project.files() == before
    assert not Path("/var/tmp/cco-note").exists()


def test_a_refreshed_login_lasts(project):
    login = project.sandbox.home / ".codex/auth.json"
    login.write_text("old\n")
    project.kept(f"echo new > {login}")
    assert login.read_text() == "new\n"


def test_runner_writable_opens_a_folder_but_never_the_repository_or_the_records(users_project):
    project, root = users_project, users_project.sandbox.root
    project.configure(writable=[str(root)])
    project.repo.git("worktree", "add", "-qb", "side", root / "side")
    project.repo = Repo(project.sandbox, root / "side")
    project.kept(f"touch ~/made && ! touch {root}/work/.git/config && ! touch ~/.local/state/cco/runs/x")
    assert (project.sandbox.home / "made").exists()


def test_no_process_outlives_the_run(project):
    name = f"linger-{os.urandom(4).hex()}"
    project.kept(f"setsid env -i sh -c 'sleep 300; : {name}' & {EDIT}")
    assert not [each for each in psutil.process_iter(["cmdline"]) if name in str(each.info["cmdline"])]


def test_the_network_is_open_and_the_sessions_sockets_are_out_of_sight(users_project):
    runtime = users_project.sandbox.folder("runtime")
    (runtime / "bus").touch()
    users_project.sandbox.env["XDG_RUNTIME_DIR"] = str(runtime)
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()!r})"
        users_project.kept(f"[ ! -e {runtime}/bus ] && python3 -c {shlex.quote(connect)}")


def test_root_cannot_make_a_folder_writable_again(sandbox, programs):
    project = Project(sandbox, programs["cco"])
    project.kept(f"! mount -o remount,bind,rw {sandbox.root} && ! touch ~/new")


def test_off_means_off(users_project):
    users_project.configure(sandbox="off")
    outcome = users_project.run(f'[ "$(pwd -P)" != {users_project.repo.path} ]')
    assert (outcome["state"], outcome["sandbox"]) == ("ready", False)


@pytest.mark.parametrize("seed", range(3))
def test_whatever_the_agent_writes_anywhere_the_users_files_stay(project, seed):
    root = project.sandbox.root
    Repo(project.sandbox, root).write({"other/notes.txt": "mine\n", "work/untracked.txt": "mine\n"})
    project.repo.write({"node_modules/linked": Link(str(root / "other"))})
    before = project.files()
    chance = random.Random(seed)
    actions = (
        "echo x >> {a}", "echo x > {a}/new", "rm -rf {a}", "chmod 700 {a}", "mv {a} {b}", "ln -f {a} {b}",
        "rm -rf {a}; ln -s {b} {a}", "mkdir -p {a}/made", "cp -r {a} {b}",
    )  # fmt: skip
    paths = [root / name for name in sorted(before)]
    steps = [chance.choice(actions).format(a=chance.choice(paths), b=chance.choice(paths)) for _ in range(60)]
    outcome = project.run("; ".join([*steps, "true"]), "; ".join([*reversed(steps), "true"]))
    assert outcome["sandbox"], outcome["output"]
    assert project.files() == before
    project.repo.git("fsck")
