"""The pattern language, by table and against git's own globs."""

import itertools
import random

import pytest
from support import Repo

from cco_action.policy.patterns import Dialect, Pattern, PatternList


def compile_list(dialect, *texts):
    return PatternList([Pattern(text, "test") for text in texts], dialect)


def matched(patterns, paths, **options):
    return [path for path in paths if patterns.match(path, **options)]


# (pattern, paths that it matches, paths that it does not)
IN_EVERY_LIST = [
    ("/README.md", ["README.md"], ["docs/README.md", "README.mdx", "READMExmd"]),
    ("./README.md", ["README.md"], ["docs/README.md"]),
    ("app/[id]/page.tsx", ["app/[id]/page.tsx"], ["app/i/page.tsx", "x/app/[id]/page.tsx"]),
    ("app/[id]/*.tsx", ["app/[id]/page.tsx"], ["app/i/page.tsx"]),
    ("docs/", ["docs/a", "docs/a/b", "docs/.a", "docs/a\nb"], ["docs2/a", "src/docs/a"]),
    ("docs/**", ["docs/a", "docs/a/b\n"], ["docs2/a", "src/docs/a"]),
    ("*.md", ["a.md", ".md", "a/b/.c.md", "a\nb.md"], ["a.mdx", "a.md\n", "amd"]),
    ("/*.md", ["a.md"], ["a.txt"]),
    ("src/*.py", ["src/a.py", "src/.a.py"], ["lib/src/a.py", "src.py"]),
    ("src/**/x.py", ["src/x.py", "src/a/b/x.py"], ["src/ax.py", "x.py"]),
    ("**/x.py", ["x.py", "a/b/x.py"], ["ax.py"]),
    ("*.{js,ts}", ["a.js", "b/a.ts"], ["a.jsx", "a.{js,ts}"]),
    ("{src,lib}/gen/", ["src/gen/a", "lib/gen/a"], ["app/gen/a"]),
    ("src/?.py", ["src/a.py", "src/é.py"], ["src/ab.py", "src/.py"]),
    ("src/[ab]*.py", ["src/a.py", "src/b1.py"], ["src/c.py", "src/[ab].py"]),
    ("src/[a-c]?", ["src/b1"], ["src/d1", "src/-1"]),
    ("src/[*", ["src/[x"], ["src/x"]),
    ("a+(b)|^$/*", ["a+(b)|^$/x"], ["aab/x"]),
    ("pkg/*/gen/", ["pkg/a/gen/x/y"], ["pkg/gen/x"]),
]

# (pattern, paths that only a list that denies matches)
ONLY_WHEN_DENYING = [
    (".env", ["a/b/.env", ".ENV", ".env.", ".env . ", ".env/inner"]),
    ("deploy/", ["Deploy/a", "deploy./a", "deploy /a"]),
    ("src/gen", ["src/gen/a/b"]),
    ("*.pem", ["a.PEM", "a.pem.", "a.pem/inner"]),
    ("src/[A-C]*", ["src/b"]),
    ("caf\u00e9/", ["cafe\u0301/a", "CAF\u00c9/a"]),
    ("cafe\u0301/", ["caf\u00e9/a"]),
]


@pytest.mark.parametrize("dialect", [Dialect.ALLOW, Dialect.DENY, Dialect.DENY_ACROSS])
@pytest.mark.parametrize(("pattern", "hits", "misses"), IN_EVERY_LIST, ids=[row[0] for row in IN_EVERY_LIST])
def test_forms(dialect, pattern, hits, misses):
    assert matched(compile_list(dialect, pattern), hits + misses) == hits


@pytest.mark.parametrize(("pattern", "paths"), ONLY_WHEN_DENYING)
def test_lists_that_deny_are_broad_and_lists_that_allow_are_narrow(pattern, paths):
    assert matched(compile_list(Dialect.DENY, pattern), paths) == paths
    assert matched(compile_list(Dialect.DENY_ACROSS, pattern), paths) == paths
    assert matched(compile_list(Dialect.ALLOW, pattern), paths) == []


