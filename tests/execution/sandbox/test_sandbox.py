"""What the sandbox decides to show. That bubblewrap does so is tested in tests/integration."""

import shutil

import pytest

from cco_action.errors import CcoError
from cco_action.execution.sandbox.access import FOR_SETUP, FOR_TESTS, Access
from cco_action.execution.sandbox.bubblewrap import Bubblewrap
from cco_action.execution.sandbox.sandbox import Sandbox
from cco_action.execution.sandbox.view import Treatment
from cco_action.policy.runner_settings import RunnerSettings


class Machine:
    """A home folder with the project, another work tree and cco's records in it."""

    def __init__(self, root):
        self.home = root.resolve() / "me"
        self.project = self.home / "work"
        self.make("work/.git/config", "side/.git", "side/.env", "records/run/.env", "records/objects/pack")
        self.variables = {"HOME": str(self.home), "PATH": "/usr/bin"}

    def make(self, *entries):
        """`name`, `name -> link's text`, or `name: content`. A star after the name makes it executable."""
        for entry in entries:
            name, _, target = entry.replace("~", str(self.home)).partition(" -> ")
            name, _, content = name.partition(": ")
            path = self.home / name.rstrip("*")
            path.parent.mkdir(parents=True, exist_ok=True)
            if target:
                path.symlink_to(target)
            else:
                path.write_text(content)
                path.chmod(0o755 if name.endswith("*") else 0o644)

    def set(self, **variables):
        self.variables |= {name: value.replace("~", str(self.home)) for name, value in variables.items()}

    def sandbox(self, **settings):
        guarded = [self.project, self.home / "side", self.home / "records"]
        runner = RunnerSettings({}, {}, [], **settings)
        always_works = Bubblewrap(shutil.which("true"))
        return Sandbox(
            always_works, self.home / "records/own", runner, guarded, [self.home / "records/objects"]
        )

    def view(self, argv=("true",), access=FOR_TESTS, **settings):
        words = [word.replace("~", str(self.home)) for word in argv]
        return self.sandbox(**settings).view(words, self.variables, [self.project], self.project, access)

    def seen(self, names, **options):
        view = self.view(**options)
        return [name for name in names if not view.hides(self.home / name)]

    def launch(self, access, **settings):
        return self.sandbox(**settings).launch(
            ["true"], self.variables, {"OWN": "1"}, [], self.project, access
        )


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    monkeypatch.setenv("HOME", str(machine.home))
    return machine


SECRETS = [
    ".ssh/id", ".netrc", ".local/share/keyrings/login", ".config/gh/hosts.yml", ".cache/huggingface/token",
    ".cargo/credentials.toml", ".gradle/gradle.properties", ".codex/auth.json", "side/.env", "records/run/.env",
]  # fmt: skip
VENV = [
    "bin/python -> ~/py/bin/python3",
    "pyvenv.cfg",
    "lib/python3/site-packages/a.pth: ~/sibling\n~/.ssh\n~/side",
]
PYTHON = ["py/bin/python3*", "py/lib/os.py", "sibling/a.py", "side/a.py"]


@pytest.mark.parametrize(
    ("variables", "files", "shown", "hidden"),
    [
        pytest.param(
            {},
            [],
            ["records/objects/pack", ".pyenv/versions/3/bin/python", ".m2/repository/a.jar"],
            [],
            id="known",
        ),
        pytest.param(
            {"PATH": "~/.local/bin:~/bin:~"},
            ["tool*"],
            ["bin/a", ".local/bin/b", ".local/lib/c.py", "tool"],
            ["notes"],
            id="shared-folders",
        ),
        pytest.param(
            {"PATH": "~/.cargo/bin"},
            [],
            [".cargo/bin/cargo", ".rustup/settings.toml", ".cargo/registry/a"],
            [],
            id="rustup",
        ),
        pytest.param(
            {"PATH": "~/conda/bin"},
            [],
            ["conda/bin/conda", "conda/conda-meta/a", "conda/envs/b"],
            ["conda/.env"],
            id="installation",
        ),
        pytest.param(
            {"PATH": "~/.fly/bin"}, [], [".fly/bin/fly"], [".fly/config.yml"], id="login-beside-bin"
        ),
        pytest.param(
            {"PATH": "~/app/bin"},
            ["app/.git/HEAD"],
            ["app/bin/a", "app/lib/b"],
            ["app/config/master.key"],
            id="another-project",
        ),
        pytest.param(
            {"PATH": "~/bin"},
            ["bin/a -> ../opt/a/bin/a", "opt/a/bin/a*"],
            ["opt/a/lib/b"],
            ["opt/other"],
            id="link",
        ),
        pytest.param(
            {"PATH": "~/bin"},
            ["bin/a*: #!/bin/sh\n. ~/.netrc; exec $HOME/b/c", "b/c*"],
            ["b/c"],
            ["b/d"],
            id="wrapper",
        ),
        pytest.param(
            {"PATH": "~/bin"},
            ["bin/a -> ~/g/node_modules/a/cli.js", "g/node_modules/a/cli.js*"],
            ["g/node_modules/b/i.js"],
            [],
            id="npm",
        ),
        pytest.param(
            {},
            [*PYTHON, *(f"work/.venv/{each}" for each in VENV)],
            ["py/lib/os.py", "sibling/a.py"],
            ["side/a.py"],
            id="projects-venv",
        ),
        pytest.param(
            {"PATH": "~/side/.venv/bin"},
            [*PYTHON, *(f"side/.venv/{each}" for each in VENV)],
            ["side/.venv/lib/b", "py/lib/os.py"],
            [],
            id="other-work-trees-venv",
        ),
        pytest.param(
            {"PYTHONPATH": "~/code:~:~/side", "SSL_CERT_FILE": "~/ca.pem", "NVM_DIR": "~"},
            [],
            ["code/a.py", "ca.pem"],
            ["notes"],
            id="variables",
        ),
        pytest.param(
            {"CARGO_HOME": "~/.pyenv/c", "KUBECONFIG": "~/.pyenv/k", "A_TOKEN_FILE": "~/.pyenv/t"},
            [],
            [".pyenv/c/registry/a"],
            [".pyenv/c/credentials.toml", ".pyenv/k", ".pyenv/t"],
            id="secrets-in-a-shown-folder",
        ),
    ],
)
def test_toolchains_are_shown_and_nothing_around_them(machine, variables, files, shown, hidden):
    machine.make(*SECRETS, *shown, *hidden, *files)
    machine.set(**variables)
    assert machine.seen([*shown, *hidden, *SECRETS]) == shown


