"""What the sandbox of an isolated run promises, with the real bubblewrap, as root and as another user."""

import json
import os
import random
import shlex
import shutil
import socket
import stat
from pathlib import Path

import psutil
import pytest
from rigs.machine import AS_NOBODY, give, tool
from support.repo import Link, Repo

from cco_action.execution.sandbox.mount_overlays import STAGE

EDIT = "echo 2 > src/a.txt"
DEPENDENCIES = ("node_modules/x/index.js", "packages/app/node_modules/y/index.js", ".env")
SECRETS = (
    ".bashrc", ".ssh/id_test", ".cache/tool/token", ".local/share/keyrings/login", ".config/gh/hosts.yml",
    ".cargo/credentials.toml", ".claude/settings.json", ".claude.json", ".codex/sessions/old",
)  # fmt: skip
CACHES = (".npm/_npx/script", ".cargo/registry/crate", "go/pkg/mod/module")
HOME_FILES = (*SECRETS, *CACHES, ".codex/config.toml", ".codex/auth.json")
BUBBLEWRAPS = {
    "conda-forge": "bubblewrap",
    "debian": "bubblewrap-debian/usr",
    "debian-oldest": "bubblewrap-debian-oldest/usr",
    "no-overlays": "bubblewrap-debian-oldest/usr",
}


class Project:
    """A monorepo with dependencies, and a HOME with an agent's settings, all below the temporary folder."""

    def __init__(self, sandbox, cco, as_root=True, build="debian"):
        self.sandbox = sandbox
        self.cco = cco
        self.as_root = as_root
        self.repo = Repo.create(sandbox, "work")
        self.repo.commit(
            {
                ".gitignore": "node_modules/\n.env\n__pycache__/\ngenerated/\n",
                "src/a.txt": "1\n",
                "packages/app/package.json": "{}\n",
                "Cargo.toml": "",
                "go.mod": "",
            }
        )
        self.repo.write(dict.fromkeys(DEPENDENCIES, "mine\n"))
        Repo(sandbox, sandbox.home).write(dict.fromkeys(HOME_FILES, "mine\n"))
        self.configure()
        self._install_bubblewrap(build)

    def _install_bubblewrap(self, build):
        folder = self.sandbox.folder("bubblewrap")
        installed = tool(BUBBLEWRAPS[build]).resolve()
        self.sandbox.run("cp", "-r", installed / "bin", installed / "lib", folder).ok()
        path = folder / "bin"
        if build == "no-overlays":  # as with a kernel before 5.11
            refuse = f'case "$*" in *--overlay-src*|*{STAGE}/*) exit 1;; esac'
            path = self.sandbox.script("old/bwrap", f'{refuse}\nexec {path}/bwrap "$@"').parent
        self.sandbox.env["PATH"] = f"{path}:/usr/bin:/bin"

    def add_to_path(self, *folders):
        self.sandbox.env["PATH"] = os.pathsep.join([*map(str, folders), self.sandbox.env["PATH"]])

    def configure(self, **runner):
        self.repo.commit({".cco.yaml": json.dumps({"runner": {"carry": [".env"], **runner}})})

    def run(self, script, *checks, shell="sh"):
        """Run a shell script as the agent, and more as the verify commands."""
        verify = [word for check in checks for word in ("--verify", f"sh -c {shlex.quote(check)}")]
        argv = [self.cco, "run", "--isolated", "--json", "--goal", "Edit", "--allow", "src/", *verify]
        if self.as_root:
            result = self.repo.run(*argv, "--", shell, "-c", script)
        else:
            give(self.sandbox.root)
            result = self.repo.run(*AS_NOBODY, *argv, "--", shell, "-c", script)
            give(self.sandbox.root, 0)
        return {**json.loads(result.stdout), "output": result.output}

    def kept(self, script, *checks, **options):
        outcome = self.run(script, *checks, **options)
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


