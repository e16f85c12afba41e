"""The `runner` section of .cco.yaml, with its defaults."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cco_action.policy.document import Document
from cco_action.policy.patterns import Dialect, Pattern, PatternList

SCRATCH = (
    "**/__pycache__/", "**/.pytest_cache/", "**/.mypy_cache/", "**/.ruff_cache/", "**/.hypothesis/",
    "**/.coverage", "**/.coverage.*", "**/.eslintcache", "*.tsbuildinfo", "**/.nyc_output/",
    "**/node_modules/{.cache,.vite,.vite-temp}/", "target/{debug/,tmp/,.rustc_info.json,CACHEDIR.TAG}",
    "*.swp", "*.swo", "*.swx", "*~", "**/.#*", "**/.DS_Store", ".idea/workspace.xml",
    "**/.aider.{chat.history.md,input.history,llm.history}", "**/.aider.tags.cache.v*/",
)  # fmt: skip


class RunnerSettings(NamedTuple):
    """How `cco run` starts an agent, and what the agent gets."""

    executors: dict[str, Any]
    routing: dict[str, Any]
    scratch: list[str]
    max_escalations: int = 1
    max_budget_usd_per_task: float | None = None
    timeout_seconds: float = 1800
    verify_timeout_seconds: float = 600
    snapshot_budget_mb: float = 256
    isolated: bool = True
    carry: Sequence[str] = ()  # ignored paths that an isolated run gets, beside the dependency folders
    setup: Sequence[str] = ()
    sandbox: str = "required"  # or "auto" or "off"
    writable: Sequence[str] = ()  # paths outside the project that a sandboxed run may write
    readable: Sequence[str] = ()  # and those that it may read, beside the toolchains
    env: Sequence[str] = ()  # the names of more variables that it gets
    network: bool = False  # verify and retest get the machine's network

    @property
    def scratch_patterns(self) -> PatternList:
        return PatternList(map(Pattern, self.scratch), Dialect.ALLOW)

    @classmethod
    def of(cls, config: Document) -> "RunnerSettings":
        given: dict[str, Any] = {"executors": {}, "routing": {}, **config.get("runner", default={})}
        given["scratch"] = [*SCRATCH, *given.get("scratch", ())]
        return cls(**given)
