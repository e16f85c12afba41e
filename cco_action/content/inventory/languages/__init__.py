"""The languages whose tests cco reads. The hooks import this, so it imports no parser.

Each is a folder: `__init__.py` has its record, `outline.scm` says where a file declares things, and
`syntax.py` has what neither can say.
"""

from cco_action.content.inventory.languages import c_sharp, go, java, javascript, python, ruby, rust
from cco_action.content.inventory.languages.record import Language

LANGUAGES: list[Language] = [each.LANGUAGE for each in (python, javascript, go, rust, java, ruby, c_sharp)]
BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.grammars}


def record_of(path: str) -> Language:
    """The language of a file that is known to have one."""
    return BY_EXTENSION[path.rpartition(".")[2]]