@pytest.fixture(
    params=[
        "root conda-forge", "user conda-forge", "root debian", "user debian", "root debian-oldest",
        "user debian-oldest", "user no-overlays",
    ]
)  # fmt: skip
def project(request, sandbox, programs):
    user, build = request.param.split()
    return Project(sandbox, programs["cco"], user == "root", build)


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


def test_an_editable_install_leads_to_the_runs_files(users_project):
    project = users_project
    project.repo.commit({"src/module.py": "X = 1\n"})
    project.repo.run("/usr/bin/python3", "-m", "venv", "--without-pip", "env").ok()
    (site,) = project.repo.path.glob("env/lib/*/site-packages")
    project.repo.write({"env/.gitignore": "*\n", site / "module.pth": f"{project.repo.path}/src\n"})
    check = "env/bin/python -c 'import module'"
    assert project.run("echo '(' > src/module.py", check)["diagnostic"] == "verify_failed"
    project.kept("echo 'X = 2' > src/module.py", check)


def in_home(names):
    return " ".join(f"~/{name}" for name in names)


def test_caches_keep_what_setup_adds_and_nothing_of_the_agents(project):
    added = in_home([".npm/added", ".cargo/registry/added", "go/pkg/mod/added", ".cache/pip/added"])
    no_secrets = f"! grep -qs mine {in_home(SECRETS)} ~/.codex/*"
    project.configure(setup=[f"sh -c '{no_secrets} && mkdir -p ~/.cache/pip && echo set | tee {added}'"])
    before = project.files()
    scratch = f"{added} $TMPDIR/note /var/tmp/cco-note ~/new ~/go/pkg/mod/module"
    project.kept(
        f"{no_secrets} && grep set {added} && echo spoilt | tee {scratch} && {EDIT}",
        f"{no_secrets} && grep set {added} && ! grep -qs spoilt {scratch} && touch ~/.cargo/registry/lock",
        "grep mine ~/.cargo/registry/crate && grep mine ~/go/pkg/mod/module",
    )
    assert project.files() == before
    assert not Path("/var/tmp/cco-note").exists()


def test_a_second_setup_finds_no_build_of_the_old_files_in_a_cache(project):
    project.configure(setup=["sh -c '[ -e ~/.npm/built ] || cp src/a.txt ~/.npm/built'"])
    project.kept(f"grep 1 ~/.npm/built && {EDIT}", "grep 2 ~/.npm/built")


def test_an_agent_has_its_own_settings_and_really_writes_only_its_login(project):
    codex = project.sandbox.script("home/bin/codex", 'exec sh "$@"')
    before = project.files()
    project.kept(
        f"grep mine ~/.codex/config.toml && ! grep -qs mine {in_home(SECRETS)} && "
        "echo new | tee ~/.codex/auth.json ~/.codex/config.toml ~/.codex/hooks.json",
        "! grep -rqs . ~/.codex && mkdir -p ~/.codex && echo gone > ~/.codex/auth.json",
        shell=codex,
    )
    login = "home/.codex/auth.json"
    assert project.files() == {**before, login: (before[login][0], b"new\n")}


@pytest.mark.parametrize(
    ("script", "login"),
    [
        ("echo new > new; mv new auth.json; sleep 2; kill -KILL $PPID", "new\n"),
        ("rm auth.json", "mine\n"),
        ("ln -sf ~/.ssh/id_test auth.json", "mine\n"),
    ],
    ids=["renamed-then-killed", "removed", "linked"],
)
def test_what_becomes_of_a_login(users_project, script, login):
    home = users_project.sandbox.home
    (home / ".ssh/id_test").write_text("decoy\n")
    codex = users_project.sandbox.script("home/bin/codex", 'exec sh "$@"')
    assert users_project.run(f"cd ~/.codex; {script}", shell=codex)["sandbox"]
    assert (home / ".codex/auth.json").read_text() == login


