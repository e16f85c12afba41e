"""What a path is to the runner."""

import pytest

from cco_action.git.shadow import GitDir
from cco_action.runner.workspace.in_place.layout import WatchedFolders, Zone

TOP = GitDir("", "/w/.git", "/w/.git", "sha1", False)
SUBMODULE = GitDir("lib/", "/w/.git/modules/lib", "/w/.git/modules/lib", "sha1", False)
MAIN = WatchedFolders("/w", [TOP, SUBMODULE])
LINKED = WatchedFolders("/w-2", [TOP._replace(own="/w/.git/worktrees/two")])


@pytest.mark.parametrize(
    ("layout", "path", "zone", "name"),
    [
        (MAIN, "/w/.gitignore", Zone.TREE, ".gitignore"),
        (MAIN, "/w/.git/config", Zone.CONTROL, ".git/config"),
        (MAIN, "/w/.git/unheard-of", Zone.CONTROL, ".git/unheard-of"),
        (MAIN, "/w/.git/objects/info/alternates", Zone.CONTROL, ".git/objects/info/alternates"),
        (MAIN, "/w/.git/objects/ab/cd", Zone.OBJECTS, ".git/objects/ab/cd"),
        (MAIN, "/w/.git/packed-refs.lock", Zone.REFS, ".git/packed-refs.lock"),
        (MAIN, "/w/.git/modules/lib/index", Zone.PRIVATE, ".git/modules/lib/index"),
        (MAIN, "/w/.git/worktrees/two/HEAD", Zone.FOREIGN, ".git/worktrees/two/HEAD"),
        (LINKED, "/w/.git/worktrees/two/HEAD", Zone.PRIVATE, ".git/HEAD"),
        (LINKED, "/w/.git/HEAD", Zone.FOREIGN, ".git/HEAD"),
        (LINKED, "/w/.git/hooks/pre-push", Zone.CONTROL, ".git/hooks/pre-push"),
    ],
)
def test_place(layout, path, zone, name):
    assert layout.place(path) == (zone, name)


def test_no_folder_is_scanned_twice():
    assert (MAIN.roots, LINKED.roots) == (["/w"], ["/w-2", "/w/.git"])
