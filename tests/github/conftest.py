import pytest
from support.api import REPOSITORY, Api


@pytest.fixture
def api(monkeypatch):
    """A stand-in for GitHub's API, which a `Client` in this process talks to."""
    server = Api()
    monkeypatch.setenv("GITHUB_API_URL", server.url)
    monkeypatch.setenv("GITHUB_REPOSITORY", REPOSITORY)
    monkeypatch.setenv("INPUT_TOKEN", "dummy-token")
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("CCO_API_TIMEOUT", raising=False)
    yield server
    server.close()


@pytest.fixture
def waits(monkeypatch):
    """The seconds of every sleep, none of which takes any time."""
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)
    return slept