def test_toolchains_in_the_home_folder_work(users_project):
    project, home = users_project, users_project.sandbox.home
    python = home / "pythons/3"  # reached only through a tool's environment, as with pipx
    (library,) = Path("/usr/lib").glob("python3.*")
    (python / "bin").mkdir(parents=True)
    shutil.copy("/usr/bin/python3", python / "bin")
    shutil.copytree(library, python / "lib" / library.name, symlinks=True)
    project.repo.run(python / "bin/python3", "-m", "venv", "--without-pip", home / "tools/lint").ok()
    script = home / "tools/lint/bin/lint"
    files = {
        script: f"#!{script.with_name('python')}\nimport json; print(json.__file__)\n",
        "npm/lib/node_modules/fmt/cli.js": "#!/usr/bin/env node\nrequire('helper')\n",
        "npm/lib/node_modules/helper/index.js": "console.log('helped')\n",
        ".local/bin/lint": Link(str(script)),
        ".local/bin/fmt": Link("../../npm/lib/node_modules/fmt/cli.js"),
    }
    Repo(project.sandbox, home).write(files)
    for name in ("lint", "fmt"):
        (home / ".local/bin" / name).chmod(0o755)
    project.add_to_path(home / ".local/bin")
    project.kept(EDIT, f"lint | grep {python} && fmt | grep helped && ! grep -qs mine {in_home(SECRETS)}")


def test_runner_writable_opens_a_folder_or_a_device_but_never_the_repository(users_project):
    project, root = users_project, users_project.sandbox.root
    os.mknod(root / "zero", stat.S_IFCHR | 0o666, os.stat("/dev/zero").st_rdev)
    project.configure(writable=[str(root), str(root / "zero")])
    project.repo.git("worktree", "add", "-qb", "side", root / "side")
    project.repo = Repo(project.sandbox, root / "side")
    project.kept(
        f"head -c 3 {root}/zero > {root}/made && ! grep -qs . {root}/work/.env {root}/work/.git/config"
    )
    assert (root / "made").read_bytes() == bytes(3)


def test_a_link_left_in_the_private_home_leads_no_mount_astray(project):
    other = project.sandbox.folder("other")
    swap = (
        f"mv ~/go ~/moved; ln -s /oldroot{other} ~/go"  # where bubblewrap has the real root while it mounts
    )
    project.kept(EDIT, swap, "grep mine ~/go/pkg/mod/module")
    assert not list(other.iterdir())


def test_no_process_outlives_the_run(project):
    name = f"linger-{os.urandom(4).hex()}"
    project.kept(f"setsid env -i sh -c 'sleep 300; : {name}' & {EDIT}")
    assert not [each for each in psutil.process_iter(["cmdline"]) if name in str(each.info["cmdline"])]


def test_only_the_agent_has_the_network_and_no_one_the_sessions_sockets(project):
    runtime = project.sandbox.folder("runtime")
    (runtime / "bus").touch()
    project.sandbox.env["XDG_RUNTIME_DIR"] = str(runtime)
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect, listen = (
            "python3 -c " + shlex.quote(f"import socket; socket.{call}({server.getsockname()!r})")
            for call in ("create_connection", "create_server")
        )
        project.kept(f"[ ! -e {runtime}/bus ] && {connect}", f"! {connect} && {listen}")


def test_root_cannot_undo_a_mount(sandbox, programs):
    project = Project(sandbox, programs["cco"])
    project.kept("! mount -o remount,bind,rw / && ! umount ~")


def test_off_means_off(users_project):
    users_project.configure(sandbox="off")
    outcome = users_project.run(f'[ "$(pwd -P)" != {users_project.repo.path} ]')
    assert (outcome["state"], outcome["sandbox"]) == ("ready", False)


def test_whatever_the_agent_writes_anywhere_the_users_files_stay(project, request):
    root = project.sandbox.root
    Repo(project.sandbox, root).write({"other/notes.txt": "mine\n", "work/untracked.txt": "mine\n"})
    project.repo.write({"node_modules/linked": Link(str(root / "other"))})
    before = project.files()
    chance = random.Random(request.node.name)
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
