"""A pull request's way from waiting for its test results to the merge queue."""

from support.approvals import EDIT_GATED, GATED
from support.retested import BEND, BENT, FIX, FIXED, HIDDEN, INPUTS, START, UNKNOWN


def judged(github, event, payload, *findings):
    """The verdict, which must have these findings, and the status that it left on the judged commit."""
    verdict = github.run(event, payload, INPUTS).verdict.expect(*findings)
    return verdict, github.api.state(verdict["head"])


def approval(github, verdict):
    return github.issue_comment("ben", f"/cco approve {verdict['approval_id']}")


def test_from_pending_through_a_refusal_and_its_approval_to_the_queue(project):
    github = project.start(START).github
    project.commit(BEND)
    assert judged(github, "pull_request_target", github.pull_request(), UNKNOWN)[1] == "pending"
    [waiting] = github.api.own_comments()
    assert waiting.splitlines()[1].startswith("### cco: waiting") and "skip ci" in waiting

    refusal, state = judged(github, "workflow_run", github.retest(BENT), HIDDEN)
    [comment] = github.api.own_comments()
    assert (state, "assert 4 == 7" in comment) == ("failure", True)
    assert judged(github, "merge_group", github.merge_group(), HIDDEN)[1] == "failure"

    assert judged(github, "issue_comment", approval(github, refusal))[1] == "success"
    project.advance({"other.py": "\n"})
    assert judged(github, "merge_group", github.merge_group(method="squash"))[1] == "success"

    project.commit({"more.py": "\n"})
    github.pull_request()
    assert judged(github, "workflow_run", github.retest(BENT), HIDDEN)[1] == "failure"


def test_a_comment_lifts_the_wait_and_the_other_findings_but_not_what_the_results_show(project):
    github = project.start(START).github
    project.commit({**BEND, **EDIT_GATED})
    waiting, state = judged(github, "pull_request_target", github.pull_request(), GATED, UNKNOWN)
    assert state == "failure"
    assert judged(github, "issue_comment", approval(github, waiting))[1] == "success"
    assert judged(github, "workflow_run", github.retest(BENT), HIDDEN)[1] == "failure"


def test_a_review_lifts_results_only_at_the_head_and_after_the_run(project):
    github = project.start(START).github
    earlier = project.commit({**BEND, **EDIT_GATED})
    project.commit({"more.py": "\n"})
    github.pull_request()
    run = github.api.start_run()
    assert judged(github, "workflow_run", github.review("ben"), UNKNOWN)[1] == "pending"
    ended = github.retest(BENT, run=run)
    github.api.roles["cy"] = "write"
    github.api.review("cy", earlier)
    refusal, _ = judged(github, "workflow_run", ended, HIDDEN)
    assert any("after their run has ended" in note for note in refusal["notes"])
    assert judged(github, "workflow_run", github.review("ben"))[1] == "success"
    assert judged(github, "merge_group", github.merge_group(method="rebase"))[1] == "success"


def test_who_needs_results(project):
    github = project.start(START).github
    project.commit({"README.md": "More.\n"})
    assert judged(github, "pull_request_target", github.pull_request())[1] == "success"
    project.commit(FIX)
    github.run("push", github.push(), INPUTS).verdict.expect()
    project.switch("-c", "feature/x")
    github.run("pull_request_target", github.pull_request(), INPUTS).verdict.expect(verdict="skipped")
    assert not github.api.seen("/actions/")
    project.commit({"README.md": "Less.\n"}, "Edit\n\nCo-authored-by: Claude <noreply@anthropic.com>")
    assert judged(github, "pull_request_target", github.pull_request(), UNKNOWN)[1] == "pending"


def test_a_second_pull_request_with_the_same_head_needs_its_own_run(project):
    github = project.start(START).github
    project.git("branch", "stable", "main")
    project.commit(FIX)
    github.pull_request()
    github.pull_request(base="stable", number=2)
    assert judged(github, "workflow_run", github.retest(FIXED))[1] == "pending"
    assert judged(github, "workflow_run", github.retest(FIXED, number=2))[1] == "success"


def test_the_queue_checks_results_against_the_pull_requests_own_merge_base(project):
    github = project.start(START, "feature/x").github
    shared = project.commit({"more.py": "\n"})
    github.pull_request(number=2)
    ahead = github.merge_group(2)["merge_group"]["head_sha"]
    project.switch("-c", "agent/work")
    project.commit(FIX)
    github.pull_request()
    queued = github.merge_group(onto=ahead)
    assert judged(github, "merge_group", queued, UNKNOWN)[1] == "failure"
    github.retest(FIXED)
    assert judged(github, "merge_group", queued)[1] == "success"

    github.repo.git("update-ref", "refs/heads/main", shared)
    verdict, _ = judged(github, "merge_group", queued, UNKNOWN)
    assert "merge base has changed" in verdict.finding["message"]
