"""The `write_once` patterns for a repository's migrations."""

import re
from collections.abc import Iterator, Sequence

_FOLDER = re.compile(
    r"(?:[^/]+/){0,5}?(?:[Mm]igrations|db/migrate|db/migration|db/changelog|alembic/versions)/"
)
_PROSE = (".md", ".mdx", ".rst", ".adoc")  # a folder of upgrade guides is often called migrations too
_MAX_FOLDERS = 20
_MAX_EXCEPTIONS = 20  # for one folder

# What is kept beside migrations and changes with them, by its name in lower case.
_INDEX_FILE = re.compile(
    r"""
      _journal\.json                     # Drizzle
    | migration_lock\.toml               # Prisma
    | .*\.sum                            # Atlas
    | max_migration\.txt                 # django-linear-migrations
    | .*modelsnapshot\.(cs|vb|fs)        # EF Core
    | \.snapshot.*\.json                 # MikroORM
    | (.*[-_.])?(master|root)([-_.]changelog)?\.(xml|ya?ml|json)  # Liquibase
    | (db\.)?changelog\.\w+              # Liquibase
    | .*\.plan                           # Sqitch
    | current\.sql                       # Graphile Migrate
    | r__.*\.sql                         # Flyway's repeatable migrations
    | (schema|structure)\.\w+            # a dump of the latest schema
    | (_?index|mod|lib|main|all|list|registry|register|manifest|embed|bindata|migrat(e|ions?|or))(_test|[._]gen)?\.\w+
    | __init__\.py | env\.py | heads?(\.txt)? | latest\w*(\.\w+)?
    | readme(\.\w+)? | cargo\.(toml|lock) | go\.mod | package\.json | build(\.bazel)? | .*\.csproj
    """,
    re.VERBOSE,
)
# A folder such as 20240101_users/ or v1_2/ holds one migration, whatever its files are called.
_VERSIONED = re.compile(r"(?:^|/)[a-z]?_?\d")


def migrations(paths: Sequence[str]) -> dict[str, list[str]]:
    """Each folder of migrations, and the paths in it that must stay open to change."""
    contents: dict[str, list[str]] = {}
    for path in paths:
        if folder := _FOLDER.match(path):
            contents.setdefault(folder[0], []).append(path.removeprefix(folder[0]))
    folders = sorted(folder for folder, names in contents.items() if not _is_all_prose(names))
    return {
        folder: [folder + path for path in sorted(set(_index_files(contents[folder])))[:_MAX_EXCEPTIONS]]
        for folder in folders[:_MAX_FOLDERS]
    }


def _is_all_prose(paths: list[str]) -> bool:
    return all(path.lower().endswith(_PROSE) for path in paths)


def _index_files(paths: list[str]) -> Iterator[str]:
    for path in paths:
        lower = path.lower()
        if _INDEX_FILE.fullmatch(lower.rpartition("/")[2]) and not _VERSIONED.search(lower):
            yield path
