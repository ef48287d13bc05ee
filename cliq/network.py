"""HTTP clients that follow this machine's proxy settings, and trust its authorities.

httpx's own reading of the environment raises on spellings that other programs take, and ignores
networks in NO_PROXY.
"""

import re
import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address, ip_network
from typing import Any, Generic, TypeVar
from urllib.request import getproxies

import httpcore  # noqa: F401  # httpx loads it late, which each built-in's fork would repeat
import httpx
import socksio

from cliq.core.tls import AuthoritiesError, certificate_remedy, tls_context

Pool = TypeVar("Pool", httpx.HTTPTransport, httpx.AsyncHTTPTransport)

_PORTS = {"http": 80, "https": 443}


def http_client(**options: Any) -> httpx.Client:
    return httpx.Client(transport=_Transport(), **options)


def async_http_client(**options: Any) -> httpx.AsyncClient:
    return httpx.AsyncClient(transport=_AsyncTransport(), **options)


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    settings = getproxies()
    kind = url.scheme if url.scheme in settings else "all"
    exemptions = settings.get("no", "").lower().replace(",", " ").split()
    if kind not in settings or any(_exempts(entry, url) for entry in exemptions):
        return None
    scheme, _, place = settings[kind].strip().rpartition("://")
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme)  # GNOME writes `socks`
    try:
        return httpx.Proxy(f"{scheme}://{place}")
    except (ValueError, httpx.InvalidURL):  # their messages may quote its password
        raise httpx.ProxyError(
            f"{kind.upper()}_PROXY is not the address of an HTTP or SOCKS5 proxy. Write it like "
            "`http://proxy:3128` or `socks5://proxy:1080`, or add this host to NO_PROXY."
        ) from None


def _exempts(entry: str, url: httpx.URL) -> bool:
    """Whether an entry of NO_PROXY covers the URL. One that makes no sense covers nothing."""
    scheme, _, place = entry.removesuffix("/").rpartition("://")
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):(\d+)", place):
        place, port = with_port.groups()
        if port != str(url.port or _PORTS.get(url.scheme)):
            return False
    if scheme not in ("", "all", url.scheme):
        return False
    with suppress(ValueError):
        return ip_address(url.host) in ip_network(re.sub(r"[][]", "", place), strict=False)
    host, domain = url.host.rstrip("."), place.lstrip("*").rstrip(".")
    return place == "*" or host == domain or host.endswith("." + domain.removeprefix("."))


class _Pools(Generic[Pool]):
    """One for each way out. Authorities are slow to load, so only TLS has them loaded."""

    def __init__(self, new_pool: Callable[..., Pool]) -> None:
        self._new_pool: Callable[..., Pool] = new_pool
        self.opened: dict[tuple[str, bool], Pool] = {}

    @contextmanager
    def choose(self, url: httpx.URL) -> Iterator[Pool]:
        """An error in the block is given its remedy, and the proxy that it came through."""
        proxy = proxy_for(url)
        through = f"Through the proxy {proxy.url}: " if proxy else ""
        try:
            yield self._pool(url, proxy)
        except AuthoritiesError as error:
            raise httpx.ConnectError(f"{error.message} {error.hint}") from None
        except socksio.SOCKSError:
            raise httpx.ProxyError(f"{through}it did not answer as a SOCKS5 proxy does.") from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            cause = str(error).rstrip(".") or "timed out"
            remedy = certificate_remedy(error) or ""
            raise type(error)(f"{through}{cause}. {remedy}".rstrip()) from error

    def _pool(self, url: httpx.URL, proxy: httpx.Proxy | None) -> Pool:
        is_proxy_secure = proxy is not None and proxy.url.scheme == "https"
        has_tls = url.scheme == "https" or is_proxy_secure
        key = (str(proxy and proxy.url), has_tls)
        if key not in self.opened:
            tls = tls_context() if has_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            if proxy and is_proxy_secure:
                proxy.ssl_context = tls
            self.opened[key] = self._new_pool(proxy=proxy, verify=tls)
        return self.opened[key]


class _Greeting:
    """Hangs up on a SOCKS proxy that stays silent, for which httpcore would wait for ever."""

    def __init__(self, request: httpx.Request) -> None:
        self._seconds = request.extensions["timeout"]["connect"]

    def trace(self, event: str, facts: dict[str, Any]) -> None:
        if event == "socks.setup_socks5_connection.started":
            line = facts["stream"].get_extra_info("socket")
            self._timer = threading.Timer(self._seconds, _hang_up, [line])
            self._timer.start()
        elif event.startswith("socks.setup_socks5_connection."):
            self._timer.cancel()

    async def trace_async(self, event: str, facts: dict[str, Any]) -> None:
        self.trace(event, facts)


def _hang_up(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)


class _Transport(httpx.BaseTransport):
    def __init__(self) -> None:
        self._pools = _Pools(httpx.HTTPTransport)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        request.extensions["trace"] = _Greeting(request).trace
        with self._pools.choose(request.url) as pool:
            return pool.handle_request(request)

    def close(self) -> None:
        for pool in self._pools.opened.values():
            pool.close()


class _AsyncTransport(httpx.AsyncBaseTransport):
    def __init__(self) -> None:
        self._pools = _Pools(httpx.AsyncHTTPTransport)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        request.extensions["trace"] = _Greeting(request).trace_async
        with self._pools.choose(request.url) as pool:
            return await pool.handle_async_request(request)

    async def aclose(self) -> None:
        for pool in self._pools.opened.values():
            await pool.aclose()
