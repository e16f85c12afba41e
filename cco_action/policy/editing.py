"""Small edits to a YAML file that leave its comments, layout, line ends and encoding as they are."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from cco_action.errors import InvalidFile
from cco_action.policy import names, yaml_tree
from cco_action.policy.yaml_tree import Node

_KEYWORDS = ("null", "true", "false", "yes", "no", "on", "off", "y", "n")


def quoted(text: str) -> str:
    """JSON's quoting is YAML's too, once what YAML takes for a control character or a line break is escaped."""
    plain = json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", plain)


def scalar(text: str) -> str:
    """Unquoted, if every YAML reader takes it for the same word."""
    is_plain = re.fullmatch(r"[A-Za-z][\w-]*", text, re.ASCII) and text.lower() not in _KEYWORDS
    return text if is_plain else quoted(text)


class YamlText:
    def __init__(self, file: str, data: bytes) -> None:
        self._file = file
        self._text = yaml_tree.decode_text(file, data)
        self._root = yaml_tree.parse(file, self._text)
        self._newline = next((end for end in ("\r\n", "\n", "\r") if end in self._text), "\n")
        if self._newline == "\r":
            self._text = self._text.replace("\r", "\n")
        encoding = json.detect_encoding(data)
        # Python would write these two with this machine's byte order, whatever the file had.
        self._encoding = (
            f"{encoding}-{'le' if data[:1] == bytes([0xFF]) else 'be'}"
            if encoding in ("utf-16", "utf-32")
            else encoding
        )
        self._mark = "\ufeff" if encoding != self._encoding else ""

    def _replaced(self, start: int, end: int, text: str) -> bytes:
        if self._newline == "\r":
            whole = (self._text[:start] + text + self._text[end:]).replace("\n", "\r")
        else:
            whole = self._text[:start] + text.replace("\n", self._newline) + self._text[end:]
        return (self._mark + whole).encode(self._encoding)

    def with_status(self, task_id: str, status: str) -> bytes:
        tasks = _child(self._root, "tasks") or self._root
        listed = tasks.value if isinstance(tasks.value, list) else []
        task = next(
            (
                each
                for each in listed
                if (found := _child(each, "id")) and str(found.value).strip() == task_id
            ),
            tasks,
        )
        node = _child(task, "status")
        word = node and re.search(r"\w+(?=\s*['\"]?\s*$)", self._text[slice(*node.span)])
        if not node or not word or sum(each.span == node.span for each in _walk(self._root)) > 1:
            fix = "Write the status in the task itself, with no anchor or alias."
            raise InvalidFile(
                self._file,
                task.line,
                f"The task {task_id} has no status of its own that cco can change.",
                fix,
            )
        return self._replaced(node.span[0] + word.start(), node.span[0] + word.end(), status)

    def with_value(self, key: str, value: str) -> bytes:
        """Set a top-level scalar."""
        node = _child(self._root, key)
        if node:
            return self._replaced(*node.span, (" " if node.span[0] == node.span[1] else "") + quoted(value))
        return self._inserted(len(self._text), f"{key}: {quoted(value)}\n")

    def with_record(self, key: str, record: Mapping[str, str | Sequence[str]]) -> bytes:
        """Append to a top-level list, in the block style that older tools can read."""
        is_bare = isinstance(self._root.value, list)  # the file is the list, with no key above it
        node = self._root if is_bare else _child(self._root, key)
        if not node:
            return self._inserted(len(self._text), f"{key}:\n{_block(record, '  ')}")
        starts = [0, *(found.end() for found in yaml_tree.LINE_END.finditer(self._text))]
        siblings = self._root.value.values() if isinstance(self._root.value, dict) else ()
        later = [starts[each.line - 1] for each in siblings if each.line > node.line]
        start, end = starts[node.line - 1], min(later, default=len(self._text))
        section = self._text[start:end]
        lead = "" if is_bare else "[^:]*:"
        empty = re.match(lead + r"((?:\s*\[\s*\]|[ \t]*(?i:null|~))?)([^\n]*\n?)", section)
        if empty and not node.value:
            rest = empty[2].rstrip("\r\n")
            return self._replaced(
                start + empty.start(1), start + empty.end(), f"{rest}\n{_block(record, '  ')}"
            )
        dash = re.search(r"^( *)-\s", section, re.MULTILINE)
        if not dash:
            raise InvalidFile(
                self._file,
                node.line,
                f"cco cannot add to '{key}' written in [ ].",
                "Write it with one '- ' for each item.",
            )
        # Comments at the end introduce the next key.
        trailer = re.search(r"(?m)(?:^(?:#.*|\.\.\.\s*|\r?)\n){0,200}\Z", section[-20000:])
        return self._inserted(end - (len(trailer[0]) if trailer else 0), _block(record, dash[1]))

    def _inserted(self, at: int, lines: str) -> bytes:
        return self._replaced(at, at, lines if at == 0 or self._text[at - 1] == "\n" else "\n" + lines)


def with_status(data: bytes, task_id: str, status: str) -> bytes:
    return YamlText(names.TASKS, data).with_status(task_id, status)


def _child(node: Node, key: str) -> Node | None:
    pairs = node.value.items() if isinstance(node.value, dict) else ()
    return next((value for name, value in pairs if name.lower() == key), None)


def _walk(root: Node) -> Iterator[Node]:
    todo = [root]
    while todo:
        node = todo.pop()
        yield node
        if isinstance(node.value, dict):
            todo += node.value.values()
        elif isinstance(node.value, list):
            todo += node.value


def _block(record: Mapping[str, str | Sequence[str]], indent: str) -> str:
    lines = []
    for key, value in record.items():
        if isinstance(value, str):
            lines.append(f"{key}: {scalar(value)}")
        elif value:
            lines += [f"{key}:", *(f"  - {quoted(item)}" for item in value)]
    return "".join(f"{indent}{'  ' if n else '- '}{line}\n" for n, line in enumerate(lines))
