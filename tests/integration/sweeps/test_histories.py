"""Random histories with merges, against an oracle that looks at one commit at a time."""

import random

import pytest
from support import Repo
from support.history import History

PROTECTED = [f".context/{number}.md" for number in range(8)]
FREE = [f"src/{number}.py" for number in range(8)]
BRANCHES = ["agent/a", "agent/b", "agent/c"]


def ancestors(commit):
    seen, waiting = set(), [commit]
    while waiting:
        commit = waiting.pop()
        if commit not in seen:
            seen.add(commit)
            waiting += commit.parents
    return seen


def differing(one, other):
    return {path for path in PROTECTED if one.tree.get(path) != other.tree.get(path)}


def oracle(main, head):
    """The protected paths of the net change, and for each protected path the commits that touch it."""
    merge_base = max(ancestors(main) & ancestors(head), key=lambda commit: commit.mark)
    touched = {}
    for commit in ancestors(head) - ancestors(main):
        for path in set.intersection(*(differing(commit, parent) for parent in commit.parents)):
            touched.setdefault(path, set()).add(commit)
    return differing(merge_base, head), touched


def edited(rng, tree, paths, root):
    """Rewrite, delete or restore one file. No two texts are alike, so git sees no renames."""
    path = rng.choice(paths)
    text = rng.choice([f"{rng.getrandbits(128):x}", f"{rng.getrandbits(128):x}", None, root.tree.get(path)])
    return {name: value for name, value in {**tree, path: text}.items() if value is not None}


def merged(rng, parents):
    """Take each file from the side that changed it, and now and then from the wrong side."""
    base = max(set.intersection(*map(ancestors, parents)), key=lambda commit: commit.mark)
    tree = dict(base.tree)
    for path in PROTECTED + FREE:
        sides = [parent.tree.get(path) for parent in parents]
        changed = [side for side in sides if side != base.tree.get(path)]
        tree[path] = rng.choice(changed if changed and rng.random() < 0.9 else sides)
    return {path: text for path, text in tree.items() if text is not None}


def random_history(rng, policy):
    """Main is a straight line, so each branch has one merge base with it."""
    history = History()
    files = {path: f"{rng.getrandbits(128):x}" for path in PROTECTED[:5] + FREE[:5]}
    root = history.add({**files, ".cco.yaml": policy})
    tips = dict.fromkeys(["main", *BRANCHES], root)
    for _ in range(30):
        name = rng.choice(list(tips))
        others = [tip for tip in dict.fromkeys(tips.values()) if tip not in ancestors(tips[name])]
        if name != "main" and others and rng.random() < 0.4:
            parents = [tips[name], *rng.sample(others, min(len(others), rng.choice([1, 1, 2])))]
            rng.shuffle(parents)
            tree = merged(rng, parents)
            tree = edited(rng, tree, PROTECTED, root) if rng.random() < 0.15 else tree
        else:
            parents = [tips[name]]
            paths = PROTECTED if rng.random() < (0.7 if name == "main" else 0.2) else FREE
            tree = edited(rng, tips[name].tree, paths, root)
        tips[name] = history.add(tree, *parents)
    return history, tips


@pytest.mark.parametrize("seed", range(12))
def test_the_gate_agrees_with_the_oracle(sandbox, seed):
    net_only = seed % 4 == 3
    history, tips = random_history(random.Random(seed), f"history: {'net' if net_only else 'commits'}\n")
    repo = Repo.create(sandbox, "random.git", "--bare")
    ids = history.write(repo, {f"refs/heads/{name}": tip for name, tip in tips.items()})

    everything = set()
    for branch in BRANCHES:
        net, touched = oracle(tips["main"], tips[branch])
        expected = net if net_only else net | set(touched)
        everything |= expected
        verdict = repo.check("--head", branch, "--branch", branch)
        verdict.expect(*(("protected_path", path) for path in expected))
        for finding in verdict["findings"]:
            path = finding["path"]
            assert finding["approvable"] == (path not in net), finding
            if path in touched and not net_only:
                assert finding["commit"] in {ids[commit] for commit in touched[path]}, finding

    updates = "".join(f"{'0' * 40} {ids[tips[branch]]} refs/heads/{branch}\n" for branch in BRANCHES)
    pushed = repo.cco("hook", "pre-receive", stdin=updates)
    assert pushed.code == (1 if everything else 0), pushed.output
    assert {path for path in PROTECTED if path in pushed.output} == everything
