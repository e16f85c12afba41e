"""Approval by review in runs of the Action, from the refusal to the merge."""

from types import SimpleNamespace

from scenarios import HONEST
from support import ROUTED
from support.approvals import EDIT_GATED, GATED, Key
from support.github import REPORTING

from cco_action.engine.approvals.ids import versions
from cco_action.engine.approvals.reviewed import Reviewed
from cco_action.model.finding import Finding

CI = ".github/workflows/ci.yml"
EDIT_CI = {CI: "on: push\n"}
PROTECTED = ("protected_path", CI)
MARKED = "Run CI on push\n\nCo-authored-by: Claude <noreply@anthropic.com>"
POLICY = """\
version: 2
findings: {protected_path: approve}
human_gated: [.github/]
approvals_at: merge
approvers:
  reviews: true
"""


def start(project, branch="agent/work"):
    return project.start({".cco.yaml": POLICY}, branch).github


def squash_and_push(project, branch):
    """The verdict of the push event after a squash merge."""
    project.switch("main")
    before = project.rev()
    project.git("merge", "--squash", branch)
    project.commit(message=MARKED)
    return project.github.run("push", project.github.push(before)).verdict


def test_a_team_reviews_withdraws_reviews_again_and_squashes(project):
    github = start(project, "fix-ci")
    head = project.commit(EDIT_CI, MARKED)
    project.action(inputs=REPORTING).verdict.expect(PROTECTED)
    assert "An approving review counts" in github.api.own_comments()[0]
    for state in ("APPROVED", "CHANGES_REQUESTED", "APPROVED"):
        job = github.run("workflow_run", github.review("ben", state), REPORTING)
    assert job.verdict.expect()["approved_by"] == "ben"
    assert github.api.states(head) == ["failure", "success", "failure", "success"]
    squash_and_push(project, "fix-ci").expect(PROTECTED, verdict="warn")


def test_a_maintainer_who_works_alone_follows_the_refusal_to_the_merge(project):
    github = start(project, "fix-ci")
    head = project.commit(EDIT_CI, MARKED)
    refusal = project.action()
    assert "approvers.logins lists ana" in refusal.summary
    project.advance({".cco.yaml": POLICY + "  logins: [ana]\n"})
    github.upload()
    comment = github.issue_comment("ana", f"/cco approve {refusal.verdict['approval_id']}")
    github.run("issue_comment", comment, REPORTING).verdict.expect()
    assert github.api.state(head) == "success"
    squash_and_push(project, "fix-ci").expect(PROTECTED, verdict="warn")


def test_a_review_holds_through_a_rebase_and_covers_nothing_newer(project):
    github = start(project)
    project.commit(EDIT_CI)
    github.pull_request()
    github.review("ben")
    project.advance({"README.md": "Moved on.\n"})
    project.git("rebase", "main")
    github.force_push()
    project.commit({**HONEST, **EDIT_GATED})
    project.action().verdict.expect(GATED)
    project.commit({CI: "on: fork\n"})
    assert "review by ben does not cover" in project.action().summary
    project.commit(EDIT_CI)  # the unreviewed version stays in the history
    project.action().verdict.expect(PROTECTED, GATED)


def test_a_review_that_github_moved_lifts_nothing_in_the_queue_either_until_it_is_given_again(project):
    github = start(project)
    project.commit(HONEST)
    github.pull_request()
    github.review("ben")
    project.commit(EDIT_CI, "Change", "--amend")
    github.force_push(moves_reviews=True)
    project.commit({"src/more.py": "MORE = 1\n"})
    refusal = project.action()
    refusal.verdict.expect(PROTECTED)
    assert "The review by ben lifts nothing. The branch was force-pushed after it" in refusal.summary
    github.run("merge_group", github.merge_group()).verdict.expect(PROTECTED)
    github.run("workflow_run", github.review("ben")).verdict.expect()


def test_a_review_does_not_lift_what_only_earlier_commits_hold(project):
    github = start(project)
    project.commit({**EDIT_CI, **EDIT_GATED})
    project.commit({CI: None})
    github.pull_request()
    job = github.run("workflow_run", github.review("ben"))
    approval_id = job.verdict.expect(PROTECTED)["approval_id"]
    assert "That takes the comment" in job.summary
    github.run("issue_comment", github.issue_comment("ben", f"/cco approve {approval_id}")).verdict.expect()


def test_a_review_outlasts_a_signature_on_its_commit(project):
    key = Key(project.sandbox)
    github = project.start({".cco.yaml": f"{POLICY}  ssh: ['{key.signer}']\n"}).github
    unsigned = project.commit(EDIT_CI)
    key.approve(project).ok()
    github.pull_request()
    github.review("ben")
    project.git("reset", "--hard", unsigned)
    github.force_push()
    assert project.action().verdict.expect()["approved_by"] == "ben"


def test_a_review_of_a_commit_that_is_gone_lifts_nothing(project):
    github = start(project)
    project.commit(EDIT_CI)
    github.api.review("ben", "1" * 40)
    assert "could not be fetched" in " ".join(project.action().verdict.expect(PROTECTED)["notes"])


def test_a_review_holds_in_the_queue_but_not_for_other_content_there(project):
    github = start(project)
    project.commit(EDIT_CI)
    github.pull_request()
    github.review("ben")
    project.advance({"README.md": "Moved on.\n"})
    event = github.merge_group(method="squash")
    github.run("merge_group", event).verdict.expect()
    group = event["merge_group"]
    project.switch("--detach", group["head_sha"])
    group["head_sha"] = project.commit({CI: "on: fork\n"}, "Queue", "--amend")
    github.upload(f"HEAD:{group['head_ref']}")
    github.run("merge_group", event).verdict.expect(PROTECTED)


def test_a_review_covers_no_new_subject_in_an_unchanged_file():
    files = SimpleNamespace(file=lambda path: None)
    change = SimpleNamespace(fork=files, head=files, merged=files, touching=lambda path: [])
    seen = Finding("test_removed", "test_a.py", approvable=True, subject="test_one")
    reviewed = Reviewed({seen.key: {seen.path: versions(change, seen.path)}})
    assert reviewed.covers(change, seen)
    assert not reviewed.covers(change, seen._replace(subject="test_two"))
    assert not reviewed.covers(change, seen._replace(seen="merge"))


def test_a_review_of_a_gated_route_covers_every_path(project):
    policy = {".cco.yaml": "version: 2\napprovers: {reviews: true}\n"}
    github = project.start({**ROUTED, **policy}, "agent/T5").github
    project.commit(HONEST)
    github.pull_request()
    github.run("workflow_run", github.review("ben")).verdict.expect()
    project.commit({"src/more.py": "MORE = 1\n"})
    project.action().verdict.expect(("human_gate_required", None))
