"""GitHub's REST API: time-outs, paging, and retries that end."""

import math
import os
import time
from collections.abc import Iterator
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from cco_action import __version__
from cco_action.errors import CcoError, UsageError
from cco_action.github import job

MAX_PAGES = 100
MAX_WAIT_SECONDS = 30.0  # for rate limits, over the whole job
_RATE_LIMIT_TRIES = 4
_RETRY = Retry(
    total=3, read=1, backoff_factor=0.3, status_forcelist=(500, 502, 503, 504), allowed_methods=None,
    raise_on_status=False, respect_retry_after_header=False,
)  # fmt: skip


class ApiError(CcoError):
    def __init__(self, request: str, problem: str, status: int | None = None) -> None:
        fix = (
            "Check the token and the job's permissions."
            if status in (401, 403, 404)
            else "Run the job again."
        )
        super().__init__("api_failed", f"GitHub's API failed at {request}: {problem}.", fix)
        self.status = status


class Client:
    """Paths are relative to the repository, unless they start with a slash."""

    def __init__(self) -> None:
        self._root = job.variable("GITHUB_API_URL").rstrip("/")
        self._repository = job.variable("GITHUB_REPOSITORY")
        self._token = job.text_input("token")
        self._timeout = _number(os.environ.get("CCO_API_TIMEOUT") or "10") or 0.0
        if not self._timeout:
            raise UsageError(
                "CCO_API_TIMEOUT is not a number of seconds above 0.", "Correct it, or leave it out."
            )
        self._may_wait = MAX_WAIT_SECONDS
        self._once, self._retrying = self._session(0), self._session(_RETRY)

    def _session(self, retry: Retry | int) -> requests.Session:
        session = requests.Session()
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        session.headers.update({"Accept": "application/vnd.github+json", "User-Agent": f"cco/{__version__}"})
        session.auth = self._authorise  # a plain header would lose to a .netrc file
        return session

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def get(self, path: str) -> Any:
        return self._json(path, self._send("GET", self._url(path)))

    def write(self, method: str, path: str, body: dict[str, Any], repeatable: bool = True) -> None:
        self._send(method, self._url(path), body, repeatable)

    def pages(self, path: str) -> Iterator[Any]:
        url: str | None = f"{self._url(path)}{'&' if '?' in path else '?'}per_page=100"
        for _ in range(MAX_PAGES):
            if not url:
                return
            if not url.startswith(self._root + "/"):
                raise ApiError(f"GET {path}", "the next page is on another server")
            response = self._send("GET", url)
            page = self._json(path, response)
            if not isinstance(page, list):
                raise ApiError(f"GET {path}", "the answer is not a list")
            yield from page
            url = response.links.get("next", {}).get("url")
        if url:
            raise ApiError(f"GET {path}", f"there are more than {MAX_PAGES} pages")

    def _url(self, path: str) -> str:
        return self._root + (path if path.startswith("/") else f"/repos/{self._repository}/{path}")

    @staticmethod
    def _json(path: str, response: requests.Response) -> Any:
        try:
            return response.json()
        except (ValueError, RecursionError):
            raise ApiError(f"GET {path}", "the answer is not JSON") from None

    def _send(self, method: str, url: str, body: Any = None, repeatable: bool = True) -> requests.Response:
        request = f"{method} {url.removeprefix(self._root).partition('?')[0]}"
        for tries_left in reversed(range(_RATE_LIMIT_TRIES)):
            try:
                response = (self._retrying if repeatable else self._once).request(
                    method, url, json=body, timeout=self._timeout
                )
            except (requests.RequestException, ValueError) as error:
                # The next call would most likely hang too. The error's own text may quote a header.
                self._retrying, self._timeout = self._once, min(self._timeout, 5.0)
                raise ApiError(request, f"no answer ({type(error).__name__})") from None
            wait = _rate_limit_wait(response)
            if wait is None or wait > self._may_wait or not tries_left:
                break
            self._may_wait -= wait
            time.sleep(wait)
        if wait is not None:
            raise ApiError(request, "the rate limit is used up")
        if not 200 <= response.status_code < 300:
            raise ApiError(request, f"status {response.status_code}", response.status_code)
        return response


def _number(text: str | None) -> float | None:
    try:
        number = float(text or "")
    except ValueError:
        return None
    return max(number, 0.0) if math.isfinite(number) else None


def _rate_limit_wait(response: requests.Response) -> float | None:
    """Seconds to wait, in the order that GitHub documents; None if this is no rate limit."""
    if response.status_code not in (403, 429):
        return None
    after, reset = (_number(response.headers.get(name)) for name in ("retry-after", "x-ratelimit-reset"))
    if after is not None:
        return after
    if reset is not None and response.headers.get("x-ratelimit-remaining") == "0":
        return max(reset - time.time(), 0.0) + 1
    return 60.0 if response.status_code == 429 or "rate limit" in response.text.lower() else None
