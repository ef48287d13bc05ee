"""What `cliq price` does."""

from decimal import Decimal
from typing import Any

from cliq.cli.remote import Remote
from cliq.core.pricing import digits_of
from cliq.terminal import output

_AMOUNTS = ("input_per_mtok", "output_per_mtok", "cache_read_per_mtok", "cache_write_per_mtok")
_HEADERS = ("MODEL", "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE")


class Prices:
    def __init__(self, org: str | None, *, as_json: bool) -> None:
        self._remote, self._as_json = Remote.connect(org), as_json

    def show(self) -> None:
        prices = self._remote.every("prices/get")
        if self._as_json:
            output.show_json(prices)
        elif prices:
            output.show_table(map(_row, prices), _HEADERS)
            output.say("In US dollars for a million tokens.", err=True)
        else:
            output.say("The org has no prices of its own. Add one with `cliq price set`.")

    def store(self, model: str, amounts: list[str | None]) -> None:
        self._change("set", "Set", model, **dict(zip(_AMOUNTS, amounts, strict=True)))

    def delete(self, model: str) -> None:
        self._change("delete", "Deleted", model)

    def _change(self, verb: str, done: str, model: str, **body: Any) -> None:
        reply = self._remote.call(f"prices/{verb}", model=model, **body)
        if self._as_json:
            output.show_json(reply)
        else:
            output.say(f"{done} the price of ", (model, "bold"), f" in {self._remote.org.slug}.")


def _row(price: dict[str, Any]) -> list[str]:
    return [price["model"], *(_shown(price[name]) for name in _AMOUNTS)]


def _shown(amount: float | None) -> str:
    return "" if amount is None else f"${digits_of(Decimal(str(amount)))}"
