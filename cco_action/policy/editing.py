"""Small edits to a YAML file that leave its comments, layout, line ends and encoding as they are."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from cco_action.errors import InvalidFile
from cco_action.policy import names, yaml_tree
from cco_action.policy.yaml_tree import Node
from cco_action.policy.yaml_tree.characters import LINE_END, plain_word
from cco_action.text import encode_like

Record = Mapping[str, str | Sequence[str]]

_KEYWORDS = ("null", "true", "false", "yes", "no", "on", "off", "y", "n")
_SPECIAL_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_LAST_WORD = re.compile(r"\w+(?=\s*['\"]?\s*$)")
_KEY = "[^:]*:"
_EMPTY_LIST = r"(?P<value>(?:\s*\[\s*\]|[ \t]*(?i:null|~))?)(?P<rest_of_line>[^\n]*\n?)"
_LIST_ITEM = re.compile(r"^(?P<indent> *)-\s", re.MULTILINE)
# Comments, empty lines and YAML's end marker. The bounds keep the search quick in a large file.
_CLOSING_LINES = re.compile(r"(?:^(?:#.*|\.\.\.\s*|\r?)\n){0,200}\Z", re.MULTILINE)
_CLOSING_CHARACTERS = 20_000


def quoted(text: str) -> str:
    """JSON's quoting is YAML's too, once what YAML takes for a control character or a line break is escaped."""
    without_surrogates = re.sub("[\ud800-\udfff]", "?", text)
    as_json = json.dumps(without_surrogates, ensure_ascii=False)
    return _SPECIAL_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", as_json)


def scalar(text: str) -> str:
    """Unquoted, if every YAML reader takes it for the same word."""
    if re.fullmatch(r"[A-Za-z][\w-]*", text, re.ASCII) and text.lower() not in _KEYWORDS:
        return text
    return quoted(text)


def with_status(data: bytes, task_id: str, status: str) -> bytes:
    return YamlText(names.TASKS, data).with_status(task_id, status)


class YamlText:
    """A YAML file to edit. Each method returns the whole file with one edit."""

    def __init__(self, file: str, data: bytes) -> None:
        self._file = file
        self._original = data
        self._text = yaml_tree.policy_text(file, data)
        self._root = yaml_tree.parse(file, self._text)
        self._line_end = _line_end_of(self._text)
        if self._line_end == "\r":  # regular expressions know only \n
            self._text = self._text.replace("\r", "\n")

    def with_status(self, task_id: str, status: str) -> bytes:
        task = self._task(task_id)
        node = _child(task, "status")
        word = _LAST_WORD.search(self._text, *node.span) if node else None
        if not node or not word or self._has_alias(node):
            problem = f"The task {task_id} has no status of its own that cco can change."
            fix = "Write the status in the task itself, with no anchor or alias."
            raise InvalidFile(self._file, task.line, problem, fix)
        return self._replaced(word.start(), word.end(), status)

    def with_value(self, key: str, value: str) -> bytes:
        """Set a top-level scalar."""
        node = _child(self._root, key)
        if not node:
            return self._inserted(len(self._text), f"{key}: {quoted(value)}\n")
        start, end = node.span
        if start == end:  # nothing follows the colon
            return self._replaced(start, end, " " + quoted(value))
        return self._replaced(start, end, quoted(value))

    def with_record(self, key: str, record: Record) -> bytes:
        """Append to a top-level list, in the block style that older tools can read."""
        if isinstance(self._root.value, list):  # the file is the list, with no key above it
            node, before_value = self._root, ""
        elif child := _child(self._root, key):
            node, before_value = child, _KEY
        else:
            return self._inserted(len(self._text), f"{key}:\n{_list_item(record, '  ')}")
        start, end = self._section_of(node)
        empty = re.compile(before_value + _EMPTY_LIST).match(self._text, start, end)
        if empty and not node.value:
            comment = empty["rest_of_line"].rstrip("\r\n")
            return self._replaced(empty.start("value"), empty.end(), f"{comment}\n{_list_item(record, '  ')}")
        first_item = _LIST_ITEM.search(self._text[start:end])
        if not first_item:
            problem = f"cco cannot add to '{key}' written in [ ]."
            raise InvalidFile(self._file, node.line, problem, "Write it with one '- ' for each item.")
        return self._inserted(
            self._before_closing_lines(start, end), _list_item(record, first_item["indent"])
        )

    def _task(self, task_id: str) -> Node:
        """The list of tasks stands in for one that is not there, to give an error its line."""
        tasks = _child(self._root, "tasks") or self._root
        for task in tasks.children:
            id_node = _child(task, "id")
            if id_node and plain_word(str(id_node.value).strip()) == task_id:
                return task
        return tasks

    def _has_alias(self, node: Node) -> bool:
        uses = [other for other in _walk(self._root) if other.span == node.span]
        return len(uses) > 1

    def _section_of(self, node: Node) -> tuple[int, int]:
        """From the start of a top-level value's line to the next top-level key."""
        line_starts = [0, *(found.end() for found in LINE_END.finditer(self._text))]
        start, end = line_starts[node.line - 1], len(self._text)
        if node is not self._root:
            for other in self._root.children:
                if other.line > node.line:
                    end = min(end, line_starts[other.line - 1])
        return start, end

    def _before_closing_lines(self, start: int, end: int) -> int:
        """Comments at the end of a section introduce the next key."""
        closing = _CLOSING_LINES.search(self._text[start:end][-_CLOSING_CHARACTERS:])
        if not closing:
            return end
        return end - len(closing[0])

    def _inserted(self, at: int, lines: str) -> bytes:
        if at > 0 and self._text[at - 1] != "\n":
            lines = "\n" + lines
        return self._replaced(at, at, lines)

    def _replaced(self, start: int, end: int, new: str) -> bytes:
        text = self._text[:start] + new.replace("\n", self._line_end) + self._text[end:]
        if self._line_end == "\r":
            text = text.replace("\n", "\r")
        return encode_like(self._original, text)


def _line_end_of(text: str) -> str:
    for line_end in ("\r\n", "\n", "\r"):
        if line_end in text:
            return line_end
    return "\n"


def _child(node: Node, key: str) -> Node | None:
    if isinstance(node.value, dict):
        children: dict[str, Node] = node.value
        for name, child in children.items():
            if name.lower() == key:
                return child
    return None


def _walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += node.children


def _list_item(record: Record, indent: str) -> str:
    lines = []
    for key, value in record.items():
        if isinstance(value, str):
            lines.append(f"{key}: {scalar(value)}")
        elif value:
            lines.append(f"{key}:")
            lines += [f"  - {quoted(item)}" for item in value]
    return f"{indent}- " + f"\n{indent}  ".join(lines) + "\n"
