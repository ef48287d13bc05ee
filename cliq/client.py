"""The client of the Hub's HTTP API."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cliq.core.errors import CliqError
from cliq.core.problems import Problem
from cliq.core.wording import listing, quote, suggest

if TYPE_CHECKING:
    import httpx

TIMEOUT_SECONDS = 30

_ADDRESS = re.compile(r"(https?://[^\s/?#@]+)([^\s?#]*)", re.IGNORECASE)
_WITH_USER = re.compile(r"(\w+://)?[^/]*@")
_TOKEN = re.compile(r"[!-~]+")
_EVENT = re.compile(rb"^event: (\w+)\ndata: (.*)", re.MULTILINE)


def hub_address(text: str) -> str:
    """A Hub's address, in the one spelling that addresses are compared in."""
    hint = "Write it like `https://hub.example.com`."
    if _WITH_USER.match(text.strip()):  # httpx would send that in place of the token
        raise CliqError("The address of a Hub has no user name or password.", hint)
    if not (found := _ADDRESS.fullmatch(text.strip())):
        raise CliqError(f"{quote(text)} is not the address of a Hub.", hint)
    return found[1].lower() + found[2].rstrip("/")


class UnavailableError(CliqError):
    """No answer, or a server's fault. The request may have been carried out, or may work later."""


class RefusedError(CliqError):
    """The Hub understood a request and said no."""

    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(str(error["message"]))
        self.code: str = error["code"]
        self.details: dict[str, Any] = error.get("details") or {}

    @property
    def problems(self) -> list[Problem]:
        return [Problem.from_dict(problem) for problem in self.details.get("problems", ())]


@dataclass(frozen=True, slots=True)
class Org:
    id: str
    slug: str


@dataclass(frozen=True, slots=True)
class Realm:
    id: str
    slug: str


class Hub:
    def __init__(self, address: str, token: str | None = None) -> None:
        if token is not None and not _TOKEN.fullmatch(token):
            raise CliqError("That is not a token.", "A token is one word, such as `cliq_tok_…`.")
        self.address = address
        self.timeout: float = TIMEOUT_SECONDS
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    @property
    def tokens_page(self) -> str:
        return f"{self.address}/accounts/tokens/"

    def agent_page(self, org: Org, name: str) -> str:
        return f"{self.address}/orgs/{org.slug}/agents/{name}/"

    def run_page(self, org: Org, run_id: str) -> str:
        return f"{self.address}/orgs/{org.slug}/runs/{run_id}/"

    def orgs(self) -> dict[str, Org]:
        return {org["slug"]: Org(org["id"], org["slug"]) for org in self.call("orgs/get")["orgs"]}

    def org(self, slug: str | None) -> Org:
        """The caller's org with this slug, or else the only one."""
        orgs = self.orgs()
        if not orgs:
            raise CliqError("You are in no org.", "Ask an admin of one to invite you.")
        if slug is None:
            if len(orgs) > 1:
                raise CliqError("You are in several orgs.", f"Add --org with {listing(orgs)}.")
            [slug] = orgs
        if slug not in orgs:
            raise CliqError(f"You are in no org named {quote(slug)}.", suggest(slug, orgs))
        return orgs[slug]

    def orgs_to_search(self, slug: str | None) -> list[Org]:
        """The caller's org with this slug, or else all of them."""
        return list(self.orgs().values()) if slug is None else [self.org(slug)]

    def realm(self, org: Org, slug: str | None) -> Realm:
        """The org's realm with this slug, or else its default one."""
        if slug is None:
            if default := self.default_realm(org):
                return default
            hint = "Name another with --realm, or ask an admin to add you."
            raise CliqError(f"The default realm of {org.slug} is not open to you.", hint)
        others = []
        for realm in self.paginate("realms/get", org_id=org.id):
            if realm["slug"] == slug:
                return Realm(realm["id"], realm["slug"])
            others.append(realm["slug"])
        raise CliqError(f"{org.slug} has no realm {quote(slug)}.", suggest(slug, others))

    def default_realm(self, org: Org) -> Realm | None:
        """None, if it is private and the caller is outside it."""
        realms = self.paginate("realms/get", org_id=org.id)
        return next((Realm(r["id"], r["slug"]) for r in realms if r["is_default"]), None)

    def paginate(self, route: str, **body: Any) -> Iterator[Any]:
        """The items of every page."""
        page = self.call(route, **body)
        yield from page["items"]
        while cursor := page.get("next_cursor"):
            page = self.call(route, cursor=cursor, **body)
            yield from page["items"]

    def call(self, route: str, **body: Any) -> Any:
        # Our own dump escapes a lone surrogate from the command line; httpx's would raise.
        content = json.dumps({key: value for key, value in body.items() if value is not None})
        with self._request("POST", route, content=content) as response:
            match _envelope(response):
                case {"ok": True} as envelope:
                    return envelope.get("data", envelope)
            raise self._failure(response)

    def download(self, route: str, **query: Any) -> Iterator[bytes]:
        """The body of a GET, as it arrives."""
        with self._request("GET", route, params=query) as response:
            if response.status_code != 200:
                raise self._failure(response)
            yield from response.iter_bytes()

    def listen(self, route: str, **query: Any) -> Iterator[tuple[str, Any]]:
        """The kind and data of each server-sent event. One that is cut short is left out."""
        rest = b""
        for chunk in self.download(route, **query):
            # As bytes, since httpx would also end a line at a U+2028 inside the JSON.
            *frames, rest = (rest + chunk).split(b"\n\n")
            for frame in frames:
                if event := _EVENT.search(frame):
                    yield event[1].decode(), json.loads(event[2])

    @contextmanager
    def _request(self, method: str, route: str, **options: Any) -> Iterator["httpx.Response"]:
        import httpx  # slow to import, and most commands never need it

        url = f"{self.address}/v1/{route}"
        try:
            with self._http.stream(method, url, timeout=self.timeout, **options) as response:
                yield response
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise UnavailableError(
                f"Cannot reach the Hub at {self.address}: {str(error).rstrip('.')}.",
                "Check the address, and that the Hub is running.",
            ) from None

    def _failure(self, response: "httpx.Response") -> CliqError:
        match _envelope(response):
            case {"ok": False, "error": {"message": str(message)}} if response.is_server_error:
                return UnavailableError(message)
            case {"ok": False, "error": {"code": str(), "message": str()} as error}:
                refusal = RefusedError(error)
                if refusal.code == "unauthorized" and self._headers:
                    refusal.hint = f"Run `cliq login`, or make a new token at {self.tokens_page}"
                return refusal
        target = response.headers.get("location")
        return (UnavailableError if response.is_server_error else CliqError)(
            f"{self.address} did not answer as a Hub does (HTTP {response.status_code}).",
            f"It redirects to {target}" if target else "Check the address, and the Hub's log.",
        )

    @cached_property
    def _http(self) -> "httpx.Client":
        from cliq.network import http_client

        return http_client(headers={"Content-Type": "application/json", **self._headers})


def _envelope(response: "httpx.Response") -> Any:
    try:
        return json.loads(response.read())
    except ValueError:
        return None
