"""One service's HTTP API, as every connector calls it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from time import sleep
from typing import Any
from urllib.parse import quote as percent_encoded

import httpx

from cliq.builtins.bearer import Bearer
from cliq.builtins.calling import LONGEST_QUOTED, Backoff, advice_when_busy, cause_of, web_address
from cliq.core.limits import MEGABYTE, require_size
from cliq.core.release import VERSION
from cliq.core.retrying import asked_wait
from cliq.core.spec import CREDENTIALS_REFUSED
from cliq.core.wording import listing, one_line, quote
from cliq.network import http_client
from cliq.sdk import AgentError

MAX_BODY_BYTES = 100 * MEGABYTE
MAX_REDIRECTS = 10

_RETRIES = 4
_FIRST_WAIT = 0.5  # seconds, doubling
_LONGEST_WAIT = 120
_SILENCE_SECONDS = 60
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)
_PASSING = (httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError)
_MAYBE_MADE = "The write may have been made."


class ServiceError(AgentError):
    """The service answered, and refused."""

    def __init__(self, code: str, message: str, status: int) -> None:
        super().__init__(code, message)
        self.status = status


@dataclass(kw_only=True)
class Caller:
    """Asks again when a request fails for a passing reason."""

    name: str  # of what it calls
    warn: Callable[[str], None]

    def persist(self, send: Callable[[], httpx.Response], *, is_repeatable: bool) -> httpx.Response:
        """The last try's reply, whatever its status. If that had none, its error is raised."""
        backoff = Backoff(
            first_wait=_FIRST_WAIT, longest_wait=_LONGEST_WAIT, warn=self.warn, sleep=sleep
        )
        while True:
            try:
                response = send()
            except _NEVER_SENT:
                # A wrong address is far likelier than a fault, and should be told soon.
                if not backoff.wait(f"{self.name} could not be reached.", most_retries=1):
                    raise
            except _PASSING:
                cause = f"{self.name} did not answer."
                if not (is_repeatable and backoff.wait(cause, most_retries=_RETRIES)):
                    raise
            else:
                is_down = is_repeatable and response.is_server_error
                if response.is_success or not (is_down or self.is_rate_limit(response)):
                    return response
                cause = f"{self.name} answered HTTP {response.status_code}."
                asked = self.wait_asked_by(response)
                if not backoff.wait(cause, most_retries=_RETRIES, asked=asked):
                    return response

    def is_rate_limit(self, response: httpx.Response) -> bool:
        return response.status_code == 429

    def wait_asked_by(self, response: httpx.Response) -> float | None:
        return asked_wait(response.headers)

    def body_of(self, response: httpx.Response) -> Iterator[bytes]:
        return response.iter_bytes()

    def loaded(self, response: httpx.Response) -> httpx.Response:
        """With its body, which is refused as soon as it passes the limit."""
        body = bytearray()
        for block in self.body_of(response):
            body += block
            require_size(len(body), MAX_BODY_BYTES, "The reply")
        response.headers.pop("Content-Encoding", None)
        status, headers, request = response.status_code, response.headers, response.request
        return httpx.Response(status, headers=headers, content=bytes(body), request=request)


