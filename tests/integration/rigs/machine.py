"""Finds the installed tools, and runs programs as the servers' unprivileged user."""

import os
import re
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
NOBODY = 65534
AS_NOBODY = ("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups")


def program(name):
    found = shutil.which(name, path=SYSTEM_PATH)
    assert found, f"{name} is not installed: run `make integration`"
    return found


def tool(name):
    """At its real path, since Codex behaves differently when PATH reaches bubblewrap through /tmp."""
    path = (CHECKOUT / ".tools").resolve() / name
    assert path.exists(), f"{path} is missing: run `make integration`"
    return path


def set_up(*argv, env=None):
    """Run a slow step that must succeed, and return what it printed."""
    done = subprocess.run(
        [str(arg) for arg in argv],
        env={"PATH": SYSTEM_PATH, "LANG": "C.UTF-8", **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=1200,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def give(folder, user=NOBODY):
    set_up("chown", "-hR", f"{user}:{user}", folder)


def install_cco(folder):
    """Install the checkout where any user can run it, with Debian's Python and no network."""
    set_up("/usr/bin/python3", "-m", "venv", "--without-pip", folder)
    pip = (tool("server-python/bin/pip"), "--python", folder / "bin/python", "install", "--no-cache-dir")
    offline = ("--no-index", "--find-links", tool("server-python/wheels"))
    set_up(*pip, *offline, "-r", CHECKOUT / "requirements/runtime.txt")
    set_up(*pip, *offline, "--no-deps", "--no-build-isolation", CHECKOUT)
    return folder / "bin/cco"


def documented(start):
    """The code block of docs/guides/servers.md that starts with this text."""
    blocks = re.findall(r"^```\w*\n(.*?)^```", (CHECKOUT / "docs/guides/servers.md").read_text(), re.M | re.S)
    (block,) = (block for block in blocks if block.startswith(start))
    return block


class Account:
    """The user that owns a server's repositories."""

    def __init__(self, sandbox, cco):
        self.sandbox = sandbox
        self.cco = cco
        self.home = sandbox.folder("account")
        os.chown(self.home, NOBODY, NOBODY)
        self.env = {"HOME": str(self.home), "USER": "nobody", "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}

    def command(self, *argv):
        variables = (f"{name}={value}" for name, value in self.env.items())
        return [*AS_NOBODY, "env", "-i", *variables, *map(str, argv)]

    def run(self, *argv):
        return self.sandbox.run(*self.command(*argv), cwd=self.home).ok().stdout.strip()

    def write(self, name, text):
        path = self.home / name
        self.run("mkdir", "-p", path.parent)
        path.write_text(text)
        os.chown(path, NOBODY, NOBODY)
        return path
