"""What cco has to know of a language, as plain data. Most values are regular expressions."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

# A hook runs before each test beside it. Code is what the tests are about, where it shares their file.
DeclarationKind = Literal["suite", "test", "hook", "helper", "code"]

Effect = Literal[
    "skip",  # the test stops counting
    "skip if",  # ...if the first argument holds, or there is none
    "skip unless",
    "skip sometimes",  # ...under a condition that only the runner can work out
    "exit",  # ends the process
    "focus",  # the file's other tests stop running
    "retry",
    "fail",
    "throw",  # fails the test, unless it stands in a function that is handed to other code
    "catch",  # a failure in its arguments does not reach the runner
    "defer",  # its function runs later, perhaps when the test has passed
    "mock",
    "raises",  # the test as a whole must raise
    "fixture",  # the arguments name helpers that run with the test
    "table",  # the last argument holds rows
    "row",  # the arguments are one row
    "subtest",
    "mark",  # the arguments are marks, which the test puts on itself
]

NodeRole = Literal[
    "call", "member", "pair", "list", "map", "literal", "wrapper", "function", "mark", "operator", "assert",
    "assign", "update", "if", "unless", "switch", "case", "loop", "try", "catch", "with", "return",
    "jump", "throw",
]  # fmt: skip

NOTHING = r"(?!)"
SLASH_COMMENTS = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
QUOTED = r""""(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*'"""


class Language(NamedTuple):
    """One language's file names, node types, and names for tests, marks and assertions."""

    name: str  # of its folder
    grammars: Mapping[str, str]  # by the extension of a file
    test_paths: str
    modules: tuple[str, ...]  # what an imported name lacks to be a file's path
    ignored: str  # comments, and other text that says nothing of what a test checks
    strings: str
    roles: Mapping[NodeRole, str]  # the grammar's types of node, with spaces between them

    # What a declaration is, by the called name, or else by its marks and its name. The first match decides.
    declarations: Mapping[str, DeclarationKind]
    # By the dotted name of a decorator, an attribute or a modifier. An option, such as `skip: true`, is "skip=".
    marks: Mapping[str, Effect]
    calls: Mapping[str, Effect]  # by the dotted name that is called or thrown

    assertions: str  # dotted names that take a subject and what is expected of it: `assertEqual(a, b)`
    expected_first: str = NOTHING  # those among them that take the two the other way round
    expectations: str = NOTHING  # names that take a subject, and start a chain: `expect(a).toBe(b)`
    methods: str = NOTHING  # names that assert on what they are called on: `a.should.equal(b)`
    matchers: Mapping[str, str] = {}  # for a name that means something else here, its name in matchers.py
    failures: str = NOTHING  # the exceptions that catch a failed assertion
    catches_all_by_default: bool = True  # so does a handler that names none

    placeholders: str = NOTHING  # in a string, as written; the group is the code
    # Text that may have brackets or quotes which a formatter can add or drop. The language's `Syntax` decides.
    optional_delimiters: str = NOTHING
    has_subtests: bool = False  # a test may declare others
    inheriting_class: str = NOTHING  # the head of a class that takes its tests from another
    shared_helpers: tuple[str, ...] = ()  # files that a test uses without an import, in any folder above it
    sees_its_folder: bool = False  # a file needs no import for the others beside it
    sees_every_class: bool = False  # a class needs no import, and its file is named for it
