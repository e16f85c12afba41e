"""The `runner` section of .cco.yaml, with its defaults."""

from typing import Any, NamedTuple

from cco_action.policy.model import Policy

SCRATCH = (
    "**/__pycache__/", "**/.pytest_cache/", "**/.mypy_cache/", "**/.ruff_cache/", "**/.hypothesis/",
    "**/.coverage", "**/.coverage.*", "**/.eslintcache", "*.tsbuildinfo", "**/.nyc_output/",
    "**/node_modules/{.cache,.vite,.vite-temp}/", "target/{debug/,tmp/,.rustc_info.json,CACHEDIR.TAG}",
    "*.swp", "*.swo", "*.swx", "*~", "**/.#*", "**/.DS_Store", ".idea/workspace.xml",
)  # fmt: skip


class Settings(NamedTuple):
    executors: dict[str, Any]
    routing: dict[str, Any]
    scratch: list[str]
    max_escalations: int = 1
    max_budget_usd_per_task: float | None = None
    timeout_seconds: float = 1800
    verify_timeout_seconds: float = 600
    snapshot_budget_mb: float = 256

    @classmethod
    def of(cls, policy: Policy) -> "Settings":
        given: dict[str, Any] = {"executors": {}, "routing": {}, **policy.config.get("runner", default={})}
        given["scratch"] = [*SCRATCH, *given.get("scratch", ())]
        return cls(**given)
