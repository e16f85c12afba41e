"""eval-task: run the checks, look at the outputs, and put the real change to the gate."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cco_action.engine.actor import Actor, current_branch
from cco_action.engine.collect.ancestry import locate
from cco_action.engine.collect.index import being_merged
from cco_action.engine.judge.local import judge_local
from cco_action.engine.request import BranchRequest
from cco_action.evidence import layout, ledger, pins
from cco_action.git import history, trial
from cco_action.model.tree import FileTree
from cco_action.policy.model import Policy
from cco_action.policy.patterns import Dialect, Pattern, PatternList
from cco_action.report.progress import Progress
from cco_action.runner import verify
from cco_action.runner.processes import Supervisor
from cco_action.tasks import guidance, outputs
from cco_action.tasks.answer import Answer, Failure, checked
from cco_action.tasks.project import Project
from cco_action.tasks.record import Recorder, opened, page


class Work(NamedTuple):
    """The branch with everything in the work tree committed on top."""

    commit: str
    base: str | None
    files: FileTree
    changed: list[str]


def current_work(project: Project, base_name: str | None) -> Work:
    repo, trust = project.repo, project.trust
    scratch = PatternList(map(Pattern, trust.require_policy().runner.scratch), Dialect.ALLOW)
    tree = trial.tree_of_work_tree(repo, lambda path: bool(scratch.match(path)))
    commit = trial.commit(repo, tree, [repo.resolve("HEAD", "The head"), *being_merged(repo)])
    base = repo.resolve(base_name, "The base") if base_name else None
    forks = locate(repo, trust.tips.values(), base, [[commit]])[0].forks
    request = (commit, *forks) if forks else (repo.empty_tree, tree)
    return Work(
        commit,
        base,
        repo.files(commit),
        [path for path in history.diffs(repo, [request])[request] if pins.is_work(path)],
    )


def run_commands(root: Path, commands: Sequence[str], trusted: Policy) -> list[verify.Result]:
    verify.check_allowed(commands, trusted)
    if not commands:
        return []
    with tempfile.TemporaryDirectory(prefix="cco-") as logs, Supervisor(str(root), Progress()) as supervisor:
        return verify.run_all(commands, trusted, supervisor, Path(logs))


def eval_task(
    project: Project, task_id: str, run_id: str, notes: str | None, base_name: str | None
) -> Answer:
    with opened(project, task_id, run_id) as recorder:
        recorder.require_open()
    # With no lock held: the commands may take long, and may call cco themselves.
    results = run_commands(
        project.root, pins.verify_commands(recorder.run.pins), project.trust.require_policy()
    )
    with opened(project, task_id, run_id) as recorder:
        return evaluate(recorder, results, notes, base_name)


def evaluate(
    recorder: Recorder,
    results: Sequence[verify.Result],
    notes: str | None = None,
    base_name: str | None = None,
) -> Answer:
    project = recorder.project
    work = current_work(project, base_name)
    ask = BranchRequest(
        current_branch(project.repo),
        Actor(declared="eval-task asks"),
        "push",
        work.commit,
        work.base,
        recorder.task_id,
    )
    findings = [each for each in judge_local(project.trust, ask).findings if each.severity == "error"]
    failures = [
        Failure("verify_failed", each.summary, f"Put the work right, then: {recorder.command('eval-task')}")
        for each in results
        if not each.passed
    ]
    failures += _output_failures(recorder, work.changed, is_verified=bool(results))
    failures += [
        Failure(each.kind, f"{each.path + ': ' if each.path else ''}{each.message}", each.advice)
        for each in findings
    ]
    status = "failed" if failures else "passed"
    evaluated = {path: work.files.version(path) for path in work.changed}
    fields = {
        "files_digest": ledger.digest(ledger.line_of(evaluated)),
        "verify": [{"command": each.command, "status": each.status} for each in results],
    }
    # No output of a command goes in: evidence is committed, and output may hold secrets.
    report = page(
        "Eval", "eval-task", recorder.facts | {"Status": status, "Files Digest": fields["files_digest"]},
        verify_commands=[each.summary for each in results], problems=[f"{each.label}: {each.detail}" for each in failures[:200]],
        files=work.changed[:200], notes=notes,
    )  # fmt: skip
    recorder.add(
        "eval-task",
        {"status": status, "evaluated": evaluated, "base": base_name, **fields},
        {layout.EVAL: report},
    )
    return checked(failures, guidance.next_step(recorder), eval=f"{recorder.folder}/{layout.EVAL}", **fields)


def missing_outputs(recorder: Recorder) -> list[Failure]:
    missing = outputs.missing(recorder.project.root, recorder.run.pins["task"].get("outputs", ()))
    return [
        Failure(
            "missing_output",
            f"The output {name} is missing or empty.",
            f"Write it, then: {recorder.command('eval-task')}",
        )
        for name in missing
    ]


def _output_failures(recorder: Recorder, changed: list[str], is_verified: bool) -> list[Failure]:
    declared = recorder.run.pins["task"].get("outputs", ())
    made = (
        {name for output in declared for name in outputs.files_of(recorder.project.root, output)}
        if declared
        else set(changed)
    )
    failures = missing_outputs(recorder)
    if failures or is_verified or not made.isdisjoint(changed):
        return failures
    detail = f"The task has no verify commands, and the branch changes {'none of its outputs' if declared else 'nothing'}."
    return [Failure("nothing_done", detail, f"Do the work, then: {recorder.command('eval-task')}")]
