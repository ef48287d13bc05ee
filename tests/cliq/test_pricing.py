"""What tokens cost: at an org's own price, at the list price, or nobody knows."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from cliq.core.pricing import Price, cost_of, cost_text, has_price, list_cost_of

SONNET = "claude-sonnet-4-5"  # $3 in, $15 out, $0.30 read, $3.75 written; more past 200,000 in
CALL = {"tokens_in": 1000, "tokens_out": 100, "llm_calls": 1}


def test_cached_tokens_are_part_of_the_input_and_have_their_own_prices():
    cached = CALL | {"tokens_cache_read": 600, "tokens_cache_write": 200}
    assert cost_of(SONNET, CALL, {}) == Decimal("0.0045")
    assert cost_of(SONNET, cached, {}) == Decimal("0.00303")
    own = {SONNET: Price(Decimal(1), Decimal(10), cache_read=Decimal(0))}
    assert cost_of(SONNET, cached, own) == Decimal("0.0014")


def test_a_price_depends_on_the_size_and_the_date_of_a_call():
    assert cost_of(SONNET, {"tokens_in": 300_000, "llm_calls": 1}, {}) == Decimal("1.8")
    assert cost_of(SONNET, {"tokens_in": 300_000, "llm_calls": 7}, {}) == Decimal("0.9")
    thirds = {"tokens_in": 10, "tokens_cache_read": 5, "tokens_cache_write": 5, "llm_calls": 3}
    assert cost_of(SONNET, thirds, {}) == Decimal("0.00002025")
    before, after = (datetime(2025, month, 1, tzinfo=UTC) for month in (5, 7))
    assert list_cost_of("o3", CALL, before) == 5 * list_cost_of("o3", CALL, after)


@pytest.mark.parametrize(
    ("model", "is_known"),
    [
        ("Claude-Sonnet-4-5-20250929", True),
        ("claude-sonnet-4-5[1m]", True),
        ("anthropic/claude-sonnet-4.5", True),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", True),
        ("models/gemini-2.5-pro", True),
        ("gpt-4.1", True),
        ("deepseek-r1:8b", False),
        ("whisper-1", False),
        ("house-model", False),
        ("", False),
    ],
)
def test_a_gateways_name_is_known_and_a_local_models_is_not(model, is_known):
    assert has_price(model, {}) == is_known


def test_the_closest_of_an_orgs_own_prices_holds():
    names = {"llama*": 1, "llama3*": 2, "llama3:8b": 0, "gpt-4o": 4}
    own = {name: Price(Decimal(price), Decimal(0)) for name, price in names.items()}
    models = ["llama2", "Llama3:70b", "llama3:8b", "gpt-4o-2024-08-06", "gpt-4o-mini"]
    costs = [cost_of(model, {"tokens_in": 10**6}, own) for model in models]
    assert costs == [1, 2, 0, 4, Decimal("0.15")]


def test_a_call_whose_tokens_were_not_counted_is_not_free():
    assert cost_of(SONNET, {"llm_calls": 1}, {}) is None


def test_a_small_or_unknown_cost_does_not_read_as_nothing():
    costs = [0, 0.00001, 0.0045, 0.5, Decimal("1234.567"), None]
    assert list(map(cost_text, costs)) == [
        *("$0.00", "<$0.0001", "$0.0045", "$0.50", "$1,234.57", "unknown")
    ]
    assert cost_text(None, 2) == "unknown (at least $2.00)"
