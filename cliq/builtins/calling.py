"""What the connectors and the model APIs do alike when they call a service."""

from collections.abc import Callable
from dataclasses import dataclass

import httpx

from cliq.core.retrying import with_jitter
from cliq.sdk import AgentError

LONGEST_QUOTED = 2_000  # of a refusal. More is left out: cut short, it could end in half a secret


@dataclass(kw_only=True)
class Backoff:
    """The waits between the tries of one request. The caller says what is worth another try."""

    first_wait: float  # seconds, doubling
    longest_wait: float
    warn: Callable[[str], None]
    sleep: Callable[[float], None]
    retries: int = 0

    def wait(self, cause: str, *, most_retries: int, asked: float | None = None) -> bool:
        """False, at once, if the retries are used up or the service has `asked` for too long."""
        seconds = with_jitter(self.first_wait * 2**self.retries) if asked is None else asked
        if self.retries >= most_retries or seconds > self.longest_wait:
            return False
        self.warn(f"{cause} Trying again in {seconds:.1f} s.")
        self.sleep(seconds)
        self.retries += 1
        return True


def web_address(text: str, setting: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host:
            return url
    except httpx.InvalidURL:
        pass
    raise AgentError("bad_setting", f"The setting `{setting}` must be an http or https address.")


def cause_of(error: httpx.RequestError) -> str:
    return str(error).rstrip(".") or type(error).__name__


def advice_when_busy(asked_wait: float | None) -> str:
    return f"It asks for a wait of {asked_wait:,.0f} s." if asked_wait else "Try again later."
