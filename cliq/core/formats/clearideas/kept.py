"""What the Hub keeps of an agent's files besides the manifest, under its `extensions`."""

import hashlib
import json
from collections.abc import Collection
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from cliq.core import documents
from cliq.core.formats.clearideas.config import kept_config
from cliq.core.formats.clearideas.values import is_web_address
from cliq.core.formats.rules import MapOf
from cliq.core.shapes import ListOf, Record, Shape, Text

KEY = "cliq.runtime"
# What stands for an address or a path that is written out, since it may hold a credential.
HIDDEN, UNUSABLE = "(hidden)", "(unusable)"

_RECORD = Record.strict({"config": kept_config, "checksum": Text(), "faults": ListOf(Text())})


@dataclass(frozen=True)
class Kept:
    config: Any = None  # only the parts that decide its settings, and whether it can run
    checksum: str = ""  # of the whole config
    faults: list[str] = field(default_factory=list)  # codes of what only the files' text shows

    @classmethod
    def of(cls, config: Any, faults: Collection[str]) -> Self:
        """The config has passed its checks, or is None."""
        if config is None:
            return cls(faults=sorted(faults))
        checksum = hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()
        return cls(_reduced(config, kept_config), checksum, sorted(faults))

    @classmethod
    def within(cls, manifest: Any) -> Self:
        return cls(**manifest.get("extensions", {}).get(KEY, {}))

    @classmethod
    def exported_in(cls, manifest: Any) -> Self | None:
        """The record in a file, which anyone may have edited. None unless it is sound."""
        record = documents.from_value(deepcopy(manifest.get("extensions", {}).get(KEY)))
        if not record.root.present:
            return None
        _RECORD.check(record.root)
        return None if record.has_errors else cls(**record.value)

    def as_record(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    def add_to(self, manifest: Any) -> None:
        """Without a config or a fault, a manifest is stored as the first release stored it."""
        if facts := self.as_record():
            manifest["extensions"] = {**manifest.get("extensions", {}), KEY: facts}


def _reduced(value: Any, shape: Shape) -> Any:
    """Only what the shape has a place for. A section that it requires is at least empty."""
    if isinstance(shape, MapOf):
        return {name: _reduced(entry, shape.each) for name, entry in value.items()}
    if isinstance(shape, Record):
        return {
            key: _hidden(key, _reduced(value.get(key, {}), slot.shape))
            for key, slot in shape.slots.items()
            if key in value or slot.required
        }
    return value


def _hidden(key: str, value: Any) -> Any:
    if key not in ("baseURL", "url", "root") or not isinstance(value, str) or not value:
        return value
    return HIDDEN if key == "root" or is_web_address(value) else UNUSABLE
