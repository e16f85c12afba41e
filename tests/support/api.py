"""A loopback stand-in for the part of GitHub's REST API that the Action needs.

tests/integration/test_github_contract.py holds its replies to GitHub's OpenAPI description.
"""

import io
import itertools
import json
import re
import threading
import time
import zipfile
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

REPOSITORY = "example/shop"
ACTIONS_BOT = "github-actions[bot]"
MARKER = "<!-- cco-gate -->"
CREATED, LATER = "2026-03-01T12:00:00Z", "2026-03-01T12:05:00Z"
FORCED_PUSH = "head_ref_force_pushed"
PERMISSION_OF_ROLE = {"maintain": "write", "triage": "read"}


def account(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") or login == "Copilot" else "User"}


def zipped(content, name="cco-retest.json", method=zipfile.ZIP_DEFLATED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", method) as opened:
        opened.writestr(name, content)
    return archive.getvalue()


@dataclass(frozen=True)
class Reply:
    """A body of bytes is sent as it is, any other as JSON."""

    status: int
    body: object = field(default_factory=lambda: {"message": "Something went wrong"})
    headers: dict = field(default_factory=dict)


HANG = Reply(0)
NOT_FOUND = Reply(404, {"message": "Not Found"})
FORBIDDEN = Reply(403, {"message": "Resource not accessible by integration"})
INVALID = Reply(422, {"message": "Validation Failed"})


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: object
    time: float = field(default_factory=time.time)
    reply: Reply = None

    def matches(self, pattern):
        return re.search(pattern, f"{self.method} {self.path}?{urlencode(self.query)}")


class Api(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.prefix = ""
        self.pulls = {}
        self.comments = {}
        self.reviews = {}
        self.timelines = {}
        self.runs = []
        self.artifacts = []
        self.archives = {}
        self.seconds = itertools.count()
        self.statuses = []
        self.roles = {"ana": "write", "ben": "write"}
        self.requests = []
        self.faults = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}{self.prefix}"

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def fail(self, pattern, reply, times=10**6):
        """Give `reply`, or what it returns, where `pattern` is found in "METHOD path?query"."""
        self.faults.append([pattern, reply, times])

    def seen(self, pattern):
        return [request for request in self.requests if request.matches(pattern)]

    def comment(self, login, body, number=1, edited=False):
        comment = {
            "id": 1000 + sum(map(len, self.comments.values())),
            "user": login and account(login),
            "body": body,
            "author_association": "MEMBER",
            "created_at": CREATED,
            "updated_at": LATER if edited else CREATED,
        }
        self.comments.setdefault(number, []).append(comment)
        return comment

    def review(self, login, commit, state="APPROVED", number=1):
        reviews = self.reviews.setdefault(number, [])
        review = {
            "id": 5000 + len(reviews),
            "user": login and account(login),
            "body": "",
            "state": state,
            "commit_id": commit,
            "submitted_at": self._next_second(),
        }
        reviews.append(review)
        return review

    def event(self, kind, commit=None, number=1):
        """Add to a pull request's timeline. A forced push names the new head."""
        events = self.timelines.setdefault(number, [])
        event = {
            "id": 7000 + len(events),
            "event": kind,
            "commit_id": commit,
            "created_at": self._next_second(),
        }
        events.append(event)
        return event

    def start_run(self, number=1, **fields):
        """Start cco-retest.yml for a pull request's head."""
        head = self.pulls[number]["head"]
        run = {
            "id": 9000 + len(self.runs),
            "event": "pull_request",
            "display_title": str(number),
            "head_repository": {"full_name": head["repo"]["full_name"]},
            "head_branch": head["ref"],
            "head_sha": head["sha"],
            "pull_requests": [],
            "status": "in_progress",
            "conclusion": None,
            **dict.fromkeys(("created_at", "updated_at"), self._next_second()),
            **fields,
        }
        self.runs.append(run)
        return run

    def end_run(self, run, archive=None, **fields):
        """`fields` are those of the artifact, which it leaves if there is an archive."""
        now = self._next_second()
        run.update(status="completed", conclusion="success" if archive else "failure", updated_at=now)
        if archive:
            artifact = {
                "id": 8000 + len(self.artifacts),
                "name": f"cco-retest-{run['head_sha']}",
                "size_in_bytes": len(archive),
                "expired": False,
                "created_at": now,
                "workflow_run": {"id": run["id"]},
            }
            self.artifacts.append({**artifact, **fields})
            self.archives[artifact["id"]] = archive

    def _next_second(self):
        minute, second = divmod(next(self.seconds), 60)
        return f"2026-03-01T12:{minute:02}:{second:02}Z"

    def own_comments(self, number=1):
        return [c["body"] for c in self.comments.get(number, []) if c["user"] == account(ACTIONS_BOT)]

    def states(self, commit):
        """Every state that cco/gate has had on `commit`, oldest first."""
        return [s["state"] for sha, s in self.statuses if sha == commit and s["context"] == "cco/gate"]

    def state(self, commit):
        return (self.states(commit) or [None])[-1]

    def answer(self, request):
        for fault in self.faults:
            pattern, reply, times = fault
            if times and request.matches(pattern):
                fault[2] -= 1
                return reply() if callable(reply) else reply
        if request.path.startswith("/file-store/"):
            return Reply(200, self.archives[int(request.path.rpartition("/")[2])])
        for method, path, handle in (
            ("GET", "actions/workflows/cco-retest.yml/runs", self._list_runs),
            ("GET", r"actions/runs/(\d+)/artifacts", self._list_artifacts),
            ("GET", r"actions/artifacts/(\d+)/zip", self._download_artifact),
            ("GET", "pulls", self._list_pulls),
            ("GET", r"pulls/(\d+)", self._get_pull),
            ("GET", r"pulls/(\d+)/reviews", self._list_reviews),
            ("GET", r"issues/(\d+)/timeline", self._list_timeline),
            ("GET", r"issues/(\d+)/comments", self._list_comments),
            ("POST", r"issues/(\d+)/comments", self._create_comment),
            ("PATCH", r"issues/comments/(\d+)", self._update_comment),
            ("GET", "collaborators/([^/]+)/permission", self._get_permission),
            ("POST", "statuses/([0-9a-f]+)", self._create_status),
        ):
            found = re.fullmatch(f"{self.prefix}/repos/{REPOSITORY}/{path}", request.path)
            if found and method == request.method:
                return handle(request, *found.groups())
        return NOT_FOUND

    def _page(self, request, items, key=None):
        size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        query = urlencode({**request.query, "page": page + 1})
        link = f'<http://127.0.0.1:{self.server_port}{request.path}?{query}>; rel="next"'
        headers = {"Link": link} if page * size < len(items) else {}
        shown = items[(page - 1) * size : page * size]
        return Reply(200, {"total_count": len(items), key: shown} if key else shown, headers)

    def _list_runs(self, request):
        runs = [run for run in self.runs if run["head_sha"] == request.query["head_sha"]]
        return self._page(request, runs, "workflow_runs")

    def _list_artifacts(self, request, run_id):
        artifacts = [each for each in self.artifacts if each["workflow_run"]["id"] == int(run_id)]
        return self._page(request, artifacts, "artifacts")

    def _download_artifact(self, request, artifact_id):
        return Reply(302, b"", {"Location": f"http://127.0.0.1:{self.server_port}/file-store/{artifact_id}"})

    def _list_pulls(self, request):
        state = request.query.get("state", "open")
        return self._page(request, [p for p in self.pulls.values() if state in ("all", p["state"])])

    def _get_pull(self, request, number):
        return Reply(200, self.pulls[int(number)]) if int(number) in self.pulls else NOT_FOUND

    def _list_reviews(self, request, number):
        return self._page(request, self.reviews.get(int(number), []))

    def _list_timeline(self, request, number):
        return self._page(request, self.timelines.get(int(number), []))

    def _list_comments(self, request, number):
        return self._page(request, self.comments.get(int(number), []))

    def _create_comment(self, request, number):
        body = request.body["body"]
        return INVALID if len(body) > 65536 else Reply(201, self.comment(ACTIONS_BOT, body, int(number)))

    def _update_comment(self, request, number):
        if len(request.body["body"]) > 65536:
            return INVALID
        for comment in (comment for thread in self.comments.values() for comment in thread):
            if comment["id"] == int(number):
                comment.update(body=request.body["body"], updated_at=LATER)
                return Reply(200, comment)
        return NOT_FOUND

    def _get_permission(self, request, login):
        role = self.roles.get(unquote(login).lower())
        if role is None:
            return NOT_FOUND
        permission = PERMISSION_OF_ROLE.get(role, role)
        return Reply(200, {"permission": permission, "role_name": role, "user": account(unquote(login))})

    def _create_status(self, request, commit):
        if len(request.body.get("description") or "") > 140:
            return INVALID
        self.statuses.append((commit, request.body))
        return Reply(201, {"id": len(self.statuses), **request.body})


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(
            self.command, url.path, dict(parse_qsl(url.query)), headers, json.loads(sent or "null")
        )
        self.server.requests.append(request)
        reply = request.reply = self.server.answer(request)
        if reply is HANG:
            self.server.closing.wait()
            return
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(body), **reply.headers}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond

    def log_message(self, *args):
        """Keep the test's output quiet."""
