"""INI files, as sections of keys with text values."""

import configparser

from cco_action.content.formats.document import Key, ParsedFile, Unreadable


def read(text: str) -> ParsedFile:
    parser = configparser.ConfigParser(
        interpolation=None,
        strict=False,
        allow_no_value=True,
        inline_comment_prefixes=("#", ";"),
        default_section="",
    )
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError) as error:  # the latter: an indented line after a bare key
        raise Unreadable("it is not a valid INI file") from error
    data = {name: dict(parser[name]) for name in parser.sections()}
    return ParsedFile(data, _lines(text), text)


def _lines(text: str) -> dict[Key, int]:
    """The line of each section and key. The parser keeps no positions, so they are found by their spelling."""
    lines: dict[Key, int] = {}
    section = ""
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("["):
            section = line[1:].partition("]")[0]
            lines.setdefault((section,), number)
        else:
            name = line.partition("=")[0].partition(":")[0]
            lines.setdefault((section, name.strip().lower()), number)
    return lines
