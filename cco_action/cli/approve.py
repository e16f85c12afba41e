"""cco approve"""

import os
import sys
from argparse import ArgumentParser, Namespace

from cco_action.cli.check import ask_from, subject_arguments
from cco_action.cli.options import word
from cco_action.cli.output import answer
from cco_action.engine.approvals import signing
from cco_action.engine.approvals.signatures import require_key
from cco_action.engine.trust import find_trust
from cco_action.escape import printable
from cco_action.git.repo import Repo
from cco_action.report import changes, text
from cco_action.report.style import painter
from cco_action.text import counted


def arguments(name: str, parser: ArgumentParser) -> None:
    parser.add_argument(
        "--key", metavar="FILE", required=True, help="your SSH key, which approvers.ssh must list"
    )
    parser.add_argument("--yes", action="store_true", help="do not ask")
    parser.add_argument(
        "--message",
        "-m",
        metavar="TEXT",
        type=word,
        default="Approve gated changes",
        help="the commit's message",
    )
    subject_arguments(parser)
    parser.set_defaults(head=None, staged=False, stage="merge", agent=True, actor=None)


def run(options: Namespace) -> int:
    out = sys.stderr if options.json else sys.stdout
    key = os.path.expanduser(options.key)
    require_key(key)
    with Repo.open(options.project_root) as repo:
        trust = find_trust(repo, options.policy_ref)
        proposal = signing.propose(
            trust, ask_from(repo, options), lambda request: changes.render(request, painter(out))
        )
        verdict = proposal.verdict
        fields = {"approval_id": verdict.approval_id, "approved_by": verdict.approved_by, "commit": None}
        if not verdict.approval_id:
            out.write(text.render(verdict, painter(out)))
            line = (
                "No approval can lift this."
                if verdict.exit_code
                else "Nothing committed or staged needs an approval; git add an edit first."
            )
            answer(
                options.json,
                {"status": "not_approvable" if verdict.exit_code else "not_needed", **fields},
                [f"{line} Nothing was committed."],
            )
            return verdict.exit_code
        lifted = [each for each in verdict.findings if each.approvable]
        out.write(proposal.shown + "\nThis approval lifts:\n")
        out.writelines(f"  {each.kind}  {printable(each.path or each.message)}\n" for each in lifted)
        if not options.yes and not _confirmed():
            answer(options.json, {"status": "declined", **fields}, ["Not approved. Nothing was committed."])
            return 1
        name, commit = signing.record(trust, proposal, key, options.message, options.task_id)
    lines = [f"Approved {verdict.approval_id} as {name}, in commit {commit[:10]}. Next: git push"]
    if len(lifted) < len(verdict.findings):
        lines.append(
            f"No approval lifts {counted(len(verdict.findings) - len(lifted), 'other finding')}; see cco check."
        )
    answer(options.json, {"status": "approved", **fields, "approved_by": name, "commit": commit}, lines)
    return 0


def _confirmed() -> bool:
    sys.stdout.flush()
    print("Approve exactly this content? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
