"""Send requests to a forge's REST API, with time-outs, paging, and retries that end."""

import math
import os
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlencode

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from cco_action import __version__
from cco_action.errors import CcoError, UsageError
from cco_action.github import job
from cco_action.github.payload import Payload

MAX_PAGES = 100
MAX_WAIT_SECONDS = 180.0  # for rate limits, over the whole job: one minute, and then two
_CHUNK_BYTES = 64 * 1024
_DEFAULT_TIMEOUT = 10.0
_TIMEOUT_AFTER_NO_ANSWER = 5.0
_RATE_LIMIT_RETRIES = 3
_UNSTATED_RATE_LIMIT_WAIT = 60.0

# For server errors and lost connections. Rate limits do not fit it: GitHub also sends them as a 403, which
# only the headers or the body tell from a refusal, and all their waits share one budget.
_RETRY = Retry(
    total=3,
    read=1,
    backoff_factor=0.3,
    status_forcelist=(500, 502, 503, 504),
    allowed_methods=None,
    raise_on_status=False,
    respect_retry_after_header=False,
)


class ApiError(CcoError):
    def __init__(self, request: str, problem: str, status: int | None = None) -> None:
        fix = "Run the job again."
        if status in (401, 403, 404):
            fix = "Check the token and the job's permissions."
        super().__init__("api_failed", f"The forge's API failed at {request}: {problem}.", fix)
        self.status = status

    @property
    def is_server_error(self) -> bool:
        return self.status is not None and self.status >= 500


class _DownloadSession(requests.Session):
    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        """The API redirects to a signed address in a file store, which must get no token, and no login from .netrc."""
        prepared_request.headers.pop("Authorization", None)


class Client:
    """Talks to the API with the job's token. Paths are relative to the repository, unless they start with a slash."""

    def __init__(self) -> None:
        self._root = job.variable("GITHUB_API_URL").rstrip("/")
        self._repository = job.variable("GITHUB_REPOSITORY")
        self._token = job.text_input("token")
        self._timeout = _configured_timeout()
        self._wait_budget = MAX_WAIT_SECONDS
        self._single_try = self._set_up(requests.Session(), retry=0)
        self._retrying = self._set_up(requests.Session(), retry=_RETRY)

    def get(self, path: str) -> Any:
        return _json(path, self._send("GET", self._url(path)))

    def write(self, method: str, path: str, body: dict[str, Any], repeatable: bool = True) -> None:
        """Pass `repeatable=False` for a request that does harm if it arrives twice."""
        self._send(method, self._url(path), body, None if repeatable else self._single_try)

    def download(self, path: str, size: int) -> bytes:
        """The first `size` bytes of a file. The rest is not fetched."""
        content = bytearray()
        with self._set_up(_DownloadSession(), retry=_RETRY) as session:
            session.stream = True
            response = self._send("GET", self._url(path), session=session)
            try:
                for chunk in response.iter_content(_CHUNK_BYTES):
                    content += chunk
                    if len(content) >= size:
                        break
            except requests.RequestException:
                raise ApiError(f"GET {path}", "the download broke off") from None
        return bytes(content[:size])

    def linked_pages(self, path: str, key: str | None = None) -> Iterator[Any]:
        """The items of a list whose pages each link to the next. Some answers hold their list under a `key`."""
        url = self._url(_with_query(path, per_page=100))
        for _ in range(MAX_PAGES):
            if not url.startswith(self._root + "/"):  # the token must not go there
                raise ApiError(f"GET {path}", "the next page is on another server")
            response = self._send("GET", url)
            yield from _items(path, _json(path, response), key)
            url = response.links.get("next", {}).get("url", "")
            if not url:
                return
        raise ApiError(f"GET {path}", f"there are more than {MAX_PAGES} pages")

    def numbered_pages(self, path: str, key: str | None = None) -> Iterator[Any]:
        """The items of a list that does not say where it ends, and may ignore paging and send everything.

        It ends with the first page that brings no new id.
        """
        seen: set[str] = set()
        page = _with_query(path, limit=50)
        for number in range(1, MAX_PAGES + 1):
            answer = self.get(page)
            items = [] if answer is None else _items(path, answer, key)  # Gitea's empty list can be null
            new = [item for item in items if _id_of(item) not in seen]
            if not new:
                return
            yield from new
            seen.update(map(_id_of, new))
            page = _with_query(page, page=number + 1)
        raise ApiError(f"GET {path}", f"there are more than {MAX_PAGES} pages")

    def _set_up(self, session: requests.Session, retry: Retry | int) -> requests.Session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        session.headers.update({"Accept": "application/vnd.github+json", "User-Agent": f"cco/{__version__}"})
        session.auth = self._authorise  # requests would replace a plain header with a login from .netrc
        return session

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _url(self, path: str) -> str:
        if path.startswith("/"):
            return self._root + path
        return f"{self._root}/repos/{self._repository}/{path}"

    def _label(self, method: str, url: str) -> str:
        """How an error names the request."""
        path = url.removeprefix(self._root).partition("?")[0]
        return f"{method} {path}"

    def _send(
        self, method: str, url: str, body: Any = None, session: requests.Session | None = None
    ) -> requests.Response:
        """A successful response, after waiting for a rate limit if the budget allows."""
        retries = 0
        session = session or self._retrying
        response = self._request(method, url, body, session)
        while (wait := _rate_limit_wait(response, retries)) is not None:
            if wait > self._wait_budget or retries == _RATE_LIMIT_RETRIES:
                raise ApiError(self._label(method, url), "the rate limit is used up")
            retries += 1
            self._wait_budget -= wait
            time.sleep(wait)
            response = self._request(method, url, body, session)
        if not 200 <= response.status_code < 300:
            raise ApiError(self._label(method, url), f"status {response.status_code}", response.status_code)
        return response

    def _request(self, method: str, url: str, body: Any, session: requests.Session) -> requests.Response:
        try:
            return session.request(method, url, json=body, timeout=self._timeout)
        except (requests.RequestException, ValueError) as error:
            # Later calls would most likely hang too, so each gets one short try.
            self._retrying = self._single_try
            self._timeout = min(self._timeout, _TIMEOUT_AFTER_NO_ANSWER)
            # Only the error's type is shown, because its text may quote the header with the token.
            raise ApiError(self._label(method, url), f"no answer ({type(error).__name__})") from None


