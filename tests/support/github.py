"""A stand-in for GitHub: a bare repository behind a file:// URL, a loopback API and a job runner."""

import copy
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cco_action.engine.saved_results import write_results
from cco_action.model.results import Results

from .api import FORCED_PUSH, REPOSITORY, Api, account, zipped
from .repo import Repo
from .sandbox import Result
from .verdict import Verdict

REPORTING = {"comment": "true", "status": "true"}


@dataclass(frozen=True)
class Job:
    """What one run of the Action left behind."""

    result: Result
    workspace: Path
    outputs: dict
    summary: str

    @property
    def verdict(self):
        assert "report" in self.outputs, self.result.output
        return Verdict.parse((self.workspace / self.outputs["report"]).read_text(), self.result)

    @property
    def commands(self):
        """The log's lines that a runner would obey as workflow commands."""
        obeyed, resume = [], None
        for line in self.result.output.replace("\r", "\n").split("\n"):
            line = line.lstrip()
            if resume:
                resume = None if line == resume else resume
            elif line.startswith("::stop-commands::"):
                resume = f"::{line.removeprefix('::stop-commands::')}::"
            elif line.startswith("::") or "##[" in line:
                obeyed.append(line)
        assert resume is None, "workflow commands were stopped and never resumed"
        return obeyed


def parse_outputs(text):
    outputs, lines = {}, iter(text.splitlines())
    for line in lines:
        name, equals, value = line.partition("=")
        if not equals or "<<" in name:
            name, _, delimiter = line.partition("<<")
            value = "\n".join(iter(lines.__next__, delimiter))
        outputs[name] = value
    return outputs


class GitHub:
    def __init__(self, clone):
        self.clone = clone
        self.sandbox = clone.sandbox
        object_format = "sha256" if "objectformat = sha256" in clone.read(".git/config") else "sha1"
        self.repo = Repo.create(
            self.sandbox, f"github/{REPOSITORY}.git", "--bare", f"--object-format={object_format}"
        )
        with (self.repo.path / "config").open("a") as config:
            config.write("[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true\n")
        self.repository = {"full_name": REPOSITORY, "default_branch": "main"}
        self.api = Api()

    def upload(self, *refspecs):
        """Copy the clone's branches and tags, and whatever else `refspecs` name."""
        everything = ("refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")
        self.clone.git("push", "-qf", self.repo.path, *everything, *refspecs)

    def pull_request(self, base="main", author="ana", number=1):
        """Open or update a pull request from the current branch, and return the event's payload."""
        self.upload(f"HEAD:refs/pull/{number}/head")
        branch = self.clone.git("branch", "--show-current")
        pull = {
            "number": number,
            "state": "open",
            "user": account(author),
            "base": {"ref": base, "sha": self.clone.rev(f"refs/heads/{base}"), "repo": self.repository},
            "head": {"ref": branch, "sha": self.clone.rev(), "repo": self.repository},
        }
        self.api.pulls[number] = pull
        return copy.deepcopy(self.payload(author, action="synchronize", number=number, pull_request=pull))

    def force_push(self, moves_reviews=False, number=1):
        """Update a pull request by a forced push. GitHub moves its approving reviews to the new head, or does not."""
        head = self.pull_request(number=number)["pull_request"]["head"]["sha"]
        self.api.event(FORCED_PUSH, head, number)
        for review in self.api.reviews.get(number, []):
            if moves_reviews and review["state"] == "APPROVED":
                review["commit_id"] = head

    def issue_comment(self, login, body, number=1):
        """Comment on a pull request, or on an issue if none has that number, and return the event's payload."""
        issue = {"number": number, "state": "open", "user": account("ana")}
        if pull := self.api.pulls.get(number):
            url = f"{self.api.url}/repos/{REPOSITORY}/pulls/{number}"
            issue.update(state=pull["state"], user=pull["user"], pull_request={"url": url})
        return self.payload(
            login, action="created", issue=issue, comment=self.api.comment(login, body, number)
        )

    def review(self, login, state="APPROVED", number=1):
        """Review a pull request's head, and return the payload of the workflow_run event, as for a fork."""
        head = self.api.pulls[number]["head"]["sha"]
        self.api.review(login, head, state, number)
        run = {"display_title": str(number), "head_sha": head, "pull_requests": [], "conclusion": "success"}
        return self.payload(login, action="completed", workflow_run=run)

    def retest(self, suites, number=1, run=None):
        """End a run of cco-retest.yml with these results, and return the payload of the workflow_run event."""
        pull = self.api.pulls[number]
        head = pull["head"]["sha"]
        results = Results(self.clone.git("merge-base", pull["base"]["ref"], head), head, suites)
        run = run or self.api.start_run(number)
        self.api.end_run(run, zipped(write_results(results)))
        return self.payload("ana", action="completed", workflow_run=run)

    def merge_group(self, number=1, onto=None, method="merge"):
        """Queue a pull request on its base, or on an earlier entry, and return the event's payload."""
        pull, git = self.api.pulls[number], self.clone.git
        base, head = pull["base"]["ref"], pull["head"]["sha"]
        onto = onto or self.clone.rev(f"refs/heads/{base}")
        if method == "rebase":
            branch = git("branch", "--show-current")
            git("rebase", "-q", "--force-rebase", onto, head)
            queued = self.clone.rev()
            git("switch", "-q", branch)
        else:
            parents = ("-p", onto) if method == "squash" else ("-p", onto, "-p", head)
            queued = git(
                "commit-tree", "-m", "Queue", *parents, git("merge-tree", "--write-tree", onto, head)
            )
        ref = f"refs/heads/gh-readonly-queue/{base}/pr-{number}-{onto}"
        self.upload(f"{queued}:{ref}")
        group = {"base_ref": f"refs/heads/{base}", "base_sha": onto, "head_ref": ref, "head_sha": queued}
        return self.payload("ben", action="checks_requested", merge_group=group)

    def push(self, before=None, sender="ana"):
        """Push the current branch, and return the event's payload."""
        self.upload()
        after = self.clone.rev()
        return self.payload(
            sender,
            ref=self.clone.git("symbolic-ref", "HEAD"),
            before=before or "0" * len(after),
            after=after,
            created=before is None,
            deleted=False,
            forced=False,
            pusher={"name": sender},
        )

    def payload(self, sender, **fields):
        return {"repository": self.repository, "sender": account(sender), **fields}

    def run(self, event, payload, inputs=None, env=None):
        """Run `cco action` in an empty workspace. A payload given as text is written as it is."""
        job = Path(tempfile.mkdtemp(prefix="job-", dir=self.sandbox.root))
        workspace, output, summary = job / "workspace", job / "output", job / "summary"
        workspace.mkdir()
        output.touch()
        summary.touch()
        is_text = isinstance(payload, str)
        (job / "event.json").write_text(payload if is_text else json.dumps(payload))
        inputs = {"token": "dummy-token", "comment": "false", "status": "false", **(inputs or {})}
        variables = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTOR": "ana" if is_text else payload["sender"]["login"],
            "GITHUB_API_URL": self.api.url,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": job / "event.json",
            "GITHUB_OUTPUT": output,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": "1",
            "GITHUB_SERVER_URL": (self.sandbox.root / "github").as_uri(),
            "GITHUB_STEP_SUMMARY": summary,
            "GITHUB_WORKSPACE": workspace,
            **{f"INPUT_{name.upper()}": value for name, value in inputs.items()},
            **(env or {}),
        }
        result = self.sandbox.cco("action", cwd=workspace, env=variables)
        return Job(result, workspace, parse_outputs(output.read_text()), summary.read_text())
