"""Drives the installed `cco` from outside, through real repositories, pushes and commits."""

from .project import Project
from .repo import Executable, Link, Repo, Submodule
from .samples import APP, GUIDE, ROUTED, RUN
from .sandbox import CCO, Result, Sandbox
from .shim import GitShim
from .verdict import Verdict, assert_shows

__all__ = [
    "APP",
    "CCO",
    "GUIDE",
    "ROUTED",
    "RUN",
    "Executable",
    "GitShim",
    "Link",
    "Project",
    "Repo",
    "Result",
    "Sandbox",
    "Submodule",
    "Verdict",
    "assert_shows",
]