def _with_query(path: str, **added: int) -> str:
    route, _, query = path.partition("?")
    return f"{route}?{urlencode({**dict(parse_qsl(query)), **added})}"


def _items(path: str, answer: Any, key: str | None) -> list[Any]:
    if key and isinstance(answer, dict):
        answer = answer.get(key)
    if not isinstance(answer, list):
        raise ApiError(f"GET {path}", "the answer is not a list")
    return answer


def _id_of(item: Any) -> str:
    return str(Payload(item).find("id"))


def _json(path: str, response: requests.Response) -> Any:
    try:
        return response.json()
    except (ValueError, RecursionError):
        raise ApiError(f"GET {path}", "the answer is not JSON") from None


def _configured_timeout() -> float:
    given = os.environ.get("CCO_API_TIMEOUT")
    if not given:
        return _DEFAULT_TIMEOUT
    seconds = _seconds(given)
    if not seconds:
        raise UsageError(
            "CCO_API_TIMEOUT is not a number of seconds above 0.", "Correct it, or leave it out."
        )
    return seconds


def _seconds(text: str) -> float | None:
    """None unless the text is a finite number. A negative one counts as 0."""
    try:
        number = float(text)
    except ValueError:
        return None
    if not math.isfinite(number):
        return None
    return max(number, 0.0)


def _rate_limit_wait(response: requests.Response, retries: int) -> float | None:
    """Seconds to wait, from the headers in the order that GitHub documents. None if this is no rate limit."""
    if response.status_code not in (403, 429):
        return None
    retry_after = _seconds(response.headers.get("retry-after", ""))
    if retry_after is not None:
        return retry_after
    reset_time = _seconds(response.headers.get("x-ratelimit-reset", ""))
    if reset_time is not None and response.headers.get("x-ratelimit-remaining") == "0":
        return max(reset_time - time.time(), 0.0) + 1
    if response.status_code == 429 or "rate limit" in response.text.lower():
        return _UNSTATED_RATE_LIMIT_WAIT * 2.0**retries
    return None
