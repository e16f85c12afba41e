"""What to do about a finding. A command stands in backticks, and running it clears the finding."""

from collections.abc import Collection, Sequence

from cco_action.escape import shell_word
from cco_action.model.change import Change, Role
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.policy.tasks import Task

ADVICE = {
    "protected_path": "Leave this path as it is; only a person may change it.",
    "evidence_tampered": "Recorded evidence stays as it is; start a new run for new work.",
    "immutable_path": "Put the change in a new file, or only add lines to an append-only one.",
    "forbidden_path": "Do the task without this path, or ask a person to change the task.",
    "evidence_forged": "Evidence counts only as cco's task commands wrote it; start a new run.",
    "unsafe_symlink": "Point the link at a file in the repository with a relative path, or ask for an approval.",
    "human_gate_required": "Ask a person to approve this, or to make the change on the default branch and push it first.",
    "unclassified_path": "Ask a person to add the path to the controlled list on the default branch, or to approve it.",
    "route_output_denied": "Move this to a task whose route allows it, or ask for an approval.",
    "outside_allowed": "Move this to a task that allows it, or ask for an approval.",
}
MERGE_WRITES_IT = "Files have moved on the base, so the merge would write here. Rebase on the base, then take this path out."


def undo(change: Change, task: Task | None, paths: Sequence[str], rewrite: bool) -> str:
    """How to take these paths out of the change, with a copy of all that is removed."""
    pending = change.step(Role.PENDING)
    words = " ".join(_pathspec(path) for path in paths if path in change.result.diff)
    if pending:
        if len(pending.parents) > 1:
            command = f"git restore --source={pending.parents[1].root} --staged -- {words}"
            return f"To unstage it (the work tree keeps your edit), run in the repository's root: `{command}`"
        if not pending.parents[0].root:
            return (
                f"To unstage it, run in the repository's root: `git rm --cached --force --quiet -- {words}`"
            )
        command = f"git reset --quiet -- {words} && git stash push --quiet --include-untracked -- {words}"
        return f"To move the edit to the stash, run in the repository's root: `{command}`"
    if not change.can_squash or not change.fork.root or not change.head.root:
        return "To take it out, start a new branch from the base and bring over only the allowed work."
    fork, head = change.fork.root[:12], change.head.root[:12]
    restore = [f"git restore --source={fork} --staged --worktree -- {words}"] if words else []
    if not rewrite:
        steps = ["git stash --quiet", *restore, "git commit --quiet --allow-empty -m 'Restore refused paths'"]
        return f"To take it out (uncommitted edits go to the stash), run in the repository's root: `{' && '.join(steps)}`"
    trailer = f" --trailer {shell_word('Task-Id: ' + task.id)}" if task else ""
    commit = f"git commit --quiet --allow-empty -C {head}{trailer}"
    steps = ["git stash --quiet", f"git reset --soft {fork}", *restore, commit]
    return (
        f"To squash the branch without it (the old commits stay at {head}, uncommitted edits go to the stash, "
        f"and a pushed branch then needs a forced push), run in the repository's root: `{' && '.join(steps)}`"
    )


def _pathspec(path: str) -> str:
    is_magic = path.startswith(":") or any(char in path for char in "*?[\\")
    # The shell would drop a line break at the end of a command substitution.
    ending = "?" * (len(path) - len(path.rstrip("\n")))
    if ending:
        return shell_word(
            "".join("\\" + char if char in "*?[\\:" else char for char in path.rstrip("\n")) + ending
        )
    return shell_word(":(literal)" + path if is_magic else path)


def with_unpushed(verdict: Verdict, branch: str, commits: Collection[str], policy_differs: bool) -> Verdict:
    """Say so when the cause may be work that a person has only on a local trusted branch."""
    push = f"push {branch} to the default branch's remote first"

    def mended(finding: Finding) -> Finding:
        if finding.commit in commits:
            return finding._replace(
                advice=f"This commit is on your local {branch} only: if a person made it, {push}.", undo=""
            )
        if policy_differs:
            return finding._replace(
                advice=f"Your local {branch} has another policy: to use it, {push}. {finding.advice}"
            )
        return finding

    blames_a_person = any(finding.commit in commits for finding in verdict.findings)
    return verdict._replace(
        findings=[*map(mended, verdict.findings)], undo="" if blames_a_person else verdict.undo
    )
