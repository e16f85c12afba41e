"""Which untracked files get a copy."""

from collections.abc import Collection, Iterator

from cco_action.runner.inventory import SIZE, Inventory, Stat, is_folder

DEPENDENCY_FOLDERS = frozenset(
    ("node_modules", "bower_components", ".venv", "venv", "site-packages", ".tox", ".nox", "Pods")
)
BLOCK = 4096  # each file counts as at least this, which also bounds how many are opened
MAX_FROM_A_PARTIAL_ENTRY = 2000

File = tuple[str, Stat]


def within_budget(
    inventory: Inventory, root: str, tracked: Collection[str], git_dirs: Collection[str], budget: float
) -> list[File]:
    """An entry is an untracked file or folder beside tracked ones. The smallest entries go first."""
    mixed = {root}
    for path in tracked:
        while (path := path.rpartition("/")[0]) not in mixed:
            mixed.add(path)
    entries = [
        list(_files(inventory, f"{folder}/{name}", found))
        for folder in mixed
        for name, found in inventory.get(folder, {}).items()
        if not any(f"{folder}/{name}" in known for known in (mixed, tracked, git_dirs))
    ]
    chosen: list[File] = []
    for entry in sorted(entries, key=_cost):
        part = (
            entry
            if _cost(entry) <= budget
            else sorted(entry, key=lambda file: file[1][SIZE])[:MAX_FROM_A_PARTIAL_ENTRY]
        )
        for file in part:
            if _cost([file]) <= budget:
                budget -= _cost([file])
                chosen.append(file)
    return chosen


def _cost(files: list[File]) -> int:
    return sum(max(found[SIZE], BLOCK) for _, found in files)


def _files(inventory: Inventory, path: str, found: Stat) -> Iterator[File]:
    if not is_folder(found):
        yield path, found
        return
    todo = [path]
    while todo:
        folder = todo.pop()
        listing = inventory.get(folder, {})
        if folder.rpartition("/")[2] not in DEPENDENCY_FOLDERS and "pyvenv.cfg" not in listing:
            for name, inner in listing.items():
                if is_folder(inner):
                    todo.append(f"{folder}/{name}")
                else:
                    yield f"{folder}/{name}", inner
