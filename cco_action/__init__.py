"""cco keeps a coding agent's change inside the limits that a maintainer set.

The public interface is the command line. Every module below this one is internal.
"""

__version__ = "0.3.0"
__all__ = ["__version__"]
