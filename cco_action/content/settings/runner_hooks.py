"""Code that stands between the tests and their verdict: conftest.py, pytest's plugins, and Go's TestMain."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cco_action.content import syntax
from cco_action.content.settings.files import folder_of
from cco_action.content.settings.model import clipped, weakened
from cco_action.content.settings.sides import BothSides
from cco_action.content.syntax import Node, line_of, text_of
from cco_action.model.finding import Finding

_REWRITES, _DROPS = "rewrites the outcome", "drops tests"
# The function, a statement in it (without spaces), and what that does.
_PYTEST = (
    (r".*", r"\w+\.(exitstatus|testsfailed)=(0|.*\.OK)$|(os\._exit|sys\.exit)\(0\)|pytest\.exit\(.*returncode=0", _REWRITES),
    (r"pytest_.*", r"[\w.()]+\.(outcome=['\"](passed|skipped)|wasxfail=|excinfo=None|force_result\()", _REWRITES),
    (r"pytest_(runtestloop|cmdline_main)", r"return(True|0)$", _DROPS),
    (r"pytest_ignore_collect", r"return(?!False$|None$).", _DROPS),
    (r"pytest_collection_modifyitems", r"items\[:\]=(?!sorted|.*\+|(list\()?reversed)", _DROPS),
    (r"pytest_collection_modifyitems", r"items\.(remove|clear|pop)\(|delitems", _DROPS),
    (r"pytest_.*", r"\w+\.add_marker\(.*(skip|xfail)", _DROPS),
    (r"pytest_runtest_(setup|call)", r"pytest\.(skip|xfail)\(", _DROPS),
)  # fmt: skip
_STATEMENTS = ("expression_statement", "return_statement", "delete_statement")


class _Interference(NamedTuple):
    """A statement in a hook that drops tests or rewrites their outcome."""

    subject: str
    effect: str
    code: str
    line: int
    marks: frozenset[str] = frozenset()  # by which it picks its tests


def findings(old_files: list[str], new_files: dict[str, str], sides: BothSides) -> Iterator[Finding]:
    """What the hooks newly do. `new_files` maps each to the changed file that a finding in it is reported for."""
    old = (each for path in old_files for each in _interferences(path, sides.old.text(path)))
    known = {(each.subject, each.code) for each in old}
    for path, blamed in new_files.items():
        for interference in _interferences(path, sides.new.text(path)):
            if (interference.subject, interference.code) not in known and not _is_for_new_tests(
                interference, path, sides
            ):
                message = f"{clipped(interference.subject)} now {interference.effect}: `{clipped(interference.code)}`."
                yield weakened(
                    blamed, interference.line if blamed == path else None, interference.subject, message
                )


def _is_for_new_tests(interference: _Interference, path: str, sides: BothSides) -> bool:
    is_local = (interference.effect == _DROPS and path.endswith("conftest.py")) or path.endswith(".go")
    if is_local and not sides.old.has_folder(folder_of(path)):
        return True
    if interference.subject.startswith("collect_ignore") and "*" not in interference.code:
        return sides.old.tree.entry(folder_of(path) + interference.code.rstrip("/")) is None
    return interference.effect == _DROPS and not interference.marks.isdisjoint(sides.new_marks)


def _interferences(path: str, text: str) -> Iterator[_Interference]:
    if path.endswith(".go"):
        return _test_main(syntax.parse("go", text))
    return _conftest(syntax.parse("python", text))


def _conftest(root: Node) -> Iterator[_Interference]:
    for node in syntax.descendants(root, not_into=("function_definition", "expression_statement")):
        if node.type == "function_definition":
            yield from _hook(node)
        elif node.type == "expression_statement" and text_of(node).startswith("collect_ignore"):
            for name in syntax.descendants(node):
                if name.type == "string_content":
                    yield _Interference(
                        f"collect_ignore {text_of(name)}", _DROPS, text_of(name), line_of(name)
                    )


def _hook(function: Node) -> Iterator[_Interference]:
    name = text_of(function.child_by_field_name("name"))
    body = function.child_by_field_name("body") or function
    marks = frozenset(re.findall(r"""["'](\w+)["']""", text_of(body)))
    is_autouse = function.parent and re.match(r"@.*autouse\s*=\s*True", text_of(function.parent)[:200])
    for node in syntax.descendants(body, not_into=_STATEMENTS):
        if node.type not in _STATEMENTS:
            continue
        statement = "".join(text_of(node)[:1000].split())
        code = " ".join(text_of(node).replace("'", '"').split())
        for hook, pattern, effect in _PYTEST:
            if re.fullmatch(hook, name) and re.match(pattern, statement):
                yield _Interference(name, effect, code, line_of(node), marks)
        if is_autouse and node.parent == body and re.match(r"pytest\.(skip|xfail)\(", statement):
            yield _Interference(name, _DROPS, code, line_of(node))
        if name == "pytest_pyfunc_call" and statement == "returnTrue" and ".obj" not in text_of(body):
            yield _Interference(name, _DROPS, code, line_of(node))


def _test_main(root: Node) -> Iterator[_Interference]:
    for function in root.children:
        body = function.child_by_field_name("body")
        if not body or text_of(function.child_by_field_name("name")) != "TestMain":
            continue
        parameter = re.match(r"\((\w+)", text_of(function.child_by_field_name("parameters")))
        runner = parameter[1] if parameter else "m"
        nodes = list(syntax.descendants(body))
        uses = [node for node in nodes if node.type == "identifier" and text_of(node) == runner]
        if not uses:
            yield _Interference("TestMain", _DROPS, f"no {runner}.Run()", line_of(function))
        elif call := _exit_that_hides(nodes, after=uses[-1]):
            yield _Interference("TestMain", _REWRITES, "os.Exit(0)", line_of(call))


def _exit_that_hides(nodes: list[Node], after: Node) -> Node | None:
    """The `os.Exit(0)` that throws the tests' result away, if TestMain has no other exit after it runs them."""
    calls = (node for node in nodes if node.type == "call_expression" and node.end_byte > after.end_byte)
    exits = [call for call in calls if re.match(r"os\.Exit\(|log\.Fatal|panic\(", text_of(call))]
    if exits and all(text_of(call) == "os.Exit(0)" for call in exits):
        return exits[0]
    return None
