"""Reads the manual's pages."""

import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
README, DOCS = ROOT / "README.md", ROOT / "docs"


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def files(page):
    """The YAML examples, each with the file name that its first line gives, or None."""
    for block in blocks(page, "yaml"):
        named = re.match(r"# (\S+\.ya?ml)\b", block)
        yield named and named[1], block
