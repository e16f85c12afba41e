"""husky 9. Git runs a stub in .husky/_, which `npm install` rewrites, and the stub runs .husky/NAME."""

from pathlib import Path

from cco_action.git.repo import Repo
from cco_action.hooks import script, shared_line
from cco_action.hooks.managers import InstalledHook
from cco_action.hooks.probe import Probe


def is_active(repo: Repo, usual: Path) -> bool:
    return usual.parent.name == "_" and shared_line.is_committable(repo, usual.parent)


def is_expected(repo: Repo) -> bool:
    folder = Path(repo.work_tree, ".husky")
    is_here = folder.is_dir() and shared_line.is_committable(repo, folder)
    return is_here and "husky" in script.read(Path(repo.work_tree, "package.json"))


def join(repo: Repo, usual: Path) -> InstalledHook:
    file = _project_hook(repo, usual)
    notes = [f"Commit {file} on the default branch. Its new line does nothing in a clone without cco's hook."]
    if is_active(repo, usual) and not usual.exists():
        notes.append("husky is not set up in this work tree, so no hook runs until you run `npm install`.")
    return InstalledHook(shared_line.add(repo, file), notes)


def leave(repo: Repo, usual: Path) -> list[Path]:
    if not (is_active(repo, usual) or is_expected(repo)):
        return []
    return shared_line.remove(repo, _project_hook(repo, usual))


def probe(repo: Repo, usual: Path) -> Probe | None:
    if not is_active(repo, usual):
        return None
    return shared_line.probe(repo, usual, _project_hook(repo, usual))


def calls_cco(repo: Repo, usual: Path) -> bool:
    return is_active(repo, usual) and shared_line.calls_cco(repo, _project_hook(repo, usual))


def _project_hook(repo: Repo, usual: Path) -> Path:
    if is_active(repo, usual):
        return usual.parent.parent / usual.name
    return Path(repo.work_tree, ".husky", usual.name)
