"""The trees that a retest runs on: one side's tests with one side's code."""

from functools import cache, cached_property

from cco_action.content.comparison import MAX_FILE_BYTES, Comparison
from cco_action.content.retest.identity import ChangedTests
from cco_action.content.retest.named import possible_parent_modules
from cco_action.content.retest.sides import is_inert, is_shared
from cco_action.content.sources import is_test_settings, language_of
from cco_action.git import trial
from cco_action.git.repo import Repo
from cco_action.model.diff import TreeEntry
from cco_action.model.results import Side
from cco_action.model.tree import diff_between
from cco_action.policy.model import Policy
from cco_action.retest.shared_files import mixed


class MixedTrees:
    """Builds the git tree for each mix of tests and code, and writes it to `repo`, a private clone."""

    def __init__(self, repo: Repo, comparison: Comparison, changed: ChangedTests, policy: Policy) -> None:
        """`comparison` is of two trees."""
        self._repo = repo
        self._diff = comparison.diff
        self._changed = changed
        assert comparison.before.root and comparison.after.root
        self.plain: dict[Side, str] = {"old": comparison.before.root, "new": comparison.after.root}
        self._of_the_tests = {path for path in self._diff if changed.is_of_the_tests(path)}
        self._shared = {path for path in self._diff if is_shared(path)} - self._of_the_tests
        self._files = comparison.after
        self._policy = policy
        self._tree = cache(self._build)
        self.test_files = [path for path in self._diff if changed.holds_tests(path)]  # the changed ones

    def of(self, tests: Side, code: Side, with_new_helpers: bool = False) -> str:
        return self._tree(tests, code, with_new_helpers)

    def new_test_files_with_old_helpers(self) -> str:
        """On the new code."""
        new_versions = {path: self._entry(path, "new") for path in self.test_files}
        return trial.edited_tree(self._repo, self.of("old", "new"), new_versions)

    def paths_between(self, one: str, other: str) -> list[str]:
        return list(diff_between(self._files.at(one), self._files.at(other)))

    def code_differs(self) -> bool:
        differing = self.paths_between(self.plain["old"], self.of("old", "new"))
        return not all(is_inert(path, self._policy) for path in differing)

    def helpers_differ(self) -> bool:
        """Whether the change edits something of the tests' other than the files that hold them."""
        return not set(self.paths_between(self.of("old", "new"), self.plain["new"])) <= set(self.test_files)

    @cached_property
    def replaced_helpers(self) -> list[str]:
        """The old helpers and settings that the change edits or removes."""
        differing = self.paths_between(self.of("old", "new"), self.of("old", "new", with_new_helpers=True))
        return [path for path in differing if self._diff[path].old]

    def _build(self, tests: Side, code: Side, with_new_helpers: bool) -> str:
        edits: dict[str, TreeEntry | None] = {}
        for path in self._of_the_tests | self._shared:
            side = "new" if with_new_helpers and self._is_a_helper(path) else tests
            if side == code or self._comes_with_its_module(path, side):
                continue
            if path in self._of_the_tests:
                edits[path] = self._entry(path, side)
            else:
                edits[path] = self._mixed(path, self._entry(path, code), self._entry(path, side))
        return trial.edited_tree(self._repo, self.plain[code], edits) if edits else self.plain[code]

    def _comes_with_its_module(self, path: str, tests: Side) -> bool:
        """Whether it is a Rust module that only the code's side has, or holds the tests of one.

        Tests may have moved there with their code, and a `mod` line does not compile without its file.
        """
        if language_of(path) != "rust" or path not in self._diff or self._entry(path, tests):
            return False
        parents = possible_parent_modules(path)
        return path in self._shared or any(self._comes_with_its_module(each, tests) for each in parents)

    def _is_a_helper(self, path: str) -> bool:
        """Whether a path is the tests' code or settings. Data and snapshots are not: they hold what is expected."""
        if path in self._shared:
            return language_of(path) != "rust"
        may_help = is_test_settings(path) or path in self._changed.named or bool(language_of(path))
        return may_help and not self._changed.holds_tests(path)

    def _entry(self, path: str, side: Side) -> TreeEntry | None:
        return self._diff[path].old if side == "old" else self._diff[path].new

    def _mixed(
        self, path: str, of_the_code: TreeEntry | None, of_the_tests: TreeEntry | None
    ) -> TreeEntry | None:
        if not of_the_code and not of_the_tests:
            return None
        if not of_the_code:
            return self._without_its_code(path, of_the_tests)
        code, tests = self._content(of_the_code), self._content(of_the_tests)
        if not of_the_code.is_file or max(len(code), len(tests)) > MAX_FILE_BYTES:
            return of_the_code
        return self._stored(of_the_code, mixed(path, code, tests), code)

    def _without_its_code(self, path: str, of_the_tests: TreeEntry | None) -> TreeEntry | None:
        """What is left of a shared file that the code's side lacks: only pytest's settings work on their own."""
        if not of_the_tests or not path.endswith(("pyproject.toml", "setup.cfg")):
            return None
        settings = mixed(path, b"", self._content(of_the_tests))
        return self._stored(of_the_tests, settings, b"") if settings else None

    def _content(self, entry: TreeEntry | None) -> bytes:
        return self._repo.objects.blob(entry.oid, MAX_FILE_BYTES + 1) if entry and entry.is_file else b""

    def _stored(self, entry: TreeEntry, content: bytes, its_content: bytes) -> TreeEntry:
        if content == its_content:
            return entry
        return entry._replace(oid=self._repo.git.text("hash-object", "-w", "--stdin", stdin=content))
