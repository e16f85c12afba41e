"""What an HTML page loads from outside itself. A link that a reader may click is not loaded."""

import re
from html.parser import HTMLParser

_LOADING_ATTRIBUTES = ("src", "srcset", "poster", "data")
_LINK_ATTRIBUTES = ("href", "xlink:href")
_TAGS_THAT_LOAD_LINKS = ("link", "image", "use")
_CSS_ADDRESS = re.compile(r"""(?:url\(\s*["']?|@import\s*["'])([^"')\s]+)""", re.IGNORECASE)
_INSIDE_THE_PAGE = ("data:", "#", "about:")


def outside_resources(html: str) -> list[str]:
    parser = _AddressCollector()
    parser.feed(html)
    return [each for each in parser.addresses if not each.strip().lower().startswith(_INSIDE_THE_PAGE)]


class _AddressCollector(HTMLParser):
    """Gathers the addresses that a page's tags and styles load."""

    def __init__(self) -> None:
        super().__init__()
        self.addresses: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and _is_loaded(tag, name):
                self.addresses.append(value)
        self.addresses += _CSS_ADDRESS.findall(dict(attrs).get("style") or "")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "style":
            self.addresses += _CSS_ADDRESS.findall(data)


def _is_loaded(tag: str, attribute: str) -> bool:
    if attribute in _LINK_ATTRIBUTES:
        return tag in _TAGS_THAT_LOAD_LINKS
    return attribute in _LOADING_ATTRIBUTES
