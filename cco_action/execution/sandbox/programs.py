"""Showing what PATH and a command line lead to, and no more of the hidden folders around it."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from cco_action.execution.dependencies import ENVIRONMENT_MARKS, is_virtual_environment
from cco_action.execution.sandbox.known_places import home_folder
from cco_action.execution.sandbox.view import Treatment, View, is_inside

_PROGRAM_FOLDERS = ("bin", "sbin", "shims", "condabin")
_SYSTEM_PROGRAM_FOLDERS = (Path("/usr/bin"), Path("/usr/sbin"), Path("/bin"), Path("/sbin"))
_LIBRARY_FOLDERS = ("lib", "lib64", "libexec", "include", "versions")
# A folder with one of these is an installation. ~/.docker and ~/.fly have a bin too, beside a login.
_INSTALLATION_MARKS = (*_LIBRARY_FOLDERS, *ENVIRONMENT_MARKS, "share", "pkg")
_SCRIPT_SUFFIXES = (".sh", ".bash", ".py", ".pyz", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".jar")
_INTERPRETER = re.compile(r"(ba|da|z)?sh|python[\d.]*|node|ruby|perl")
_NAMED_PATH = re.compile(r"(?<![\w})/.])(~|\$HOME|\$\{HOME\})?(/[\w.+@/-]+)")
_SCRIPT_HEAD_BYTES = 4096


class ProgramFinder:
    """Finds what programs need in order to run, and adds it to a view that already has its hidden folders."""

    def __init__(
        self,
        view: View,
        variables: Mapping[str, str],
        guarded: Sequence[Path],
        untrusted: Sequence[Path] = (),
    ) -> None:
        """Nothing in the folders `untrusted` is followed, since the run may have laid a link to a secret there."""
        self._untrusted = untrusted
        self._view = view
        self._variables = variables
        self._guarded = guarded
        self._seen: set[Path] = set()
        self._around_hidden: set[Path] = set()  # the hidden folders, and all above them
        for path in view.entries:
            if view.hides(path):
                self._around_hidden.update([path, *path.parents])

    def show_search_path(self) -> None:
        for name in os.get_exec_path(self._variables):
            if os.path.isabs(name) and os.path.isdir(name):
                self._show_program_folder(self._view.follow(Path(name)))

    def show_command(self, argv: Sequence[str], folder: Path) -> None:
        """Show the program, and the scripts among its arguments. Any other file that it names may be a secret."""
        if "/" in argv[0]:
            self._show_program(folder / argv[0])
        elif found := shutil.which(argv[0], path=self._variables.get("PATH")):
            self._show_program(folder / found)
        is_interpreter = _INTERPRETER.fullmatch(os.path.basename(argv[0]))
        for position, word in enumerate(argv[1:]):
            if os.path.isabs(word) and os.path.isfile(word):
                is_first_operand = is_interpreter and position == 0
                if is_first_operand or word.endswith(_SCRIPT_SUFFIXES) or _is_program(Path(word)):
                    self._show_program(Path(word))

    def show_code(self, paths: Iterable[Path]) -> None:
        """Show what a variable such as JAVA_HOME or PYTHONPATH names."""
        for path in filter(os.path.exists, paths):
            real = self._view.follow(path)
            if is_virtual_environment(real):
                self.show_installation(real)
            elif real not in self._around_hidden and not is_inside(real, self._guarded):
                self._show(real)

    def show_installation(self, top: Path) -> None:
        """Show an installation, or only its libraries if the folder holds other things too, as ~/.local does."""
        if not self._is_new(top):
            return
        if self._is_shared(top):
            if not is_inside(top, self._guarded):  # verify must never find the source of another work tree
                for name in _LIBRARY_FOLDERS:
                    self._show(top / name)
        elif is_virtual_environment(top):
            self._view.add([top], Treatment.TOOLCHAIN)  # wherever it lies, since setup may install there
            self._show_what_python_needs(top)
        elif any(os.path.exists(top / mark) for mark in _INSTALLATION_MARKS):
            self._show(top)

    def _show_program_folder(self, folder: Path) -> None:
        if folder in _SYSTEM_PROGRAM_FOLDERS:
            return
        if "node_modules" in folder.parts:
            self._show(_outermost_node_modules(folder))
            return
        if folder.name in _PROGRAM_FOLDERS:
            self.show_installation(folder.parent)
        is_loose = self._view.hides(folder)  # it is no part of an installation
        if is_loose and not self._is_shared(folder):
            self._show(folder)
        for entry in _entries(folder):
            is_link_to_elsewhere = entry.is_symlink() and "/" in os.readlink(entry)
            if (is_loose or is_link_to_elsewhere) and _is_program(Path(entry)):
                self._show_program(Path(entry))

    def _show_program(self, path: Path) -> None:
        if not os.path.isfile(path) or is_inside(path, self._untrusted):
            return
        real = self._view.follow(path)
        if real.parent in _SYSTEM_PROGRAM_FOLDERS or not self._is_new(real):
            return
        if "node_modules" in real.parts:
            self._show(_outermost_node_modules(real))
        elif real.parent.name in (*_PROGRAM_FOLDERS, "libexec"):
            self.show_installation(real.parent.parent)
        elif not self._is_shared(real.parent):
            self.show_installation(real.parent)
        self._show(real)
        head = _read_head(real)
        if head.startswith("#!"):  # a shim names its interpreter, or the program that it starts
            for named in filter(_is_program, self._paths_in(head)):
                self._show_program(named)

    def _show_what_python_needs(self, environment: Path) -> None:
        """Show the Python that an environment was made from, and its editable installs."""
        self._show_program(environment / "bin/python")
        if base := re.search(r"^home *= *(/.+)", _read_head(environment / "pyvenv.cfg"), re.MULTILINE):
            self._show_program(Path(base[1].strip(), "python3"))
        for pattern in ("*.pth", "__editable__*.py"):
            for file in environment.glob(f"lib/*/site-packages/{pattern}"):
                self.show_code(filter(_holds_python, self._paths_in(_read_head(file))))

    def _show(self, path: Path) -> None:
        if os.path.exists(path) and self._view.hides(self._view.follow(path)):
            self._view.add([path], Treatment.TOOLCHAIN if path.is_dir() else Treatment.READ_ONLY)

    def _is_shared(self, folder: Path) -> bool:
        """Whether it is more than one tool's folder: a home, a folder around a hidden one, or a work tree."""
        is_a_home = folder.parent.name in ("home", "Users")
        return is_a_home or folder in self._around_hidden or os.path.exists(folder / ".git")

    def _is_new(self, path: Path) -> bool:
        is_new = path not in self._seen
        self._seen.add(path)
        return is_new

    def _paths_in(self, text: str) -> Iterator[Path]:
        for from_home, name in _NAMED_PATH.findall(text):
            yield Path(f"{home_folder(self._variables)}{name}" if from_home else name)


def _is_program(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def _holds_python(folder: Path) -> bool:
    return os.path.isdir(folder) and (any(folder.glob("*.py")) or any(folder.glob("*/__init__.py")))


def _outermost_node_modules(path: Path) -> Path:
    """The whole node_modules around a path, since a package needs the ones beside it."""
    return Path(*path.parts[: path.parts.index("node_modules") + 1])


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _read_head(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return os.fsdecode(file.read(_SCRIPT_HEAD_BYTES))
    except OSError:
        return ""
