"""Where a run takes place, and what it starts from."""

from pathlib import Path
from typing import Any, NamedTuple

from cco_action.execution.settings import IsolationOptions


class RunPlace(NamedTuple):
    """Whether a run is isolated, its options for that, and the earlier work that it goes on from."""

    isolated: bool | None = None  # None leaves it to the policy
    options: IsolationOptions = IsolationOptions()
    branch: str | None = None  # an earlier run's, which an isolated run adds a commit to
    patch: Path | None = None  # an earlier run's work, to lay over the files before the agent starts

    def as_json(self) -> dict[str, Any]:
        """What a retry takes over."""
        return {"options": self.options._asdict(), "branch": self.branch}
