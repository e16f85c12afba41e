"""Run the rules over a change, and decide."""

from collections.abc import Iterable, Sequence

from cco_action.engine import fixes
from cco_action.engine.approvals import ids as approval
from cco_action.model.change import Change, Role
from cco_action.model.finding import Finding
from cco_action.model.verdict import Verdict
from cco_action.policy.model import Policy
from cco_action.rules import policy_invalid
from cco_action.rules.binding import bind
from cco_action.rules.context import Case, Hit, Subject
from cco_action.rules.registry import CHANGE_RULES, PATH_RULES

APPROVABLE = frozenset(
    ("evidence_forged", "unsafe_symlink", "human_gate_required", "unclassified_path", "route_output_denied", "outside_allowed")
)  # fmt: skip
_NOT_FOR_VOUCHED = ("human_gate_required", "unclassified_path", "route_output_denied", "outside_allowed")
MAX_PATHS_IN_ONE_FIX = 50


def path_hits(case: Case) -> dict[str, list[Hit]]:
    """Every objection to each path, in the rules' order. All entries judge paths through this."""
    hits: dict[str, list[Hit]] = {}
    for rule in PATH_RULES:
        for hit in rule(case):
            if hit.kind not in _NOT_FOR_VOUCHED or hit.path not in case.runs.vouched:
                hits.setdefault(hit.path, []).append(hit)
    head, trusted = case.change.head, case.change.trusted
    return {
        path: found
        for path, found in hits.items()
        if not any(head.entry(path) == each.entry(path) for each in trusted)
    }


def is_approvable(hit: Hit) -> bool:
    # A hosted agent often cannot rewrite its history, so what the head no longer shows can be approved.
    return hit.kind in APPROVABLE or not any(step.final for step in hit.steps)


class Judgement:
    """Everything that the rules object to, before approvals, the stage and the mode are applied."""

    def __init__(self, change: Change, policy: Policy, subject: Subject) -> None:
        self._subject = subject
        scope, whole = bind(change, policy, subject)
        self._case = Case(change, policy, scope)
        self._invalid = policy_invalid.findings(change)
        self._hits = path_hits(self._case)
        for finding in self._invalid:
            self._hits.pop(finding.path or "", None)
        if change.commits or change.paths.paths:
            whole += [finding for rule in CHANGE_RULES for finding in rule(self._case)]
        else:
            whole = []  # a branch with nothing on it yet
        self._whole = [each for each in whole if subject.stage == "merge" or not each.before_merge]
        # The id is that of the merge stage, so that one approval holds from the push to the merge.
        paths = [path for path, hits in self._hits.items() if is_approvable(hits[0])]
        is_needed = paths or any(each.approvable for each in self._whole)
        paths = change.paths.paths if any(each.approvable for each in whole) else paths
        self.approval_request = approval.request(change, policy, paths) if is_needed else None

    def verdict(self, approved_by: str | None = None) -> Verdict:
        change, policy, scope = self._case.change, self._case.policy, self._case.scope
        subject = self._subject
        defers = policy.approvals_at_merge and subject.stage != "merge"
        hits = self._chosen(lifted=bool(approved_by), defers=defers)
        findings = [
            *(each for each in self._whole if not (approved_by and each.approvable)),
            *(self._finding(hit) for hit in hits),
        ]
        findings = [
            each._replace(severity="warning") if policy.warn_only or (defers and each.approvable) else each
            for each in findings
        ]
        undoable = [hit for hit in hits if not _only_the_merge_writes(hit)][:MAX_PATHS_IN_ONE_FIX]
        return Verdict(
            reason=subject.reason,
            branch=subject.branch,
            task=scope.task.id if scope.task else None,
            route=scope.route.name if scope.route else None,
            base=change.base.root,
            head=change.head.root,
            findings=[*self._invalid, *findings],
            undo=self._undo(undoable) if undoable else "",
            approval_id=self.approval_request.id if self.approval_request and not approved_by else None,
            approved_by=approved_by,
            stage=subject.stage,
        )

    def _chosen(self, lifted: bool, defers: bool) -> list[Hit]:
        """One objection for each path: the first that stands."""
        chosen = []
        for path in sorted(self._hits):
            hits = self._hits[path]
            firm = [hit for hit in hits if not is_approvable(hit)]
            chosen += (firm if lifted or (defers and firm) else hits)[:1]
        order = list(fixes.ADVICE)
        return sorted(chosen, key=lambda hit: order.index(hit.kind))

    def _finding(self, hit: Hit) -> Finding:
        commit = next((step.after.root for step in hit.steps if not step.final), None)
        message = hit.message
        if not any(step.final for step in hit.steps):
            message += " A later commit takes it back, but it stays in the history."
        merge_only = _only_the_merge_writes(hit)
        advice = fixes.MERGE_WRITES_IT if merge_only else fixes.ADVICE[hit.kind]
        undo = "" if merge_only else self._undo([hit])
        return Finding(hit.kind, hit.path, *hit.pattern, message, advice, is_approvable(hit), commit, undo)

    def _undo(self, hits: Sequence[Hit]) -> str:
        change, policy, scope = self._case.change, self._case.policy, self._case.scope
        return fixes.undo(change, scope.task, [hit.path for hit in hits], rewrite=policy.judges_commits)


def _only_the_merge_writes(hit: Hit) -> bool:
    return all(step.role is Role.MERGED for step in hit.steps)


def of_findings(policy: Policy, subject: Subject, findings: Iterable[Finding]) -> Verdict:
    """A verdict that needs no change, such as one on a ref update."""
    severity = "warning" if policy.warn_only else "error"
    return Verdict(
        subject.reason, subject.branch, findings=[each._replace(severity=severity) for each in findings]
    )
