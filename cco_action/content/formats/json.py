"""JSON, also with comments and trailing commas, as tsconfig.json has them."""

from cco_action.content import syntax
from cco_action.content.formats.document import ParsedFile, Unreadable
from cco_action.content.formats.javascript import Evaluator


def read(text: str) -> ParsedFile:
    if not text.strip():
        return ParsedFile(None, {}, text)
    root = syntax.parse("javascript", f"({text}\n)")
    if root.has_error:
        raise Unreadable("it is not valid JSON")
    evaluator = Evaluator({})
    data = evaluator.value(root.named_children[0].named_children[0], ())
    return ParsedFile(data, evaluator.lines.by_key, text)
