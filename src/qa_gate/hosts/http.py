"""A JSON API client that pages, waits out rate limits, and keeps its token on one host."""

import time
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import httpx

from qa_gate import __version__
from qa_gate.errors import InputError
from qa_gate.hosts.host import ATTEMPTS, HostError, OutcomeUnknownError, back_off

TIMEOUT_SECONDS = 30.0
MAX_WAIT_SECONDS = 300
_MAX_REDIRECTS = 5


class Api:
    def __init__(self, url: str, token: str, headers: Mapping[str, str]) -> None:
        if not (token.isascii() and token.isprintable()):
            raise InputError("The token holds a line break or a symbol. Paste it again.")
        self.url = url.rstrip("/")
        self._token = token
        self._headers = {"User-Agent": f"qa-gate/{__version__}", **headers}
        self._waited = 0.0

    @cached_property
    def _client(self) -> httpx.Client:
        return httpx.Client(headers=self._headers, timeout=TIMEOUT_SECONDS)

    def get(self, path: str) -> Any:
        return self.send("GET", self.url + path)

    def pages(self, path: str, **query: str) -> Iterator[Any]:
        url = httpx.URL(self.url + path, params={**query, "per_page": 100})
        while True:
            response = self._request("GET", url, None, repeatable=True)
            yield from self._json(response)
            if "next" not in response.links:
                return
            url = response.url.join(response.links["next"]["url"])

    def send(self, method: str, url: str, body: object = None, repeatable: bool = True) -> Any:
        """A request that is not repeatable raises OutcomeUnknownError if it may have been done."""
        return self._json(self._request(method, httpx.URL(url), body, repeatable))

    def graphql(self, url: str, query: str, **variables: object) -> Any:
        body = {"query": query, "variables": variables} if variables else {"query": query}
        answer = self.send("POST", url, body)
        if answer.get("errors") or not answer.get("data"):
            raise HostError(f"The GraphQL API answered: {answer.get('errors')}"[:400])
        return answer["data"]

    def _request(
        self, method: str, url: httpx.URL, body: object, repeatable: bool
    ) -> httpx.Response:
        for attempt in range(ATTEMPTS):
            status = limited = None
            try:
                response = self._follow(method, url, body)
            except httpx.RequestError as error:
                cause = f"no answer ({type(error).__name__}: {error})"
            else:
                status, limited = response.status_code, _rate_limit_wait(response, attempt)
                if response.is_success and limited is None:
                    return response
                cause = f"{status} {' '.join(response.text.split())}"
            failure = self._without_token(f"{method} {url.path}: {cause}")[:400]
            if limited is None and status and status < 500:
                break
            if limited is None and not repeatable:
                raise OutcomeUnknownError(failure, status)
            seconds = back_off(attempt, limited)
            if attempt == ATTEMPTS - 1 or self._waited + seconds > MAX_WAIT_SECONDS:
                raise HostError(failure)
            self._waited += seconds
            time.sleep(seconds)
        raise HostError(failure, status)

    def _follow(self, method: str, url: httpx.URL, body: object) -> httpx.Response:
        """httpx would turn a redirected POST into a GET, and send GitLab's token header along."""
        home = httpx.URL(self.url)
        for _ in range(_MAX_REDIRECTS):
            if (url.scheme, url.netloc) != (home.scheme, home.netloc):
                raise HostError(
                    f"{home.host} sent us to another host, which must not see the token"
                )
            response = self._client.request(method, url, json=body)
            if not response.has_redirect_location:
                return response
            url = url.join(response.headers["location"])
        raise HostError(f"{home.host} redirected more than {_MAX_REDIRECTS} times")

    def _json(self, response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise HostError(f"{response.url.path} did not answer in JSON; check the URL") from None

    def _without_token(self, text: str) -> str:
        return text.replace(self._token, "***") if self._token else text


def _rate_limit_wait(response: httpx.Response, attempt: int) -> float | None:
    """The seconds to wait, by GitHub's "Rate limits for the REST API". None if not limited."""
    headers = response.headers
    if response.status_code not in (403, 429) and not _is_graphql_limit(response):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return int(reset) + 1 - time.time()
    if response.status_code != 403 or "rate limit" in response.text.lower():
        return 60 * back_off(attempt)
    return None


def _is_graphql_limit(response: httpx.Response) -> bool:
    """GitHub's GraphQL API reports a rate limit among its errors, with the status 200."""
    if not (response.is_success and response.url.path.endswith("/graphql")):
        return False
    try:
        errors = str(response.json().get("errors"))
    except (ValueError, AttributeError):
        return False
    return "rate limit" in errors.lower().replace("_", " ")
