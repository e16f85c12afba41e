"""What one command may reach in the sandbox, beside the project, the toolchains and the package caches."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Access(NamedTuple):
    """What one command may reach. The default is a test's: no secret, and no network but its own loopback.

    A path of the user's that does not exist is passed over.
    """

    network: bool = False
    writable: Sequence[Path] = ()  # what is written there is really written
    fills_caches: bool = False  # the later commands on this clone see what it adds to a package cache
    variables: Sequence[str] = ()  # more of the user's variables, by name or by a pattern such as AWS_*
    borrowed: Sequence[Path] = ()  # files and folders that it sees, though its writes there are thrown away
    hidden: Sequence[Path] = ()  # the parts of `borrowed` that it does not see
    login: Path | None = None  # the one file in `borrowed` whose changes reach the user's own
    in_memory: Sequence[Path] = ()  # new folders in its /tmp, each a file system of its own


FOR_TESTS = Access()
FOR_SETUP = Access(network=True, fills_caches=True)
