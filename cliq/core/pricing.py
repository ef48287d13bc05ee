"""What a model's tokens cost, in US dollars. `None` is a cost that nobody knows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

COST_PLACES = 10  # one token of the cheapest models still counts
AMOUNT_PLACES = 6  # of a price or a budget that somebody sets
MAX_COST = Decimal(10**9)

_MILLION = 10**6
# What a provider adds to the name that it was asked for: a date, or the size of the context.
_SUFFIX = re.compile(r"([-@]\d{4}-?\d\d-?\d\d)?(\[\w+\])?\Z")
_BEDROCK_NAME = re.compile(r"([a-z-]+\.){1,2}[a-z]")

Counts = Mapping[str, int]  # as `report_usage` takes them


@dataclass(frozen=True, slots=True)
class Price:
    """For a million tokens. Without a price of their own, cached tokens cost as other input."""

    input: Decimal
    output: Decimal
    cache_read: Decimal | None = None
    cache_write: Decimal | None = None

    def cost_of(self, counts: Counts) -> Decimal | None:
        if _has_uncounted_calls(counts) and (self.input or self.output):
            return None
        total, read, written, out = _tokens(counts)
        cost = (total - read - written) * self.input + out * self.output
        cost += read * (self.input if self.cache_read is None else self.cache_read)
        cost += written * (self.input if self.cache_write is None else self.cache_write)
        return rounded(cost / _MILLION)


Prices = Mapping[str, Price]  # an org's own, by a model's name in lower case, or `prefix*`


def cost_of(model: str, counts: Counts, own: Prices) -> Decimal | None:
    """At the org's own price, or else at the list price."""
    price = own_price(model, own)
    return price.cost_of(counts) if price else list_cost_of(model, counts)


def has_price(model: str, own: Prices) -> bool:
    return cost_of(model, {"tokens_in": 1}, own) is not None


def own_price(model: str, own: Prices) -> Price | None:
    if not (name := model.lower()):
        return None
    prefixes = (each for each in own if each.endswith("*") and name.startswith(each[:-1]))
    names = (name, _SUFFIX.sub("", name), max(prefixes, key=len, default=""))
    return next((own[each] for each in names if each in own), None)


def list_cost_of(model: str, counts: Counts, at: datetime | None = None) -> Decimal | None:
    """A price can depend on a call's size, so several calls count as that many of the mean size."""
    if not model or _has_uncounted_calls(counts):
        return None
    from genai_prices import Usage, calc_price

    calls = counts.get("llm_calls") or 1
    total, read, written, out = (Decimal(count) / calls for count in _tokens(counts))
    call = Usage(
        input_tokens=total,
        cache_read_tokens=read,
        cache_write_tokens=min(written, total - read),
        output_tokens=out,
    )
    name = model.lower().removeprefix("models/")
    for provider in _providers_of(name):
        try:
            found = calc_price(call, name, provider_id=provider, genai_request_timestamp=at)
        except (LookupError, ValueError):
            continue
        if found.model_price.input_mtok is not None:  # or it is not sold by the token
            return rounded(found.total_price * calls)
    return None


def rounded(cost: Decimal | float) -> Decimal:
    return round(min(Decimal(str(cost)), MAX_COST), COST_PLACES)


def dollars(cost: Decimal | float) -> str:
    """For people. A small cost keeps enough places not to look like nothing."""
    if 0 < cost < 0.0001:
        return "<$0.0001"
    return f"${cost:,.2f}" if cost >= 1 or round(cost, 4) == round(cost, 2) else f"${cost:.4f}"


def digits_of(amount: Decimal | None) -> str | None:
    """Exactly, as somebody would type it."""
    return None if amount is None else f"{amount.normalize():f}"


def cost_text(cost: Decimal | float | None, known_part: Decimal | float = 0) -> str:
    if cost is not None:
        return dollars(cost)
    return f"unknown (at least {dollars(known_part)})" if known_part else "unknown"


def _providers_of(name: str) -> tuple[str | None, ...]:
    """Whose lists may have it. `None` stands for its maker."""
    if "/" in name:
        return "openrouter", None
    if _BEDROCK_NAME.match(name):
        return ("aws",)
    # With a tag, as in `deepseek-r1:8b`, it runs on somebody's own machine.
    return () if ":" in name and not name.startswith("ft:") else (None,)


def _tokens(counts: Counts) -> tuple[int, int, int, int]:
    read, written = counts.get("tokens_cache_read", 0), counts.get("tokens_cache_write", 0)
    total = max(counts.get("tokens_in", 0), read + written)
    return total, read, written, counts.get("tokens_out", 0)


def _has_uncounted_calls(counts: Counts) -> bool:
    return bool(counts.get("llm_calls")) and not any(_tokens(counts))
