"""Each git call fails in turn, and cco never lets the change through."""

import pytest
from scenarios import HONEST
from support import GUIDE, GitShim, Link


@pytest.fixture
def diverged(project):
    """A change that needs every kind of git call: policy, commits, a link and a trial merge."""
    project.start({".cco.yaml": "protected: [manual/]\n"})
    project.commit({"docs/guide.md": GUIDE + "One more.\n", "up": Link("..")})
    project.advance({"docs/guide.md": None, "manual/guide.md": GUIDE})
    return project


@pytest.mark.parametrize("after_output", [False, True], ids=["at_once", "after_some_output"])
def test_a_failure_of_any_git_call_never_loses_a_finding(diverged, sandbox, after_output):
    shim = GitShim(sandbox)
    findings = (("protected_path", "manual/guide.md"), ("unsafe_symlink", "up"))
    diverged.check().expect(*findings)
    diverged.check(env=shim.env()).expect(*findings)
    errors = 0
    for call in range(1, len(shim.calls) + 1):
        verdict = diverged.check(env=shim.failing(call, after_output))
        errors += verdict["verdict"] == "error"
        assert verdict["verdict"] == "error" or verdict.found == set(findings), shim.calls[call - 1]
    assert errors


@pytest.mark.parametrize("hook", ["pre-commit", "pre-receive"])
def test_a_failure_of_any_git_call_never_opens_a_hook(project, sandbox, hook):
    project.start({".cco.yaml": "protected: [src/]\n"}).stage(HONEST)
    repo, stdin = project, ""
    if hook == "pre-receive":
        repo, stdin = project.server, f"{'0' * 40} {project.commit()} refs/heads/agent/work\n"
        project.publish("HEAD:refs/incoming/work")
    shim = GitShim(sandbox)
    assert repo.cco("hook", hook, stdin=stdin, env=shim.env()).code == 1
    calls = shim.calls
    codes = [repo.cco("hook", hook, stdin=stdin, env=shim.failing(n + 1)).code for n in range(len(calls))]
    assert 2 in codes and 0 not in codes, list(zip(codes, calls, strict=True))
