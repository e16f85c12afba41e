"""The plan of what a sandboxed program sees. All that it does not mention is read-only."""

import os
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path

_MOST_LINKS_IN_A_PATH = 40  # Linux's own limit


class Treatment(Enum):
    """What stands at a path in the sandbox. Only WRITABLE lets a write reach the user's files."""

    HIDDEN = auto()  # an empty file or folder
    TEMPORARY = auto()  # an empty folder that the run's commands share
    HOME = auto()  # an empty folder that keeps what setup writes
    TOOLCHAIN = auto()  # these three show the user's folder, under what setup wrote there
    PACKAGE_CACHE = auto()
    DOWNLOAD_CACHE = auto()
    BORROWED = auto()  # the user's file or folder, which seems writable
    CLEANED = auto()  # a copy of the user's file, without its credentials
    READ_ONLY = auto()
    WRITABLE = auto()


_HIDING = (Treatment.HIDDEN, Treatment.TEMPORARY, Treatment.HOME)
_OVERLAID = (Treatment.TOOLCHAIN, Treatment.PACKAGE_CACHE, Treatment.DOWNLOAD_CACHE, Treatment.BORROWED)


class View:
    """A treatment for each of some paths.

    The entry that is nearest above a path decides what is seen there. Of two for one path, the later counts.
    """

    def __init__(self) -> None:
        # bubblewrap gives every program a /dev of its own.
        self.entries: dict[Path, Treatment] = {Path("/dev"): Treatment.HIDDEN}
        self._links: dict[Path, str] = {}

    def copy(self) -> "View":
        other = View()
        other.entries, other._links = dict(self.entries), dict(self._links)
        return other

    def add(self, paths: Iterable[Path], treatment: Treatment) -> None:
        """Give these paths a treatment.

        Each entry is made at its real path, and the links on the way there are kept.
        """
        for path in paths:
            if not os.path.exists(path):
                continue
            real = self.follow(path)
            if treatment in _HIDING and _holds_the_system(real):
                continue
            if treatment is Treatment.READ_ONLY and self.entries.get(real) in _OVERLAID:
                continue  # readable already, and its tool may need to write
            self.entries[real] = treatment

    def follow(self, path: Path) -> Path:
        """The real path. Each link on the way will be there in the sandbox, even in a hidden folder."""
        real = Path("/")
        remaining = list(path.parts)
        links_left = _MOST_LINKS_IN_A_PATH
        while remaining and links_left:
            name = remaining.pop(0)
            real = real.parent if name == ".." else real / name
            if os.path.islink(real):
                self._links[real] = os.readlink(real)
                remaining[:0] = Path(self._links[real]).parts
                real = real.parent
                links_left -= 1
        return real

    def treatment_of(self, real: Path) -> Treatment:
        for path in (real, *real.parents):
            if path in self.entries:
                return self.entries[path]
        return Treatment.READ_ONLY

    def hides(self, real: Path) -> bool:
        return self.treatment_of(real) in _HIDING

    def leave_to_the_project(self, folders: Sequence[Path]) -> None:
        """Drop all that lies in these folders, where the run's own files must be seen."""
        self.entries = {path: each for path, each in self.entries.items() if not is_inside(path, folders)}
        self._links = {path: text for path, text in self._links.items() if not is_inside(path, folders)}

    def needed_entries(self) -> Mapping[Path, Treatment]:
        """The entries that change what is seen, outermost first."""
        needed = View()
        needed.entries = {}
        for path in sorted(self.entries, key=lambda path: len(path.parts)):
            if _has_an_effect(self.entries[path], needed.treatment_of(path)):
                needed.entries[path] = self.entries[path]
        if needed.entries.get(Path("/dev")) is Treatment.HIDDEN:
            del needed.entries[Path("/dev")]
        return needed.entries

    def needed_links(self) -> Mapping[Path, str]:
        """The links that lie in hidden folders, and so must be made anew."""
        return {path: text for path, text in self._links.items() if self.hides(path)}


def is_inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.parts[: len(folder.parts)] == folder.parts for folder in folders)


def _holds_the_system(folder: Path) -> bool:
    """Whether no program could run without this folder. System accounts have homes such as / and /usr/sbin."""
    return folder in map(Path, ("/", "/usr", "/usr/bin", "/usr/sbin", "/bin", "/sbin", "/etc", os.devnull))


def _has_an_effect(treatment: Treatment, around: Treatment) -> bool:
    if treatment is Treatment.HIDDEN:
        return around not in _HIDING
    if treatment is Treatment.READ_ONLY:
        return around in _HIDING or around is Treatment.DOWNLOAD_CACHE  # which is empty without overlays
    if treatment is Treatment.WRITABLE:
        return True  # a device works only on a mount of its own
    if treatment in _OVERLAID and around is Treatment.WRITABLE:
        return False
    return treatment is not around
