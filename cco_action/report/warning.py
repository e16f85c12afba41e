"""Telling the user something beside a command's answer."""

import sys

from cco_action.escape import printable


def print_warning(text: str) -> None:
    """It goes to stderr, so that JSON and SARIF on stdout stay whole."""
    sys.stderr.write(f"cco: warning: {printable(text)}\n")
