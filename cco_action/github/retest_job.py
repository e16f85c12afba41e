"""Get the test results that the retest job saved for a pull request, from the run that counts."""

from datetime import datetime

from cco_action.content.comparison import Comparison
from cco_action.content.retest.sides import could_matter
from cco_action.engine.saved_results import MAX_BYTES, read_results
from cco_action.errors import CcoError
from cco_action.github.artifacts import UnusableArtifact, read_file
from cco_action.github.records import Forge, PullRequest, WorkflowRun
from cco_action.github.rest import ApiError
from cco_action.model.change import Change
from cco_action.model.results import NoResults, Results
from cco_action.policy.model import Policy

WORKFLOW = "cco-retest.yml"
RESULTS_FILE = "cco-retest.json"

# GitHub's "Re-run" keeps the old event with its base, and is offered for only 30 days.
_START_A_RUN = "To start a new run, push a commit, or close and reopen the pull request."
_WAIT = (
    "Wait: the end of the run updates cco/gate. No run starts for a commit with [skip ci], during a conflict, "
    "while the run awaits a maintainer's approval, or for a pull request that is older than the workflow. "
    f"{_START_A_RUN}"
)


class RetestJob:
    """One pull request's retest job. After `results`, the attributes tell whether and when its run ended."""

    def __init__(self, forge: Forge, pull: PullRequest, policy: Policy) -> None:
        self._forge = forge
        self._pull = pull
        self._policy = policy
        self.is_awaited = False
        self.ended_at: datetime | None = None

    def results(self, change: Change) -> Results | NoResults:
        fork, head = change.fork.root, change.head.root
        if not could_matter(Comparison(change.fork, change.head, change.result.diff), self._policy):
            return Results(fork, head)
        try:
            return self._saved_results(fork, str(head))
        except CcoError as error:
            return NoResults(f"The results of {WORKFLOW} could not be read. {error.cause}", _advice_on(error))

    def _saved_results(self, fork: str | None, head: str) -> Results | NoResults:
        run = self._newest_run(head)
        if not run or run.state != "ended":
            self.is_awaited = True
            return NoResults(f"No run of {WORKFLOW} has ended for the commit {head[:10]}.", _WAIT)
        self.ended_at = run.updated_at
        found = self._read_artifact(run)
        if isinstance(found, NoResults):
            return found
        if found.head != head:
            advice = f"Have {WORKFLOW} check out the pull request's head, not its merge. {_START_A_RUN}"
            return NoResults(f"The results of {WORKFLOW} are for another commit than {head[:10]}.", advice)
        if found.fork != fork:
            reason = f"The pull request's merge base has changed since {WORKFLOW} ran the tests."
            return NoResults(reason, _START_A_RUN)
        if not found.suites:
            advice = (
                f"If the gate has the input agent, give {WORKFLOW} --agent for --agents-only. {_START_A_RUN}"
            )
            return NoResults(f"{WORKFLOW} ran no tests, but this change has agents' work.", advice)
        return found

    def _newest_run(self, head: str) -> WorkflowRun | None:
        for run in self._forge.runs(WORKFLOW, self._pull, head):
            if self._is_own(run, head) and run.state != "abandoned":
                return run
        return None

    def _is_own(self, run: WorkflowRun, head: str) -> bool:
        """Whether it is this pull request's run. Anyone can open another with the same commit, on any base."""
        pull = self._pull
        return (
            (run.event, run.head) == ("pull_request", head)
            and run.pull_number in (None, pull.number)
            and run.source in (None, (pull.head_repository, pull.branch))
        )

    def _read_artifact(self, run: WorkflowRun) -> Results | NoResults:
        name = f"cco-retest-{run.head}"
        artifacts = self._forge.artifacts(run, name)  # each attempt of the run may have left one
        if not artifacts:
            reason = f"The run {run.number} of {WORKFLOW} left no results, or they were deleted."
            return NoResults(reason, f"{self._forge.upload_advice} {_START_A_RUN}")
        newest = max(artifacts, key=lambda artifact: (artifact.created_at, artifact.id))
        try:
            found = read_results(read_file(self._forge, newest, RESULTS_FILE, MAX_BYTES))
        except UnusableArtifact as problem:
            return NoResults(f"The artifact {name} {problem}.", _START_A_RUN)
        if isinstance(found, NoResults):
            return found._replace(advice=f"Pin {WORKFLOW} to the same cco as the gate. {_START_A_RUN}")
        return found


def _advice_on(error: CcoError) -> str:
    if isinstance(error, ApiError) and error.status in (401, 403, 404):
        return (
            f"On the default branch, the gate needs the permission `actions: read`, and {WORKFLOW} must exist; "
            f"cco doctor checks both. {_START_A_RUN}"
        )
    return f"Comment /cco to try again. {_START_A_RUN}"
