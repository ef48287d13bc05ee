"""Asking a model for one reply, through this machine's proxies and with its authorities."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from time import sleep
from typing import Any

import httpx
import lm15
from lm15.result import StreamAccumulator
from lm15.sse import parse_sse

from cliq.builtins.calling import Backoff, cause_of, web_address
from cliq.builtins.model_api.callers import Caller
from cliq.builtins.model_api.dialects import Dialect
from cliq.builtins.model_api.refusals import CHECK_ADDRESS, RefusalError
from cliq.core.release import VERSION
from cliq.core.spec import CREDENTIALS_REFUSED
from cliq.core.wording import one_line, quote
from cliq.network import http_client
from cliq.sdk import AgentError

_RETRIES_WHEN_BUSY = 7
_RETRIES = 2
_FIRST_WAIT = 1  # second, doubling
_LONGEST_WAIT = 600
_TIMEOUT = httpx.Timeout(600, connect=15)  # a model may think for minutes without a word
_FEWEST_TOKENS = 16  # that OpenAI lets a reply be held to
_NO_KEY = "cliq-has-no-key"  # lm15 insists on one, so its header is taken out afterwards


@dataclass(frozen=True)
class Reply:
    message: lm15.Message
    text: str
    end: Dialect

    @property
    def calls(self) -> list[lm15.ToolCallPart]:
        return [part for part in self.message.parts if isinstance(part, lm15.ToolCallPart)]

    def require_whole(self) -> None:
        end, ending = self.end, quote(self.end.ending)
        if end.ending in end.cut_off:
            advice = "Ask for less, or raise `max_tokens`."
            raise AgentError("reply_cut_off", f"The reply was cut off ({ending}). {advice}")
        if end.refusal:
            raise AgentError("reply_refused", f"The model refused: {one_line(end.refusal)}")
        if end.ending not in end.finished:
            raise AgentError("reply_refused", f"The model refused to answer ({ending}).")


class Endpoint:
    def __init__(
        self, caller: Caller, dialect: type[Dialect], address: str, key: str | None
    ) -> None:
        self.caller, self.dialect = caller, dialect
        self._is_test, self._has_key = caller.ctx.is_test, bool(key)
        self._url = _versioned(address, dialect.versions)
        self.name = self._url.netloc.decode()
        key = (key or "").strip() or _NO_KEY
        if not (key.isascii() and key.isprintable()):
            message = "The setting `api_key` holds a character that no key has."
            raise AgentError(CREDENTIALS_REFUSED, message)
        base_url = str(self._url.copy_with(query=None, fragment=None))
        self._adapter = dialect.adapter(api_key=key, base_url=base_url)
        self._client = http_client(timeout=_TIMEOUT, headers={"User-Agent": f"cliq/{VERSION}"})
        if dialect.wants_bearer and key != _NO_KEY:
            self._client.headers["Authorization"] = f"Bearer {key}"
        self._left_out: dict[str, Any] = {}  # None for each option that the model rejected

    def ask(self, request: lm15.Request) -> Reply:
        """It waits out a busy service, and does without an option that the model rejects."""
        backoff = Backoff(
            first_wait=_FIRST_WAIT,
            longest_wait=_LONGEST_WAIT,
            warn=self.caller.log.warn,
            sleep=sleep,
        )
        while True:
            self.caller.await_turn()
            config = replace(request.config, **self._left_out)
            try:
                return self._stream(replace(request, config=config))
            except httpx.RequestError as error:
                is_final = self._is_test or isinstance(error, httpx.ReadTimeout)
                if is_final or not backoff.wait(f"{self.name} did not answer.", most_retries=1):
                    raise self._unreachable(error) from None
            except RefusalError as refusal:
                cause = refusal.told(self.name)
                if option := _rejected_option(refusal, config):
                    self._left_out[option] = None
                    self.caller.log.warn(f"{cause} Going on without `{option}`.")
                    backoff.retries += 1
                    continue
                most = self._retries_for(refusal)
                if not backoff.wait(cause, most_retries=most, asked=refusal.asked_wait):
                    raise refusal.as_failure(self.name, request.model) from None

    def try_out(self, model: str) -> str:
        """Only a real request shows that the key has credit, and may use this model."""
        config = self.dialect.configured(lm15.Config(max_tokens=_FEWEST_TOKENS), has_tools=False)
        reply = self.ask(lm15.Request(model, (lm15.Message.user("Say OK."),), config=config))
        how = "Signed in to" if self._has_key else "Reached"
        return f"{how} {self.name}, and {quote(reply.end.model)} answered."

    def close(self) -> None:
        self._client.close()

    def _retries_for(self, refusal: RefusalError) -> int:
        if self._is_test or not refusal.is_passing:
            return 0
        return _RETRIES_WHEN_BUSY if refusal.is_busy else _RETRIES

    def _stream(self, request: lm15.Request) -> Reply:
        end, assembly, texts = self.dialect(request.model), StreamAccumulator(request), []
        with self._response_to(request) as lines:
            try:
                for delta in self._deltas(request, lines, end):
                    assembly.push(delta)
                    if isinstance(delta.delta, lm15.TextDelta):
                        texts.append(delta.delta.text)
                        self.caller.show_piece(delta.delta.text)
                parts = assembly.response().message.parts
            except httpx.RequestError as error:
                raise self._broken_off(f": {cause_of(error)}") from None
            except json.JSONDecodeError:
                raise self._broken_off(": it ends in a broken event") from None
            except (ValueError, TypeError, AttributeError, LookupError, lm15.LM15Error):
                message = f"{self.name} sent a reply that cannot be read. {CHECK_ADDRESS}"
                raise AgentError("request_failed", message) from None
            finally:
                if texts:
                    self.caller.end_reply("".join(texts))
                if end.usage or end.ending:
                    self.caller.report_usage({"model": end.model, "llm_calls": 1, **end.tokens()})
        if not end.ending:
            raise self._broken_off()
        # Anthropic refuses an empty text when it is sent back.
        kept = tuple(part for part in parts if part != lm15.TextPart("")) or parts
        return Reply(lm15.Message(role="assistant", parts=kept), "".join(texts), end)

    @contextmanager
    def _response_to(self, request: lm15.Request) -> Iterator[Iterator[bytes]]:
        """The lines of its body. No redirect is followed, so the key goes to no other host."""
        built = self._adapter.build_request(request, stream=True)
        url = httpx.URL(built.url).copy_merge_params(self._url.params)
        headers = [(name, text) for name, text in built.headers if _NO_KEY not in text]
        with self._client.stream("POST", url, headers=headers, content=built.body) as response:
            if not response.is_success:
                response.read()
                raise RefusalError.of(response, self._adapter)
            kind = response.headers.get("Content-Type", "")
            if kind.startswith(("text/html", "application/json")):
                message = f"{self.name} did not answer with a model's stream. {CHECK_ADDRESS}"
                raise AgentError("request_failed", message)
            yield _lines(response)

    def _deltas(
        self, request: lm15.Request, lines: Iterator[bytes], end: Dialect
    ) -> Iterator[lm15.StreamDeltaEvent]:
        for raw in parse_sse(lines):
            if raw.data.strip() in ("", "[DONE]"):
                continue
            parsed = self._adapter.parse_stream_events(request, raw)
            for event in end.follow(json.loads(raw.data), parsed):
                if isinstance(event, lm15.StreamErrorEvent):
                    raise RefusalError(event.error.code, one_line(event.error.message))
                if isinstance(event, lm15.StreamDeltaEvent):
                    yield event

    def _broken_off(self, cause: str = "") -> AgentError:
        message = f"The reply from {self.name} was cut off before its end{cause}."
        advice = f" {CHECK_ADDRESS}" if self._is_test else ""
        return AgentError("reply_cut_off", message + advice)

    def _unreachable(self, error: httpx.RequestError) -> AgentError:
        message = f"{self.name} did not answer: {cause_of(error)}. {CHECK_ADDRESS}"
        return AgentError("request_failed", message)


def _versioned(address: str, versions: tuple[str, ...]) -> httpx.URL:
    url = web_address(address.strip(), "base_url")
    path = url.path.rstrip("/")
    is_whole = not versions or path.rpartition("/")[2] in versions
    return url if is_whole else url.copy_with(path=f"{path}/{versions[0]}")


def _rejected_option(refusal: RefusalError, config: lm15.Config) -> str | None:
    """Newer models take no temperature, and each service enforces only some JSON Schemas."""
    if not refusal.is_about_the_request:
        return None
    if config.temperature is not None and "temperature" in refusal.said.lower():
        return "temperature"
    return "response_format" if config.response_format else None


def _lines(response: httpx.Response) -> Iterator[bytes]:
    """httpx's own would also break a line at U+2028, which JSON leaves as it is."""
    rest = b""
    for block in response.iter_bytes():
        *whole, rest = (rest + block).split(b"\n")
        yield from whole
    yield rest
