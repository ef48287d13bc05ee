"""Why a model's service turned a request down, and what to do about it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import httpx
from lm15.providers.base import BaseProviderLM

from cliq.builtins.calling import LONGEST_QUOTED, advice_when_busy
from cliq.core.retrying import asked_wait
from cliq.core.spec import CREDENTIALS_REFUSED
from cliq.core.wording import one_line, quote
from cliq.sdk import AgentError

CHECK_ADDRESS = "Check the setting `base_url`."

_OVERLOADED = (None, 429, 502, 503, 529)


@dataclass
class RefusalError(Exception):
    kind: str  # one of lm15's error codes
    said: str
    status: int | None = None  # None if it came in the midst of a reply
    asked_wait: float | None = None

    @classmethod
    def of(cls, response: httpx.Response, adapter: BaseProviderLM) -> Self:
        status, error = response.status_code, _error_in(response)
        kind = adapter.normalize_error(status, response.text).code or "provider"
        if status == 429 and kind != "billing":
            kind = "rate_limit"
        elif status == 401:
            kind = "auth"
        said = one_line(str(error.get("message") or ""))
        said = said if len(said) <= LONGEST_QUOTED else ""
        return cls(kind, said, status, _wait_in(response.headers, error))

    @property
    def is_busy(self) -> bool:
        is_fault = self.kind in ("rate_limit", "server")
        return self.status in _OVERLOADED and (is_fault or (self.status or 0) >= 500)

    @property
    def is_passing(self) -> bool:
        return self.is_busy or self.kind in ("server", "timeout") or (self.status or 0) >= 500

    @property
    def is_about_the_request(self) -> bool:
        return self.status in (400, 422) and self.kind in ("invalid_request", "provider")

    def told(self, service: str) -> str:
        what = f"answered HTTP {self.status}" if self.status else "broke off its reply"
        return f"{service} {what}{': ' if self.said else ''}{self.said.rstrip('.')}."

    def as_failure(self, service: str, model: str) -> AgentError:
        code, advice = "request_failed", ""
        if self.kind == "auth":
            code, advice = CREDENTIALS_REFUSED, "Check the setting `api_key`."
        elif self.kind == "unsupported_model" or (self.status == 404 and model in self.said):
            code, advice = "unknown_model", f"Check the setting or input `model`: {quote(model)}."
        elif self.kind == "context_length":
            code, advice = "prompt_too_long", "Give the phase less to read, or another `model`."
        elif self.kind == "billing":
            advice = "Check the credit of the account that `api_key` belongs to."
        elif self.is_busy:
            code, advice = "rate_limited", advice_when_busy(self.asked_wait)
        elif self.status and (self.status < 400 or self.status in (404, 405, 501)):
            advice = CHECK_ADDRESS
        elif self.is_about_the_request and "model" in self.said.lower():
            advice = f"Check the setting or input `model`: {quote(model)}."
        return AgentError(code, f"{self.told(service)} {advice}".rstrip())


def _error_in(response: httpx.Response) -> dict[str, Any]:
    """The makers nest it under `error`. Servers that imitate them are less exact."""
    try:
        body = response.json()
    except (ValueError, RecursionError):
        is_page = "html" in response.headers.get("Content-Type", "")
        return {"message": "" if is_page else response.text}
    error = (body.get("error") or body.get("detail") or body) if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error}


def _wait_in(headers: httpx.Headers, error: dict[str, Any]) -> float | None:
    """OpenAI may give it in milliseconds, and Google gives it among the error's details."""
    with suppress(KeyError, ValueError):
        return max(0, float(headers["Retry-After-Ms"]) / 1000)
    with suppress(KeyError, ValueError, TypeError, StopIteration):
        delay = next(each["retryDelay"] for each in error["details"] if "retryDelay" in each)
        return max(0, float(str(delay).removesuffix("s")))
    return asked_wait(headers)
