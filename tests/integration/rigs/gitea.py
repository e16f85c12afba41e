"""A real Gitea on loopback, run by an unprivileged user."""

import subprocess
import time
from contextlib import contextmanager, suppress

import requests
from support import Result

from .server import AGENT, PERSON, USERS, Server

PORT = 3000  # each test has its own network namespace
PASSWORD = "only-for-this-test"
REPOSITORY = f"repos/{PERSON}/app"

CONFIG = """\
RUN_USER = nobody
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[repository]
ROOT = {home}/repositories
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


def wait_for(what, is_done):
    deadline = time.monotonic() + 120
    while not is_done():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


class Gitea(Server):
    def __init__(self, account, binary):
        super().__init__(account, account.home / f"repositories/{PERSON}/app.git")
        config = account.write("app.ini", CONFIG.format(home=account.home, port=PORT))
        self.gitea = (binary, "--config", config, "--work-path", account.home)
        self.log = self.sandbox.root / "gitea.log"

    @contextmanager
    def running(self):
        self.account.run(*self.gitea, "migrate")
        for user in USERS:
            details = ("--username", user, "--password", PASSWORD, "--email", f"{user}@example.org")
            self.account.run(*self.gitea, "admin", "user", "create", *details, "--must-change-password=false")
        with self.log.open("w") as log:
            command = self.account.command(*self.gitea, "web")
            process = subprocess.Popen(command, cwd=self.account.home, stdout=log, stderr=log)
        try:
            wait_for("Gitea to start", lambda: self._is_up(process))
            self.api(PERSON, "POST", "user/repos", name="app", default_branch="main").raise_for_status()
            self.api(
                PERSON, "PUT", f"{REPOSITORY}/collaborators/{AGENT}", permission="write"
            ).raise_for_status()
            yield self
        finally:
            process.kill()
            process.wait()
            print(self.log.read_text())  # pytest shows it when a test fails

    def _is_up(self, process):
        assert process.poll() is None, "Gitea stopped: see its captured output"
        with suppress(requests.ConnectionError):
            return self.api(PERSON, "GET", "version").ok
        return False

    def api(self, user, method, path, **body):
        with requests.Session() as session:
            session.trust_env = False
            url = f"http://127.0.0.1:{PORT}/api/v1/{path}"
            return session.request(method, url, json=body or None, auth=(user, PASSWORD), timeout=120)

    def url(self, user):
        return f"http://{user}:{PASSWORD}@127.0.0.1:{PORT}/{PERSON}/app.git"

    def merge(self, branch, style="merge"):
        """The agent opens a pull request and a person merges it."""
        # Gitea takes in a push, and then tests a pull request for conflicts, in the background.
        wait_for("the branch", lambda: self.api(AGENT, "GET", f"{REPOSITORY}/branches/{branch}").ok)
        opened = self.api(AGENT, "POST", f"{REPOSITORY}/pulls", head=branch, base="main", title="Change")
        assert opened.ok, opened.text
        pull = f"{REPOSITORY}/pulls/{opened.json()['number']}"
        wait_for("the conflict test", lambda: self.api(PERSON, "GET", pull).json()["mergeable"])
        merged = self.api(PERSON, "POST", f"{pull}/merge", Do=style)
        assert self.api(PERSON, "GET", pull).json()["merged"] == merged.ok, merged.text
        return as_result(merged)


def as_result(response):
    return Result(0, "", "") if response.ok else Result(response.status_code, "", response.json()["message"])
