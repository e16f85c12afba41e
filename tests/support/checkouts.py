"""A tree of files as a test runner's reader sees it."""

from cco_action.content.inventory.files import OutlinedFiles
from cco_action.retest.runners.base import Checkout
from cco_action.retest.runners.known import runner_for


class Tree:
    def __init__(self, folder, files, variables=None):
        self.files = files
        self.root, self.stdout = folder / "tree", folder / "stdout"
        self.root.mkdir()
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text)
        (folder / "reports").mkdir()
        state = OutlinedFiles(files.get, [])
        self.checkout = Checkout(
            root=self.root,
            files=self.root,
            paths=list(files),
            tests_in=lambda path: state.tests(path),
            variables=variables or {"HOME": str(folder)},
            report_folder=folder / "reports",
            build_folder=folder / "build",
        )

    def runner(self, command, report=()):
        return runner_for(
            command, lambda path: self.files[path].encode() if path in self.files else None, report
        )

    def invocation(self, command, selection=None, report=()):
        return self.runner(command, report).invocation(self.checkout, selection)

    def read(self, command, report=()):
        return self.runner(command, report).read(self.checkout, self.stdout)
