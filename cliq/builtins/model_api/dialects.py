"""The four wire formats. lm15 writes their requests, and assembles their replies.

How a reply ended and what it cost are read here, because lm15 takes some refused or broken streams
for finished ones, and misses some counts.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import lm15
from lm15.types import StreamEvent

from cliq.builtins.service import dig

Json = dict[str, Any]
Adapter = lm15.AnthropicLM | lm15.OpenAILM | lm15.OpenAIChatLM | lm15.GeminiLM


@dataclass
class Dialect:
    """An instance follows the events of one reply."""

    adapter: ClassVar[type[Adapter]]
    versions: ClassVar[tuple[str, ...]] = ()  # the first is added to an address that has none
    wants_bearer: ClassVar[bool] = False  # beside the header in which lm15 sends the key
    finished: ClassVar[tuple[str, ...]]
    cut_off: ClassVar[tuple[str, ...]]  # any other ending is a refusal

    model: str
    ending: str = ""  # in the service's own word
    refusal: str = ""
    usage: Json = field(default_factory=dict)

    @classmethod
    def configured(cls, config: lm15.Config, *, has_tools: bool) -> lm15.Config:
        return config

    def follow(self, event: Json, parsed: Iterable[StreamEvent]) -> Iterable[StreamEvent]:
        """Note what the event says, and pass on what lm15 made of it."""
        raise NotImplementedError

    def tokens(self) -> dict[str, int]:
        """As `report_usage` takes them."""
        raise NotImplementedError

    def _note(self, model: str | None, ending: str | None, usage: Json | None) -> None:
        self.model, self.ending = str(model or self.model), str(ending or self.ending)
        self.usage |= {name: count for name, count in (usage or {}).items() if count}

    def _count(self, *path: str) -> int:
        found = dig(self.usage, *path)
        return max(found, 0) if isinstance(found, int) else 0


class Messages(Dialect):
    adapter = lm15.AnthropicLM
    versions = ("v1",)
    wants_bearer = True  # as Anthropic's SDK sends it, and as many gateways expect
    finished = ("end_turn", "tool_use", "stop_sequence")
    cut_off = ("max_tokens", "model_context_window_exceeded", "pause_turn")

    @classmethod
    def configured(cls, config: lm15.Config, *, has_tools: bool) -> lm15.Config:
        """Writing to the cache costs extra, and pays only if another turn follows."""
        return replace(config, cache=lm15.CacheConfig(prefix="history")) if has_tools else config

    def follow(self, event: Json, parsed: Iterable[StreamEvent]) -> Iterable[StreamEvent]:
        about, delta = event.get("message") or event, event.get("delta") or {}
        self._note(about.get("model"), delta.get("stop_reason"), about.get("usage"))
        return parsed

    def tokens(self) -> dict[str, int]:
        read = self._count("cache_read_input_tokens")
        written = self._count("cache_creation_input_tokens")
        return {
            "tokens_in": self._count("input_tokens") + read + written,
            "tokens_out": self._count("output_tokens"),
            "tokens_cache_read": read,
            "tokens_cache_write": written,
        }


class Responses(Dialect):
    adapter = lm15.OpenAILM
    finished = ("completed",)
    cut_off = ("max_output_tokens", "incomplete")

    @classmethod
    def configured(cls, config: lm15.Config, *, has_tools: bool) -> lm15.Config:
        """OpenAI would keep the conversation."""
        return replace(config, store=False)

    def follow(self, event: Json, parsed: Iterable[StreamEvent]) -> Iterable[StreamEvent]:
        reply, kind = event.get("response") or {}, event.get("type", "").removeprefix("response.")
        if kind == "refusal.delta":
            self.refusal += event["delta"]
        elif kind in ("completed", "incomplete", "failed"):
            reason = (reply.get("incomplete_details") or {}).get("reason")
            self._note(reply.get("model"), reason or kind, reply.get("usage"))
        if kind != "failed":
            return parsed
        error = reply.get("error") or {}
        is_passing = error.get("code") in ("server_error", "rate_limit_exceeded")
        said = error.get("message") or "The response failed."
        return [
            lm15.StreamErrorEvent(lm15.ErrorDetail("server" if is_passing else "provider", said))
        ]

    def tokens(self) -> dict[str, int]:
        return {
            "tokens_in": self._count("input_tokens"),
            "tokens_out": self._count("output_tokens"),
            "tokens_cache_read": self._count("input_tokens_details", "cached_tokens"),
            "tokens_cache_write": self._count("input_tokens_details", "cache_write_tokens"),
        }


class ChatCompletions(Dialect):
    adapter = lm15.OpenAIChatLM
    finished = ("stop", "tool_calls", "function_call", "eos", "eos_token")
    cut_off = ("length", "model_length", "abort", "error")

    def follow(self, event: Json, parsed: Iterable[StreamEvent]) -> Iterable[StreamEvent]:
        choice = (event.get("choices") or [{}])[0]
        self.refusal += (choice.get("delta") or {}).get("refusal") or ""
        self._note(event.get("model"), choice.get("finish_reason"), event.get("usage"))
        return parsed

    def tokens(self) -> dict[str, int]:
        return {
            "tokens_in": self._count("prompt_tokens"),
            "tokens_out": self._count("completion_tokens"),
            "tokens_cache_read": self._count("prompt_tokens_details", "cached_tokens"),
            "tokens_cache_write": self._count("prompt_tokens_details", "cache_write_tokens"),
        }


class GenerateContent(Dialect):
    adapter = lm15.GeminiLM
    versions = ("v1beta", "v1", "v1alpha")
    finished = ("STOP",)
    cut_off = ("MAX_TOKENS", "CONTINUATION")

    _parts = 0

    def follow(self, event: Json, parsed: Iterable[StreamEvent]) -> Iterable[StreamEvent]:
        candidate = (event.get("candidates") or [{}])[0]
        blocked = (event.get("promptFeedback") or {}).get("blockReason")
        ending = blocked or candidate.get("finishReason")
        self._note(event.get("modelVersion"), ending, event.get("usageMetadata"))
        # Each event numbers its parts from 0, so lm15 would run two tool calls together.
        first = self._parts
        self._parts += len((candidate.get("content") or {}).get("parts") or ())
        for each in parsed:
            if isinstance(each, lm15.StreamDeltaEvent):
                index = first + (each.delta.part_index or 0)
                yield replace(each, delta=replace(each.delta, part_index=index))
            elif "error" in event:
                yield each

    def tokens(self) -> dict[str, int]:
        return {
            "tokens_in": self._count("promptTokenCount") + self._count("toolUsePromptTokenCount"),
            "tokens_out": self._count("candidatesTokenCount") + self._count("thoughtsTokenCount"),
            "tokens_cache_read": self._count("cachedContentTokenCount"),
        }
