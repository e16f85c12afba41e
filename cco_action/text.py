"""Bytes to text, and the phrases that many messages share."""

import json
from collections.abc import Sequence


def decode(data: bytes) -> str:
    """Names and output, from git or another program. Bytes that are not UTF-8 survive as lone surrogates."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def file_text(data: bytes, errors: str = "strict") -> str:
    """A file as a person saved it: UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    return data.decode(json.detect_encoding(data), errors)


def counted(number: int, noun: str) -> str:
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def listed(items: Sequence[str], shown: int = 5) -> str:
    """As in "a, b and 3 more"."""
    first = ", ".join(items[:shown])
    if len(items) <= shown:
        return first
    return f"{first} and {len(items) - shown:,} more"
