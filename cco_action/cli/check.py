"""cco check"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib import import_module

from cco_action.cli.options import output_format, word
from cco_action.cli.output import print_json
from cco_action.engine.actor import ci_branch, current_actor, current_branch
from cco_action.engine.judge.local import judge_local
from cco_action.engine.request import BranchRequest
from cco_action.engine.trust import find_trust, short_name
from cco_action.errors import UsageError, as_cco_error
from cco_action.git.repo import Repo
from cco_action.model.verdict import Verdict
from cco_action.report import text
from cco_action.report.style import painter
from cco_action.rules.context import Stage


def check_options(parser: ArgumentParser) -> None:
    add_verdict_options(parser)
    add_results_option(parser)


def add_results_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--results", metavar="FILE", type=word, help="also judge what cco retest --save wrote"
    )


def add_verdict_options(parser: ArgumentParser) -> None:
    """The options that `check` and `retest` share."""
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--head", metavar="REF", type=word, help="the commit to judge (default: HEAD)")
    what.add_argument("--staged", action="store_true", help="judge the index against HEAD")
    add_change_options(parser)
    parser.add_argument("--actor", metavar="LOGIN", help="who made the change")
    parser.add_argument(
        "--agent", action="store_true", help="judge the change as an agent's, whatever its branch"
    )
    parser.add_argument(
        "--stage",
        choices=("push", "merge"),
        default="merge",
        help="merge, the default, adds the rules that apply before merge",
    )
    parser.add_argument(
        "--format", choices=("text", "json", "markdown", "sarif"), help="the output's format (default: text)"
    )


def add_change_options(parser: ArgumentParser) -> None:
    """The options that `check` and `approve` share."""
    parser.add_argument(
        "--base",
        metavar="REF",
        type=word,
        help="the branch to merge into (default: the nearest trusted branch)",
    )
    parser.add_argument("--branch", metavar="NAME", help="the name of the branch that is judged")
    parser.add_argument("--task-id", metavar="ID", help="the task (default: the one that the change names)")
    parser.add_argument(
        "--policy-ref", metavar="REF", type=word, help="read policy from here (default: the default branch)"
    )


def check_command(options: Namespace) -> int:
    def judge(repo: Repo) -> Verdict:
        if options.results:
            require_a_commit_for_results(options)
        return judge_local(
            find_trust(repo, options.policy_ref), with_results(branch_request(repo, options), options)
        )

    return print_verdict(options, judge)


def require_a_commit_for_results(options: Namespace) -> None:
    if options.staged:
        raise UsageError("Saved results are for a commit, and not for what is staged.", "Leave out --staged.")


def with_results(request: BranchRequest, options: Namespace) -> BranchRequest:
    if not options.results:
        return request
    from cco_action.engine.saved_results import read_results_file  # jsonschema is slow to import

    results = read_results_file(options.results)
    return request._replace(find_results=lambda change: results)


def print_verdict(options: Namespace, judge: Callable[[Repo], Verdict]) -> int:
    form = output_format(options)
    try:
        with Repo.open(options.project_root) as repo:
            verdict = judge(repo)
    except Exception as error:
        if form in ("text", "json"):
            raise
        # A reader of Markdown or SARIF must get the error in that format too.
        verdict = Verdict(error=as_cco_error(error))
    if form == "json":
        print_json(verdict.as_json())
    elif form == "text":
        sys.stdout.write(text.render(verdict, painter(sys.stdout)))
    else:
        sys.stdout.write(import_module(f"cco_action.report.{form}").render(verdict))
    return verdict.exit_code


def branch_request(repo: Repo, options: Namespace) -> BranchRequest:
    """What the options ask the engine to judge."""
    stage: Stage = "commit" if options.staged else options.stage
    head = None  # the index
    if not options.staged:
        head = repo.resolve(options.head or "HEAD", "The head")
    branch = _branch_name(repo, options, head)
    actor = current_actor(options.actor, options.agent)
    if not branch and not actor.declared:
        actor = actor._replace(declared="the commit is on no known branch")
    base = repo.resolve(options.base, "The base") if options.base else None
    return BranchRequest(branch, actor, stage, head, base, options.task_id or None)


def _branch_name(repo: Repo, options: Namespace, head: str | None) -> str | None:
    revision = options.head or "HEAD"
    name = short_name(options.branch or repo.full_name(revision) or "")
    if name:
        return name
    if revision == "HEAD" or head == repo.head:
        return current_branch(repo) or ci_branch()
    return None
