"""Builds long histories quickly, in one run of `git fast-import`."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Commit:
    """A whole tree, as {path: text}, and the commits that it follows."""

    mark: int
    tree: dict
    parents: tuple


class History:
    def __init__(self):
        self.commits = []

    def add(self, tree, *parents):
        self.commits.append(Commit(len(self.commits) + 1, tree, parents))
        return self.commits[-1]

    def write(self, repo, refs):
        """Store the commits, point `refs` ({name: Commit}) at them, and return {Commit: id}."""
        lines = []
        for commit in self.commits:
            lines += ["reset refs/scratch", "commit refs/scratch", f"mark :{commit.mark}"]
            lines += [f"committer Test <test@example.org> {1_700_000_000 + commit.mark} +0000", "data 0"]
            lines += [f"{'merge' if n else 'from'} :{parent.mark}" for n, parent in enumerate(commit.parents)]
            lines.append("deleteall")
            for path, text in commit.tree.items():
                lines += [f"M 100644 inline {path}", f"data {len(text.encode())}", text]
        for name, commit in refs.items():
            lines += [f"reset {name}", f"from :{commit.mark}"]
        lines += ["", *(f"get-mark :{commit.mark}" for commit in self.commits)]
        ids = repo.git("fast-import", "--quiet", "--force", stdin="\n".join(lines) + "\n").split()
        repo.git("update-ref", "-d", "refs/scratch")
        return dict(zip(self.commits, ids, strict=True))
