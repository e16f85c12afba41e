"""What keeps the hooks quick, counted and never timed."""

import json

import pytest
from scenarios import HONEST
from support import GitShim, Link, Repo
from support.history import History


def git_calls_for_a_push(sandbox, name, commits=1, files=1, branches=1):
    history = History()
    root = history.add(
        {".cco.yaml": "append_only: [logs/]\n", **{f"logs/{n}": "one\n" for n in range(files)}}
    )
    refs = {}
    for branch in range(branches):
        tip = root
        for step in range(1, commits + 1):
            logs = {f"logs/{n}": "one\n" + f"{branch} {n}\n" * step for n in range(files)}
            tip = history.add({**root.tree, **logs}, tip)
        refs[f"refs/incoming/{branch}"] = tip
    server = Repo.create(sandbox, name, "--bare")
    ids = history.write(server, {"refs/heads/main": root, **refs})
    updates = "".join(f"{'0' * 40} {ids[tip]} refs/heads/agent/{n}\n" for n, tip in enumerate(refs.values()))
    shim = GitShim(sandbox)
    server.cco("hook", "pre-receive", stdin=updates, env=shim.env()).ok()
    assert shim.calls
    return shim.calls


@pytest.mark.parametrize("what", ["commits", "files", "branches"])
def test_a_bigger_push_starts_no_more_git_processes(sandbox, what):
    small = git_calls_for_a_push(sandbox, "small.git", **{what: 2})
    large = git_calls_for_a_push(sandbox, "large.git", **{what: 40})
    assert len(large) == len(small), large


@pytest.mark.parametrize("entry", ["staged", "check", "action"])
def test_more_files_start_no_more_git_processes(project, sandbox, entry):
    project.start()
    shim, counts = GitShim(sandbox), []
    for size in (2, 30):
        project.stage({f"links/{n}": Link(f"../src/{n}.py") for n in range(size)})
        if entry == "staged":
            project.check("--staged", env=shim.env()).expect()
        else:
            project.commit()
            verdict = (
                project.check(env=shim.env()) if entry == "check" else project.action(env=shim.env()).verdict
            )
            verdict.expect()
        counts.append(len(shim.calls))
    assert 0 < counts[1] <= counts[0], shim.calls


def test_the_commit_hook_imports_no_heavy_package_for_policy_it_has_seen(project):
    project.start({".cco.yaml": "protected: [deploy/]\n"}).stage(HONEST)
    project.cco("hook", "pre-commit").ok()
    log = project.cco("hook", "pre-commit", env={"PYTHONPROFILEIMPORTTIME": "1"}).ok().stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "cco_action" in imported
    assert not imported & {"git", "jsonschema", "requests"}


def git_calls_for_forks(sandbox, name, size):
    """Branches that each fork at another commit, beside several trusted branches."""
    history = History()
    main = history.add({".cco.yaml": 'trusted_branches: ["release/*"]\n'})
    refs, tips = {}, []
    for number in range(size):
        main = history.add({**main.tree, "main": f"{number}\n"}, main)
        refs[f"refs/heads/release/{number}"] = history.add({**main.tree, "version": f"{number}\n"}, main)
        tips.append(history.add({**main.tree, "work": f"{number}\n"}, main))
    server = Repo.create(sandbox, name, "--bare")
    ids = history.write(server, {"refs/heads/main": main, **refs})
    updates = "".join(f"{'0' * 40} {ids[tip]} refs/heads/agent/{n}\n" for n, tip in enumerate(tips))
    shim = GitShim(sandbox)
    server.cco("hook", "pre-receive", stdin=updates, env=shim.env()).ok()
    return shim.calls


def git_calls_for_merges(sandbox, name, size):
    """One push of main that takes in many agents' branches."""
    history = History()
    start = main = history.add({".cco.yaml": "protected: [deploy/]\n"})
    refs = {}
    for number in range(size):
        work = {f"src/{number}": "x\n"}
        tip = refs[f"refs/heads/agent/{number}"] = history.add({**start.tree, **work}, start)
        main = history.add({**main.tree, **work}, main, tip)
    server = Repo.create(sandbox, name, "--bare")
    ids = history.write(server, {"refs/heads/main": start, **refs})
    shim = GitShim(sandbox)
    update = f"{ids[start]} {ids[main]} refs/heads/main\n"
    answer = server.cco("hook", "pre-receive", "--json", stdin=update, env=shim.env()).ok()
    assert len(json.loads(answer.stdout)["refs"]) == size + 1
    return shim.calls


@pytest.mark.parametrize("git_calls", [git_calls_for_forks, git_calls_for_merges])
def test_more_bases_start_no_more_git_processes(sandbox, git_calls):
    assert len(git_calls(sandbox, "large.git", 20)) == len(git_calls(sandbox, "small.git", 3))
