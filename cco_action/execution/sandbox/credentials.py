"""Taking the credentials out of a tool's settings, so that its mirrors and versions still apply."""

import re

_WORD = r"(?:token|pass(?:w|phrase|file|\b)|secret|auth|credential|helper|login|key|header)"
_NAME = re.compile(_WORD, re.IGNORECASE)
# As in `_authToken=`, `"password":` and yarn's `"//host/:_authToken" "`.
_SETTING = re.compile(rf"""{_WORD}[\w.-]*(?:["']?\s*[=:]|"\s+")""", re.IGNORECASE)
_XML_ELEMENT = re.compile(rf"<(servers|[\w.-]*{_WORD}[\w.-]*)>.*?</\1>", re.IGNORECASE | re.DOTALL)
_XML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
# A password may hold a slash. Digits before the first slash are a port.
_USER_IN_URL = re.compile(r"""(?<=://)(?:[^/\s]+|[\w.%+-]+:(?!\d+/)[^\s@"'<]+)@""")
_OPTION = re.compile(
    rf"""(?<!\S)-\S*{_WORD}[\w.-]*(?:["']?[=:]| +(?!-))(?:"[^"]*"|'[^']*'|\S)* ?""", re.IGNORECASE
)
_CONDA_TOKEN_IN_URL = re.compile(r"/t/[\w-]+(?=/)")
_MISE_VARIABLES = re.compile(r"^\[env\].*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL)


def is_secret_name(name: str) -> bool:
    return bool(_NAME.search(name))


def clean_value(value: str) -> str:
    """A variable's value with no login in a URL, and no option such as -Dproxy.password=x or --token x."""
    return _OPTION.sub("", _clean_urls(value))


def clean_settings(text: str) -> str:
    """An INI, TOML, YAML or XML file with no login in a URL, no comment, and no setting that is named like a credential."""
    text = _clean_urls(text)
    if text.lstrip("\ufeff \t\r\n").startswith("<"):
        return _XML_ELEMENT.sub("", _XML_COMMENT.sub("", text))
    text = _MISE_VARIABLES.sub("", text)
    kept = []
    dropped_at = None  # the indentation of a dropped setting, whose value may go on in deeper lines
    for line in text.splitlines(keepends=True):
        indentation = len(line) - len(line.lstrip())
        is_a_comment = line.lstrip().startswith(("#", ";"))  # people keep old logins there
        if is_a_comment or (dropped_at is not None and indentation > dropped_at):
            continue
        dropped_at = indentation if _SETTING.search(line) else None
        if dropped_at is None:
            kept.append(line)
    return "".join(kept)


def _clean_urls(text: str) -> str:
    return _CONDA_TOKEN_IN_URL.sub("", _USER_IN_URL.sub("", text))
