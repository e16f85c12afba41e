"""Choose the adapter for the forge that runs this job."""

from cco_action.github import job
from cco_action.github.forges.gitea import Gitea
from cco_action.github.forges.github import GitHub
from cco_action.github.records import Forge
from cco_action.github.rest import Client


def connect() -> Forge:
    """Gitea's API is always under /api/v1. GitHub's has a host of its own, or is under /api/v3."""
    is_gitea = job.variable("GITHUB_API_URL").rstrip("/").endswith("/api/v1")
    return Gitea(Client()) if is_gitea else GitHub(Client())
