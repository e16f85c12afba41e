"""XML, as tables by tag, with the root's tag on top. A repeated tag gives a list (see `as_list`), an
element with only text gives that text, and an attribute is the key "@name"."""

from typing import Any, NamedTuple
from xml.parsers import expat

from cco_action.content.formats.document import Key, LineCollector, ParsedFile, Unreadable


class _Element(NamedTuple):
    """An XML element or attribute while its file is parsed."""

    line: int
    children: dict[str, list["_Element"]]
    text: list[str]


def read(text: str) -> ParsedFile:
    lines = LineCollector()
    return ParsedFile(_value(_parse(text), (), lines), lines.by_key, text)


def _parse(text: str) -> _Element:
    parser = expat.ParserCreate()
    open_elements = [_Element(1, {}, [])]
    limits = LineCollector()

    def start(tag: str, attributes: dict[str, str]) -> None:
        limits.count(len(open_elements))
        line = parser.CurrentLineNumber
        children = {f"@{name}": [_Element(line, {}, [value])] for name, value in attributes.items()}
        element = _Element(line, children, [])
        open_elements[-1].children.setdefault(tag, []).append(element)
        open_elements.append(element)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: open_elements.pop()
    parser.CharacterDataHandler = lambda data: open_elements[-1].text.append(data)
    parser.EntityDeclHandler = _refuse_entity
    try:
        parser.Parse(text, True)
    except (expat.ExpatError, ValueError) as error:
        raise Unreadable(f"it is not valid XML: {error}") from error
    return open_elements[0]


def _refuse_entity(*declaration: object) -> None:
    raise Unreadable("it declares an XML entity")


def _value(element: _Element, key: Key, lines: LineCollector) -> Any:
    lines.note(key, element.line)
    text = "".join(element.text).strip()
    if not element.children:
        return text
    table: dict[str, Any] = {"#text": text} if text else {}
    for tag, found in element.children.items():
        if len(found) == 1:
            table[tag] = _value(found[0], (*key, tag), lines)
        else:
            table[tag] = [_value(child, (*key, tag, index), lines) for index, child in enumerate(found)]
    return table
