"""Runs one side's tests on one side's code, and never the same twice."""

from collections.abc import Sequence

from cco_action.content.dependencies.files import is_manifest
from cco_action.content.sources import language_of
from cco_action.model.results import Side
from cco_action.retest import endless
from cco_action.retest.launches import ResourceBounds, SuiteLaunch, SuiteLauncher, TreeToTest
from cco_action.retest.trees import MixedTrees

_INTERPRETED = ("python", "javascript", "typescript", "tsx")


class Combinations:
    """Launches the four combinations of old and new tests and code, and remembers what came of each."""

    def __init__(self, launcher: SuiteLauncher, trees: MixedTrees, widest: ResourceBounds) -> None:
        self.launcher = launcher
        self.trees = trees
        self.uses_new_helpers = False  # for the old tests on the new code
        self._widest = widest
        self._bounds_on_new_code: ResourceBounds | None = (
            None  # once an old test has shown itself endless there
        )
        self._launches: dict[
            tuple[str, bool], list[SuiteLaunch]
        ] = {}  # by tree, and whether they are repeats

    def tree(self, tests: Side, code: Side) -> str:
        return self.trees.of(tests, code, self.uses_new_helpers and (tests, code) == ("old", "new"))

    def whole(self, tests: Side, code: Side) -> SuiteLaunch:
        [launch] = self.launch(tests, code, None)
        return launch

    def launch(
        self, tests: Side, code: Side, wanted: Sequence[str] | None, is_repeat: bool = False
    ) -> list[SuiteLaunch]:
        """Run the `wanted` files, or all with None.

        An earlier launch is used again if it covers them: two combinations may be the same tree, as when only the tests
        change.
        """
        target, bounds = self._tree_to_test(tests, code, is_repeat), self._bounds(tests, code)
        earlier = self._launches.setdefault((target.tree, is_repeat), [])
        for launch in earlier:
            if launch.selection is None or (wanted and set(wanted) <= set(launch.selection)):
                return [launch]
        launches = [self.launcher.launch(target, wanted, bounds or self._widest)]
        if bounds:
            launches = endless.go_on_after(self.launcher, target, bounds, launches[0])
        earlier += launches
        return launches

    def new_test_files_with_old_helpers(self, wanted: Sequence[str]) -> SuiteLaunch:
        tree = self.trees.new_test_files_with_old_helpers()
        target = self._tree_to_test("old", "new")._replace(
            tree=tree, label="the new tests with the old helpers"
        )
        return self.launcher.launch(target, wanted, self._widest)

    def past_the_endless_tests(self, stopped: SuiteLaunch) -> SuiteLaunch:
        """Go on with the old tests on the new code after cco had to stop them.

        If the change's own tests come to an end, it has edited or removed one that does not.
        """
        own = self.whole("new", "new")
        if own.problem:
            return stopped
        self._bounds_on_new_code = endless.bounds_after([own], self._widest)
        [launch] = endless.go_on_after(
            self.launcher, self._tree_to_test("old", "new"), self._bounds_on_new_code, stopped
        )
        return launch

    def _tree_to_test(self, tests: Side, code: Side, is_repeat: bool = False) -> TreeToTest:
        tree, plain = self.tree(tests, code), self.trees.plain[code]
        has_own_manifests = any(map(is_manifest, self.trees.paths_between(tree, plain)))
        label = f"{'again, ' if is_repeat else ''}the {tests} tests on the {code} code"
        return TreeToTest(tree, tree if has_own_manifests else plain, label)

    def _bounds(self, tests: Side, code: Side) -> ResourceBounds | None:
        """The bounds for a launch, from what the same tests cost on the new code.

        Only the first run of all had to compile everything.
        """
        if code == "new":
            return self._bounds_on_new_code
        old, own = self._ended_on_new_code("old"), self._ended_on_new_code("new")
        is_interpreted = all(language_of(path) in _INTERPRETED for path in self.trees.test_files)
        ended = own if tests == "new" and own and is_interpreted else [*own, *old]
        return endless.bounds_after(ended, self._widest) if ended else None

    def _ended_on_new_code(self, tests: Side) -> list[SuiteLaunch]:
        first_tries = self._launches.get((self.tree(tests, "new"), False), [])
        return [launch for launch in first_tries if not launch.problem]
