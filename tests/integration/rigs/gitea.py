"""A real Gitea on loopback, run by an unprivileged user."""

import subprocess
import time
from contextlib import contextmanager, suppress

import requests
from support import Result

from .server import AGENT, PERSON, USERS, Server

PORT = 3000  # each test has its own network namespace
ROOT_URL = f"http://127.0.0.1:{PORT}"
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
; the cheapest, since every request sends a password
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
[time]
; so that times come with an offset
DEFAULT_UI_LOCATION = Asia/Kolkata
"""


def wait_for(what, is_done):
    """Returns the first true answer."""
    deadline = time.monotonic() + 120
    while not (answer := is_done()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return answer


class Gitea(Server):
    def __init__(self, account, binary, settings=""):
        super().__init__(account, account.home / f"repositories/{PERSON}/app.git")
        config = account.write("app.ini", CONFIG.format(home=account.home, port=PORT) + settings)
        self.gitea = (binary, "--config", config, "--work-path", account.home)
        self.log = self.sandbox.root / "gitea.log"

    @contextmanager
    def running(self):
        self.account.run(*self.gitea, "migrate")
        for user in USERS:
            self.create_user(user)
        with self.log.open("w") as log:
            command = self.account.command(*self.gitea, "web")
            process = subprocess.Popen(command, cwd=self.account.home, stdout=log, stderr=log)
        try:
            wait_for("Gitea to start", lambda: self._is_up(process))
            self.api(PERSON, "POST", "user/repos", name="app", default_branch="main").raise_for_status()
            self.let_write(AGENT)
            yield self
        finally:
            process.kill()
            process.wait()
            print(self.log.read_text())  # pytest shows it when a test fails

    def create_user(self, user):
        details = ("--username", user, "--password", PASSWORD, "--email", f"{user}@example.org")
        self.account.run(*self.gitea, "admin", "user", "create", *details, "--must-change-password=false")

    def let_write(self, user):
        self.api(PERSON, "PUT", f"{REPOSITORY}/collaborators/{user}", permission="write").raise_for_status()

    def _is_up(self, process):
        assert process.poll() is None, "Gitea stopped: see its captured output"
        with suppress(requests.ConnectionError):
            return self.api(PERSON, "GET", "version").ok
        return False

    def api(self, user, method, path, **body):
        with requests.Session() as session:
            session.trust_env = False
            url = f"{ROOT_URL}/api/v1/{path}"
            return session.request(method, url, json=body or None, auth=(user, PASSWORD), timeout=120)

    def url(self, user):
        return f"http://{user}:{PASSWORD}@127.0.0.1:{PORT}/{PERSON}/app.git"

    def open_pull_request(self, branch, owner=PERSON):
        """`owner` is that of the repository that has the branch."""
        # Gitea takes in a push in the background.
        wait_for("the branch", lambda: self.api(AGENT, "GET", f"repos/{owner}/app/branches/{branch}").ok)
        head = branch if owner == PERSON else f"{owner}:{branch}"
        opened = self.api(AGENT, "POST", f"{REPOSITORY}/pulls", head=head, base="main", title="Change")
        assert opened.ok, opened.text
        return PullRequest(self, opened.json()["number"])

    def merge(self, branch, style="merge"):
        """The agent opens a pull request and a person merges it."""
        return self.open_pull_request(branch).merge(style)


class PullRequest:
    def __init__(self, gitea, number):
        self.gitea = gitea
        self.path, self.issue = f"pulls/{number}", f"issues/{number}"

    def send(self, user, method, path, **body):
        answer = self.gitea.api(user, method, f"{REPOSITORY}/{path}", **body)
        assert answer.ok, answer.text
        return answer.json()

    def read(self):
        return self.send(PERSON, "GET", self.path)

    def review(self, user, event):
        return self.send(user, "POST", f"{self.path}/reviews", event=event, body="I have read it.")

    def comment(self, user, body):
        return self.send(user, "POST", f"{self.issue}/comments", body=body)

    def comment_of_cco(self):
        comments = self.send(PERSON, "GET", f"{self.issue}/comments")
        [only] = (each["body"] for each in comments if each["user"]["login"] == "gitea-actions")
        return only

    def status(self):
        """The newest cco/gate of the head."""
        combined = self.send(PERSON, "GET", f"commits/{self.read()['head']['sha']}/status")
        [gate] = (each for each in combined["statuses"] if each["context"] == "cco/gate")
        return gate

    def merge(self, style="merge"):
        wait_for("the conflict test", lambda: self.read()["mergeable"])
        merged = self.gitea.api(PERSON, "POST", f"{REPOSITORY}/{self.path}/merge", Do=style)
        assert self.read()["merged"] == merged.ok, merged.text
        return as_result(merged)


def as_result(response):
    return Result(0, "", "") if response.ok else Result(response.status_code, "", response.json()["message"])
