"""Bytes to text, and the phrases that many messages share."""

import codecs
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


def encode_like(original: bytes, text: str) -> bytes:
    """The reverse of `file_text`: an edited file in the encoding and byte order of the original."""
    encoding = json.detect_encoding(original)
    if encoding not in ("utf-16", "utf-32"):
        return text.encode(encoding)
    # Python would write these two in this machine's byte order.
    byte_order = "le" if original.startswith(codecs.BOM_LE) else "be"
    return ("\ufeff" + text).encode(f"{encoding}-{byte_order}")


def fingerprinted_text(data: bytes) -> str:
    """Text whose hash stands in stored ledgers, so this must read it the same way for ever."""
    return data.decode("utf-8-sig", "replace")


def counted(number: int, noun: str) -> str:
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def listed(items: Sequence[str], shown: int = 5) -> str:
    """As in "a, b and 3 more"."""
    first = ", ".join(items[:shown])
    if len(items) <= shown:
        return first
    return f"{first} and {len(items) - shown:,} more"
