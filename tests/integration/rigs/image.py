"""Builds the Dockerfile with buildah, and runs it with no container engine."""

import json
import os

from .machine import CHECKOUT, SYSTEM_PATH, program, set_up, tool

PROXIES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


class Image:
    def __init__(self, folder):
        self.folder = folder
        storage = ("--root", folder / "storage", "--runroot", folder / "run", "--storage-driver", "vfs")
        self.buildah = (program("buildah"), *storage)

    def _do(self, *args, env=None):
        return set_up(*self.buildah, *args, env={"HOME": str(self.folder), **(env or {})})

    def build(self):
        base = self._do("from", "scratch")
        self._do("add", base, tool("base/root.tar"), "/")
        self._do("copy", base, tool("base/ca.crt"), "/opt/ca.crt")
        path = f"PATH=/usr/local/sbin:/usr/local/bin:{SYSTEM_PATH}"
        self._do("config", "--env", "PIP_CERT=/opt/ca.crt", "--env", path, base)
        self._do("commit", "--rm", base, "localhost/base")
        options = ("--isolation=chroot", "--pull-never", "--build-arg", "BASE=localhost/base")
        proxies = {name: os.environ[name] for name in PROXIES if name in os.environ}
        self._do("bud", *options, "--tag", "localhost/cco", CHECKOUT, env=proxies)
        self.config = json.loads(self._do("inspect", "--type=image", "localhost/cco"))["OCIv1"]["config"]
        self.container = self._do("from", "--pull-never", "localhost/cco")
        return self

    def run(self, sandbox, *argv, mounts, cwd, env, stdin=""):
        """With no `argv`, run the image's own entrypoint and command."""
        options = [f"--volume={source}:{target}" for target, source in mounts.items()]
        options += [f"--env={name}={value}" for name, value in env.items()]
        argv = argv or (*self.config["Entrypoint"], *self.config["Cmd"])
        run = (*self.buildah, "run", "--isolation=chroot", f"--workingdir={cwd}", *options, self.container)
        return sandbox.run(*run, "--", *argv, stdin=stdin, env={"PATH": SYSTEM_PATH})

    def export(self, target):
        """Only the files, as `docker export` gives them: no ENV and no entrypoint."""
        set_up("cp", "-a", self._do("mount", self.container), target)
        return target