def test_the_links_on_the_way_to_a_program_are_there(machine):
    machine.make("bin -> dotfiles/bin", "dotfiles/bin/a*", "dotfiles/netrc")
    machine.set(PATH="~/bin")
    assert machine.view().needed_links()[machine.home / "bin"] == "dotfiles/bin"
    assert machine.seen(["dotfiles/bin/a", "dotfiles/netrc"]) == ["dotfiles/bin/a"]


@pytest.mark.parametrize(
    ("argv", "shown"),
    [(["~/a"], ["a"]), (["python3", "-u", "~/b.py"], ["b.py"]), (["sh", "~/c"], ["c"]), (["cat", "~/c"], [])],
)
def test_a_command_line_shows_only_its_scripts(machine, argv, shown):
    machine.make("a*", "b.py", "c")
    assert machine.seen(["a", "b.py", "c"], argv=argv) == shown


def test_a_link_that_the_run_could_have_made_is_not_followed(machine):
    machine.make(".ssh/id", "out/tool -> ~/.ssh/id")
    assert machine.seen([".ssh/id", "out"], argv=["~/out/tool"], writable=["~/out"]) == ["out"]


def test_nothing_of_the_users_is_mounted_over_the_runs_files(machine):
    machine.make("work/bin/tool*", "work/node_modules/.bin/a*")
    machine.set(PATH="~/work/bin:~/work/node_modules/.bin", PYTHONPATH="~/work/bin")
    assert not [path for path in machine.view().needed_entries() if path.is_relative_to(machine.project)]


def test_settings_open_what_they_name(machine):
    machine.make(*SECRETS, ".npmrc", ".npm/a", ".cargo/registry/a")
    settings = {"readable": ["~/.ssh", "~/.npmrc", "~/.npm"], "writable": ["~/.cargo", "~/new"]}
    assert machine.seen(SECRETS, **settings) == [".ssh/id"]
    view = machine.view(**settings)
    names = (".npmrc", ".npm", ".cargo", ".cargo/registry", "new")
    assert [view.needed_entries().get(machine.home / name) for name in names] == [
        Treatment.READ_ONLY, Treatment.DOWNLOAD_CACHE, Treatment.WRITABLE, None, Treatment.WRITABLE,
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"readable": ["data"]}, "not an absolute path"),
        ({"readable": ["~/missing"]}, "does not exist"),
        ({"readable": ["~/side/.env"]}, "never goes"),
        ({"writable": ["~/work/out"]}, "never goes"),
        ({"writable": ["/dev/no-such-device"]}, "no device"),
        ({"env": ["A=1"]}, "not a variable's name"),
    ],
)
def test_a_setting_with_no_effect_is_an_error(machine, settings, problem):
    with pytest.raises(CcoError, match=problem):
        machine.sandbox(**settings)


@pytest.mark.parametrize(
    ("access", "settings", "more", "has_network"),
    [
        (FOR_TESTS, {}, [], False),
        (FOR_TESTS, {"network": True, "env": ["GH_TOKEN"]}, ["GH_TOKEN"], True),
        (FOR_SETUP, {}, [], True),
        (Access(network=True, variables=["OPENAI_*"]), {}, ["OPENAI_API_KEY"], True),
    ],
)
def test_a_step_gets_the_short_list_and_what_it_asks_for(machine, access, settings, more, has_network):
    withheld = ("GH_TOKEN", "OPENAI_API_KEY", "SSH_AUTH_SOCK", "CARGO_REGISTRY_TOKEN", "DATABASE_URL")
    machine.set(**dict.fromkeys(withheld, "x"), LC_ALL="C")
    machine.set(HTTPS_PROXY="http://me:word@proxy", PIP_INDEX_URL="https://me:word@mirror/simple")
    launch = machine.launch(access, **settings)
    usual = {"HOME", "PATH", "TMPDIR", "OWN", "LC_ALL", "HTTPS_PROXY", "PIP_INDEX_URL"}
    assert launch.variables.keys() - {"UV_OFFLINE"} == {*usual, *more}
    assert ("UV_OFFLINE" in launch.variables) != has_network
    assert launch.variables["PIP_INDEX_URL"] == "https://mirror/simple"
    assert ("word" in launch.variables["HTTPS_PROXY"]) == has_network
    assert ("--unshare-net" not in launch.argv) == has_network
