"""cco approve"""

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import Any, TextIO

from cco_action.cli.check import add_change_options, add_results_option, branch_request, with_results
from cco_action.cli.options import word
from cco_action.cli.output import print_answer
from cco_action.engine import neighbours
from cco_action.engine.approvals import signing
from cco_action.engine.approvals.awaited import awaited_approvers, still_missing
from cco_action.engine.approvals.ids import Approver
from cco_action.engine.approvals.signatures import require_key
from cco_action.engine.trust import find_trust
from cco_action.escape import printable
from cco_action.git.repo import Repo
from cco_action.model.finding import GENERAL_APPROVERS
from cco_action.model.verdict import Verdict
from cco_action.report import changes, outline, text
from cco_action.report.style import painter
from cco_action.text import counted

_DEFAULT_MESSAGE = "Approve gated changes"


def approve_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--key", metavar="FILE", required=True, help="your SSH key, which approvers.ssh must list"
    )
    parser.add_argument("--yes", action="store_true", help="do not ask")
    parser.add_argument(
        "--message",
        "-m",
        metavar="TEXT",
        action="append",
        type=word,
        help="the commit's message",
    )
    add_change_options(parser)
    add_results_option(parser)
    parser.set_defaults(head=None, staged=False, stage="merge", agent=False, actor=None)


def approve_command(options: Namespace) -> int:
    out = sys.stderr if options.json else sys.stdout
    key = os.path.expanduser(options.key)
    require_key(key)
    with Repo.open(options.project_root) as repo:
        trust = find_trust(repo, options.policy_ref)
        request = branch_request(repo, options)
        as_a_whole = request.actor._replace(declared="cco approve takes the whole branch for an agent's work")
        proposal = signing.propose(
            trust,
            with_results(request._replace(actor=as_a_whole), options),
            lambda request: changes.render(request, painter(out)),
        )
        verdict = proposal.verdict
        if not verdict.approval_id:
            out.write(text.render(verdict, painter(out)))
            _print_nothing_to_approve(verdict, options.json)
            return verdict.exit_code
        out.write(proposal.shown)
        _list_lifted_findings(proposal, out)
        message = "\n\n".join(options.message or []) or signing.prepared_message(repo) or _DEFAULT_MESSAGE
        _list_commit(proposal.staged, message, out)
        if not options.yes and not _is_confirmed():
            print_answer(options.json, _fields("declined", verdict), ["Not approved. Nothing was committed."])
            return 1
        approver, commit = signing.record(trust, proposal, key, message, options.task_id)
        push = neighbours.push_command(repo, repo.branch) if repo.branch else None
    _print_approved(proposal, approver, commit, push, options.json)
    return 0


def _fields(status: str, verdict: Verdict) -> dict[str, Any]:
    return {
        "status": status,
        "approval_id": verdict.approval_id,
        "approved_by": verdict.approved_by,
        "commit": None,
    }


def _print_nothing_to_approve(verdict: Verdict, as_json: bool) -> None:
    if verdict.exit_code:
        status = "not_approvable"
        reason = "No approval can lift this under the present policy; each Fix above says what can."
    else:
        status = "not_needed"
        reason = "Nothing committed or staged needs an approval; git add an edit first."
    print_answer(as_json, _fields(status, verdict), [f"{reason} Nothing was committed."])


def _list_lifted_findings(proposal: signing.Proposal, out: TextIO) -> None:
    verdict, standing = proposal.verdict, {finding.key for finding in proposal.standing}
    out.write("\nThis approval lifts:\n")
    for finding in outline.one_for_each_cause(verdict.findings):
        if finding.approvable:
            out.write(f"  {finding.kind}  {printable(finding.path or finding.message)}\n")
            if finding.path and (finding.subject or finding.detail):
                out.write(f"    {printable(finding.whole_message)}\n")
            if finding.awaits != (GENERAL_APPROVERS,) and finding.key in standing:
                out.write(f"    {printable(still_missing(finding.awaits))}\n")


def _list_commit(paths: list[str], message: str, out: TextIO) -> None:
    subject = printable(message.partition("\n")[0])
    if not paths:
        out.write(f'It makes an empty commit, "{subject}".\n')
        return
    out.write(f'It commits all that is staged, as "{subject}" (-m gives another message):\n')
    out.writelines(f"  {printable(path)}\n" for path in paths)


def _is_confirmed() -> bool:
    sys.stdout.flush()
    print("Approve exactly this content? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _print_approved(
    proposal: signing.Proposal, approver: Approver, commit: str, push: str | None, as_json: bool
) -> None:
    verdict = proposal.verdict
    lines = [f"Approved {verdict.approval_id} as {approver.name}, in commit {commit[:10]}."]
    if others := [each for each in awaited_approvers(proposal.standing) if not approver.is_among(each)]:
        lines.append(f"{still_missing(others)} They run cco approve on top of this commit.")
    elif push:
        lines[0] += f" Next: {push}"
    remaining = [
        finding for finding in proposal.standing if finding.severity == "error" and not finding.approvable
    ]
    if remaining:
        lines.append(f"No approval lifts {counted(len(remaining), 'other finding')}; see cco check.")
    fields = _fields("approved", verdict) | {"approved_by": approver.name, "commit": commit}
    print_answer(as_json, fields, lines)
