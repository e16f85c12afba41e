"""What the gate knows of one commit."""

from typing import NamedTuple


class Commit(NamedTuple):
    """A commit, as far as the rules read it."""

    id: str
    parents: tuple[str, ...]
    author_email: str
    message: str
    author_name: str = ""

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    def trailers(self, key: str) -> list[str]:
        """The values of `Key: value` lines anywhere below the subject, since tools add paragraphs after them."""
        prefix = key.lower() + ":"
        if prefix not in self.message.lower():
            return []
        body = self.message.split("\n")[1:]
        values = (line[len(prefix) :].strip() for line in body if line.lower().startswith(prefix))
        return [value for value in values if value]