@dataclass(kw_only=True)
class Service(Caller):
    """A path is relative to `base_url`, and each `{}` in it stands for one of the `parts`.

    A whole address, such as a reply's link to its next page, must be on the same host. Options are
    those of `httpx.Client.build_request`. A subclass tells how its service words a refusal.
    """

    base_url: str
    credentials: Sequence[str]  # the settings to look at if it refuses them
    auth: httpx.Auth | tuple[str, str] | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    address_setting: str = "base_url"

    def get(self, path: str, *parts: object, **params: Any) -> Any:
        """The JSON of a GET. A parameter that is None is left out."""
        given = {name: value for name, value in params.items() if value is not None}
        return self.json(self.read("GET", path, *parts, params=given or None))

    def read(self, method: str, path: str, *parts: object, **options: Any) -> httpx.Response:
        """A request that changes nothing, and so is repeated if it fails for a passing reason."""
        return self._exchange(self._request(method, path, parts, options), is_repeatable=True)

    def write(self, method: str, path: str, *parts: object, **options: Any) -> httpx.Response:
        """A request that is repeated only if it surely had no effect."""
        return self._exchange(self._request(method, path, parts, options), is_repeatable=False)

    def submit(self, method: str, path: str, *parts: object, body: Any) -> Any:
        """Write JSON, and give the `receipt`."""
        return self.receipt(self.write(method, path, *parts, json=body))

    def receipt(self, response: httpx.Response) -> Any:
        """The JSON that answers a write, if any. Read it with `dig`, which cannot fail.

        The write is made by now, and a failure would have a retry make it again. Only a web page,
        such as a proxy's sign-in form, shows that it never reached the service.
        """
        try:
            return self.json(response)
        except AgentError:
            if response.text.lstrip().startswith("<"):
                raise
            return None

    def json(self, response: httpx.Response) -> Any:
        try:
            return response.json()
        except (ValueError, RecursionError):
            message = f"The reply is not {self.name}'s JSON. {_check([self.address_setting])}"
            raise AgentError("request_failed", message) from None

    def error_in(self, response: httpx.Response) -> dict[str, Any]:
        """The JSON object of a refusal, which a proxy may have answered in the service's place."""
        try:
            body = response.json()
        except ValueError:
            return {}
        return body if isinstance(body, dict) else {}

    def refuses_credentials(self, response: httpx.Response) -> bool:
        return response.status_code == 401

    def named(self, request: httpx.Request) -> str:
        """The request, for a message."""
        return f"{request.method} {request.url.path}"

    def said_in(self, response: httpx.Response) -> str:
        """Whole or not at all: cut short, it could end in half a secret."""
        is_page = "html" in response.headers.get("Content-Type", "")
        return "" if is_page or len(response.content) > LONGEST_QUOTED else one_line(response.text)

    def hidden(self, text: str) -> str:
        """Without the access tokens that it has fetched."""
        return self.auth.hidden(text) if isinstance(self.auth, Bearer) else text

    @cached_property
    def _client(self) -> httpx.Client:
        return http_client(timeout=_SILENCE_SECONDS, headers={"User-Agent": f"cliq/{VERSION}"})

    @cached_property
    def _base(self) -> httpx.URL:
        return web_address(self.base_url.strip().rstrip("/") + "/", self.address_setting)

    def _is_own(self, url: httpx.URL) -> bool:
        return (url.scheme, url.netloc) == (self._base.scheme, self._base.netloc)

    def own_address(self, path: str) -> httpx.URL:
        """In full. One on another host is refused."""
        try:
            url = self._base.join(path)
        except (httpx.InvalidURL, ValueError):
            message = f"The address for {self.name} is too long, or holds what an address cannot."
            raise AgentError("bad_input", message) from None
        if not self._is_own(url):
            message = f"{self.name} pointed to another host, {url.host}."
            raise AgentError("request_failed", f"{message} {_check([self.address_setting])}")
        return url

    def _request(
        self, method: str, path: str, parts: Sequence[object], options: dict[str, Any]
    ) -> httpx.Request:
        url = self.own_address(path.format(*map(segment, parts)) if parts else path)
        own = {name: text.strip() for name, text in self.headers.items()}
        if not all(text.isascii() and text.isprintable() for text in own.values()):
            message = f"A credential holds a character that it cannot. {_check(self.credentials)}"
            raise AgentError(CREDENTIALS_REFUSED, message)
        headers = httpx.Headers(own)
        headers.update(options.pop("headers", None))
        return self._client.build_request(method, url, headers=headers, **options)

    def _exchange(self, request: httpx.Request, *, is_repeatable: bool) -> httpx.Response:
        try:
            response = self.persist(lambda: self._send(request), is_repeatable=is_repeatable)
        except httpx.RequestError as error:
            is_unsure = not is_repeatable and not isinstance(error, _NEVER_SENT)
            raise self._unreachable(error, is_unsure=is_unsure) from None
        if not response.is_success:
            raise self._refusal(request, response, is_write=not is_repeatable)
        return response

    def _send(self, request: httpx.Request) -> httpx.Response:
        """It follows redirects, but takes neither credentials nor a body to another host."""
        for _ in range(MAX_REDIRECTS + 1):
            auth = self.auth if self._is_own(request.url) else None
            with closing(self._client.send(request, auth=auth, stream=True)) as response:
                moved = response.next_request
                if moved is None or (followed := self.followed(request, moved)) is None:
                    return self.loaded(response)
                request = followed
        raise httpx.TooManyRedirects(f"It was redirected more than {MAX_REDIRECTS} times.")

    def followed(self, request: httpx.Request, moved: httpx.Request) -> httpx.Request | None:
        """Nor may another host choose what is asked with the credentials."""
        if moved.method != request.method:
            return None
        if self._is_own(moved.url):
            return moved if self._is_own(request.url) else None
        return self._client.build_request("GET", moved.url) if moved.method == "GET" else None

    def _unreachable(self, error: httpx.RequestError, *, is_unsure: bool) -> AgentError:
        cause = cause_of(error)
        advice = _MAYBE_MADE if is_unsure else _check([self.address_setting])
        message = f"{self.name} did not answer at {self._base.netloc.decode()}: {cause}. {advice}"
        return AgentError("request_failed", message)

    def _refusal(
        self, request: httpx.Request, response: httpx.Response, *, is_write: bool
    ) -> ServiceError:
        status, code, advice = response.status_code, "request_failed", ""
        if not self._is_own(response.url):
            elsewhere = f"{response.url.scheme}://{response.url.netloc.decode()}"
            advice = f"It redirected to {elsewhere}, which gets no credentials."
            advice += f" {_check([self.address_setting])}"
        elif self.is_rate_limit(response):
            code, advice = "rate_limited", advice_when_busy(self.wait_asked_by(response))
        elif self.refuses_credentials(response):
            code, advice = CREDENTIALS_REFUSED, _check(self.credentials)
        elif status == 403:
            advice = f"The account may not do this. {_check(self.credentials)}"
        elif status == 404:
            advice = f"It is missing, or hidden from the account. {_check([self.address_setting])}"
        elif status < 400:
            advice = f"It has moved. {_check([self.address_setting])}"
        elif is_write and response.is_server_error:
            advice = _MAYBE_MADE
        said = self.hidden(self.said_in(response)).rstrip(".")
        what = f"{self.name} answered HTTP {status} to {self.named(request)}"
        message = f"{what}: {said}. {advice}" if said else f"{what}. {advice}"
        return ServiceError(code, message.rstrip(), status)


def dig(reply: Any, *keys: str) -> Any:
    """What a reply has under these keys, one inside the other, or else None."""
    for key in keys:
        reply = reply.get(key) if isinstance(reply, dict) else None
    return reply


def segment(part: object) -> str:
    """A user's text as one part of a path, which it cannot leave."""
    text = str(part).strip()
    if text in ("", ".", ".."):
        raise AgentError("bad_input", f"{quote(text)} does not name anything.")
    return percent_encoded(text, safe="", errors="replace")


def _check(settings: Sequence[str]) -> str:
    return f"Check the setting{'s' * (len(settings) > 1)} {listing(settings, 'and')}."
