"""How to take refused paths out of a change. A command stands in backticks, and running it clears the finding."""

from collections.abc import Collection, Sequence

from cco_action.escape import shell_word
from cco_action.model.change import Change, Role, Step
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.rules.case import Case

MAX_PATHS_IN_ONE_FIX = 50

_ASK_A_PERSON = "Leave this path as it is, and ask a person to make the change or to allow it in the policy."
_GLOB_CHARACTERS = "*?[\\"


def with_fixes(verdict: Verdict, case: Case) -> Verdict:
    if case.context.stage == "write":
        return verdict._replace(findings=[_before_the_write(finding) for finding in verdict.findings])
    findings, paths = [], []
    for finding in verdict.findings:
        if finding.path and _can_be_undone(finding):
            finding = finding._replace(undo=_undo(case, [finding.path]))
            paths.append(finding.path or "")
        findings.append(finding)
    if not paths:
        return verdict
    return verdict._replace(findings=findings, undo=_undo(case, paths[:MAX_PATHS_IN_ONE_FIX]))


def _before_the_write(finding: Finding) -> Finding:
    """Nothing has been written, so there is nothing to undo or to approve."""
    if finding.path and finding.approvable and finding.severity == "error":
        return finding._replace(advice=_ASK_A_PERSON)
    return finding


def _can_be_undone(finding: Finding) -> bool:
    """A finding at a line is mended there, and one that only the merge causes needs a rebase first."""
    return finding.line is None and finding.seen != "merge"


def _undo(case: Case, paths: Sequence[str]) -> str:
    """The command keeps a copy of all that it removes."""
    change = case.change
    pathspecs = " ".join(_pathspec(path) for path in paths if path in change.result.diff)
    pending = change.step(Role.PENDING)
    if pending:
        return _unstage(pending, pathspecs)
    if not change.can_squash:
        return "To take it out, start a new branch from the base and bring over only the allowed work."
    if case.policy.judges_commits:
        return _squash_without(case, pathspecs)
    return _restore_in_a_new_commit(change, pathspecs)


def _unstage(pending: Step, pathspecs: str) -> str:
    is_merge = len(pending.parents) > 1
    if is_merge:
        command = f"git restore --source={pending.parents[1].root} --staged -- {pathspecs}"
        return _instruction("To unstage it (the work tree keeps your edit)", command)
    is_first_commit = not pending.parents[0].root
    if is_first_commit:
        return _instruction("To unstage it", f"git rm --cached --force --quiet -- {pathspecs}")
    return _instruction(
        "To move the edit to the stash",
        f"git reset --quiet -- {pathspecs}",
        f"git stash push --quiet --include-untracked -- {pathspecs}",
    )


def _restore_in_a_new_commit(change: Change, pathspecs: str) -> str:
    return _instruction(
        "To take it out (uncommitted edits go to the stash)",
        "git stash --quiet",
        *_restore(change, pathspecs),
        "git commit --quiet --allow-empty -m 'Restore refused paths'",
    )


def _squash_without(case: Case, pathspecs: str) -> str:
    change, task = case.change, case.scope.task
    head = _short(change.head.root)
    commit = f"git commit --quiet --allow-empty -C {head}"
    if task:
        commit += f" --trailer {shell_word('Task-Id: ' + task.id)}"
    return _instruction(
        f"To squash the branch without it (the old commits stay at {head}, uncommitted edits go to the stash, "
        "and a pushed branch then needs a forced push)",
        "git stash --quiet",
        f"git reset --soft {_short(change.fork.root)}",
        *_restore(change, pathspecs),
        commit,
    )


def _restore(change: Change, pathspecs: str) -> list[str]:
    if not pathspecs:
        return []  # the paths are only in earlier commits
    return [f"git restore --source={_short(change.fork.root)} --staged --worktree -- {pathspecs}"]


def _instruction(purpose: str, *commands: str) -> str:
    return f"{purpose}, run in the repository's root: `{' && '.join(commands)}`"


def _short(commit: str | None) -> str:
    assert commit
    return commit[:12]


def _pathspec(path: str) -> str:
    """A shell word that names just this path to git."""
    stem = path.rstrip("\n")
    if stem != path:
        # The shell would drop a line break at the end of a command substitution, so a wildcard stands for it.
        escaped = "".join("\\" + char if char in _GLOB_CHARACTERS + ":" else char for char in stem)
        return shell_word(escaped + "?" * (len(path) - len(stem)))
    if path.startswith(":") or any(char in path for char in _GLOB_CHARACTERS):
        return shell_word(":(literal)" + path)
    return shell_word(path)


def with_unpushed(verdict: Verdict, branch: str, commits: Collection[str], policy_differs: bool) -> Verdict:
    """Say so when the cause may be work that a person has only on a local trusted branch."""
    push = f"push {branch} to the default branch's remote first"
    findings = []
    for finding in verdict.findings:
        if finding.commit in commits:
            advice = f"This commit is on your local {branch} only: if a person made it, {push}."
            finding = finding._replace(advice=advice, undo="")
            verdict = verdict._replace(undo="")
        elif policy_differs:
            advice = f"Your local {branch} has another policy: to use it, {push}. {finding.advice}"
            finding = finding._replace(advice=advice)
        findings.append(finding)
    return verdict._replace(findings=findings)
