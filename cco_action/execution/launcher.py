"""How a program starts in a private clone: in the sandbox at the project's own path, or else in the clone's folder."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from cco_action.execution.clone_dependencies import CloneDependencies
from cco_action.execution.processes import ProgramStart
from cco_action.execution.sandbox.access import Access
from cco_action.execution.sandbox.bubblewrap import writable
from cco_action.execution.sandbox.sandbox import Sandbox
from cco_action.execution.work_trees import Redirection
from cco_action.git.process import user_environment


class CloneLauncher:
    """Turns a command into one that works on the clone's files, and not on the user's."""

    def __init__(
        self, redirection: Redirection, dependencies: CloneDependencies, sandbox: Sandbox | None
    ) -> None:
        self._redirection = redirection
        self._dependencies = dependencies
        self._sandbox = sandbox
        self.users_variables = self._with_stand_ins(redirection.variables(user_environment()))

    def launch(self, argv: Sequence[str], own_variables: Mapping[str, str], access: Access) -> ProgramStart:
        words = [self._redirected(word, access) for word in argv]
        if not self._sandbox:
            return ProgramStart(words, {**self.users_variables, **own_variables})
        _, files, root = self._redirection
        project = [writable(files, root), *self._dependencies.mounts()]
        return self._sandbox.launch(words, self.users_variables, own_variables, project, root, access)

    def _redirected(self, word: str, access: Access) -> str:
        if not os.path.isabs(word) or any(Path(word).is_relative_to(folder) for folder in access.writable):
            return word
        path = Path(word)
        for environment, stand_in in self._dependencies.outside_stand_ins:
            program = stand_in / "bin" / path.name
            if path.parent.resolve() in environment.script_folders and program.exists():
                return str(program)
        return self._redirection.path(word)

    def _with_stand_ins(self, variables: dict[str, str]) -> dict[str, str]:
        """Put the stand-in environments first on PATH, with that of the Python on PATH before the others."""
        for environment, stand_in in self._dependencies.outside_stand_ins:
            variables["PATH"] = f"{stand_in / 'bin'}{os.pathsep}{variables.get('PATH', os.defpath)}"
            for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
                if name in variables and Path(variables[name]).resolve() == environment.prefix.resolve():
                    variables["VIRTUAL_ENV"] = str(stand_in)  # uv and poetry install there
        return variables