def test_a_list_that_allows_takes_an_odd_name_as_it_is_spelt():
    assert compile_list(Dialect.ALLOW, "*.txt").match("a::$b.txt")


def test_a_star_crosses_folders_only_in_the_write_policy():
    assert compile_list(Dialect.DENY_ACROSS, "src/*.py").match("src/a/b.py")
    assert not compile_list(Dialect.DENY, "src/*.py").match("src/a/b.py")
    assert not compile_list(Dialect.ALLOW, "src/*.py").match("src/a/b.py")


@pytest.mark.parametrize("pattern", ["infra/prod/", "infra/prod/**", "infra/prod/*.tf"])
def test_a_link_in_place_of_a_denied_folder_or_its_parent(pattern):
    paths = ["infra", "INFRA/prod", "infra/test", "prod"]
    assert matched(compile_list(Dialect.DENY, pattern), paths, link=True) == ["infra", "INFRA/prod"]
    assert not compile_list(Dialect.DENY, pattern).match("infra")
    assert not compile_list(Dialect.ALLOW, pattern).match("infra", link=True)


@pytest.mark.parametrize("pattern", ["*.pem", "**/*.pem", ".env"])
def test_a_name_denied_at_any_depth_does_not_deny_every_link(pattern):
    assert not compile_list(Dialect.DENY, pattern).match("src/latest", link=True)


@pytest.mark.parametrize("dialect", [Dialect.ALLOW, Dialect.DENY])
def test_the_last_match_decides(dialect):
    keep = Pattern("*.keep", "third")
    patterns = PatternList([Pattern("src/", "first"), Pattern("!src/gen/", "second"), keep], dialect)
    assert matched(patterns, ["src/a", "src/gen/a", "src/gen/a.keep"]) == ["src/a", "src/gen/a.keep"]
    assert patterns.match("src/a.keep") == keep
    assert compile_list(dialect, "!src/gen/", "src/").match("src/gen/a")
    assert not compile_list(dialect, "!src/").match("docs/a")


@pytest.mark.parametrize("dialect", [Dialect.ALLOW, Dialect.DENY, Dialect.DENY_ACROSS])
def test_a_pattern_with_many_stars_finishes(dialect):
    assert not compile_list(dialect, "*a" * 6 + "*b?").match("a" * 40)


FOLDERS = ("a", "b", "ab", ".a")
FILES = ("x", "a.x", "b.x", "ab.y", ".x", "A.x")
SEGMENTS = (*FOLDERS, *FILES, "*", "*", "?", "??", "a*", "*b", "*.x", ".*", "?.?", "[ab]*", "[a-b]?", "*a*")
PATHS = [
    "/".join((*folders, name))
    for depth in range(4)
    for folders in itertools.product(FOLDERS, repeat=depth)
    for name in FILES
]


def random_glob(rng):
    """A glob that means the same to git: it has a wildcard, and `**` only as a whole, inner segment."""
    while True:
        folders = [rng.choice(("**", rng.choice(SEGMENTS), "a")) for _ in range(rng.randrange(4))]
        glob = "/".join((*folders, rng.choice(SEGMENTS)))
        if "*" in glob or "?" in glob:
            return glob


def test_globs_match_what_git_matches(sandbox):
    rng = random.Random(0)
    repo = Repo.create(sandbox, "globs")
    blob = repo.git("hash-object", "-w", "--stdin")
    repo.git("update-index", "--index-info", stdin="".join(f"100644 {blob}\t{path}\n" for path in PATHS))
    hits = 0
    for _ in range(60):
        globs = [random_glob(rng) for _ in range(rng.randint(1, 3))]
        pathspecs = [f":(glob){glob}" if "/" in glob else f":(glob)**/{glob}" for glob in globs]
        expected = set(repo.git("ls-files", "--", *pathspecs).splitlines())
        assert set(matched(compile_list(Dialect.ALLOW, *globs), PATHS)) == expected, globs
        for dialect in (Dialect.DENY, Dialect.DENY_ACROSS):
            assert set(matched(compile_list(dialect, *globs), PATHS)) >= expected, globs
        hits += bool(expected)
    assert hits > 20
