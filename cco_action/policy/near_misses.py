"""Files that look like policy, but that cco does not read because of their name or their folder."""

import re
from collections.abc import Callable, Iterable, Iterator

from cco_action.model.tree import FOLDER, FileTree
from cco_action.policy import names

# Hooks look for near misses on every commit, so they open no more folders than this below any one.
_MAX_FOLDERS = 6
_MAX_SENTENCES = 10

# Notepad adds .txt, and an editor that hides extensions adds a second .yaml.
_EXTENSIONS = re.compile(r"(?:\.(?:ya?ml|json|toml|txt))*\s*$")
_SEPARATORS = re.compile(r"[-_.\s]")

_CONFIG_STEMS = ("cco", "ccorc", "ccoconfig", "ccopolicy")
_CONFIG_FOLDERS = ("github", "config", "cco")
_TASK_FOLDER = "agentos"
_ROUTER_FOLDERS = ("workflows", "workflow")


def near_misses(files: FileTree) -> list[str]:
    """One sentence for each such file: that it is ignored, and the name to give it."""
    return near_misses_among(
        _paths_worth_a_look(files),
        exists=lambda file: bool(files.entry(files.resolve(file).path or file)),
        real_path=lambda file: files.resolve(file).path,
    )


def near_misses_among(
    paths: Iterable[str], exists: Callable[[str], bool], real_path: Callable[[str], str | None]
) -> list[str]:
    """`real_path` follows links: a file that a policy file links to is read, whatever its name."""
    sentences = []
    for path in sorted(paths):
        meant = _file_meant_by(path)
        if not meant or path in (meant, real_path(meant)):
            continue
        if exists(meant):
            sentences.append(f"cco ignores {path}: move its settings into {meant}, and remove it.")
        else:
            sentences.append(f"cco ignores {path}: rename it to {meant}.")
    return sentences[:_MAX_SENTENCES]


def _file_meant_by(path: str) -> str | None:
    *folder_names, name = path.split("/")
    folders = [_letters(folder) for folder in folder_names]
    stem = _stem(name)
    is_in_dot_cco = folder_names == [".cco"] and stem in ("config", "policy")
    if is_in_dot_cco or _means_config(folders, name, stem):
        return names.CONFIG
    if folders[:1] == ["github"]:
        folders = folders[1:]
    if folders == [_TASK_FOLDER]:
        return _TASK_FILES_BY_STEM.get(stem)
    is_in_router_folder = len(folders) == 2 and folders[0] == _TASK_FOLDER and folders[1] in _ROUTER_FOLDERS
    if is_in_router_folder and _TASK_FILES_BY_STEM.get(stem) == names.ROUTER:
        return names.ROUTER
    return None


def _means_config(folders: list[str], name: str, stem: str) -> bool:
    if name.lower() in ("cco", "cco.txt", "cco.json"):
        return False  # more likely a script that starts cco, or its saved output
    if not folders:
        return stem in _CONFIG_STEMS
    if len(folders) > 1 or folders[0] not in (*_CONFIG_FOLDERS, _TASK_FOLDER):
        return False
    return stem in _CONFIG_STEMS


def _letters(name: str) -> str:
    return _SEPARATORS.sub("", name.lower())


def _stem(name: str) -> str:
    """The same for `write-policy.yaml` and `Write_Policy.yml`, and for `tasks.yaml` and `task.yaml`."""
    return _letters(_EXTENSIONS.sub("", name.lower()[:100], count=1)).removesuffix("s")


_TASK_FILES_BY_STEM = {
    _stem(names.schema_name(file)): file for file in names.POLICY_FILES if file != names.CONFIG
} | {"route": names.ROUTER}


def _paths_worth_a_look(files: FileTree) -> Iterator[str]:
    if not files.root:
        return
    top = files.objects.tree(files.root)
    yield from (name for name, entry in top.items() if "cco" in name.lower() and entry.mode != FOLDER)
    for folder in _folders_named(files, files.root, (*_CONFIG_FOLDERS, _TASK_FOLDER)):
        inner_folders = _folders_named(files, top[folder].oid, _inner_folders_of(folder))
        for path in (folder, *(f"{folder}/{inner}" for inner in inner_folders)):
            yield from (f"{path}/{name}" for name in files.files(path))


def _inner_folders_of(folder: str) -> tuple[str, ...]:
    if _letters(folder) == _TASK_FOLDER:
        return _ROUTER_FOLDERS
    return (_TASK_FOLDER,)


def _folders_named(files: FileTree, tree: str, wanted: tuple[str, ...]) -> list[str]:
    children = files.objects.tree(tree)
    found = [name for name, entry in children.items() if entry.mode == FOLDER and _letters(name) in wanted]
    return found[:_MAX_FOLDERS]
