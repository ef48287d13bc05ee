"""Placeholders that stand in for the literals of an MCP server that only admins may see."""

import re
from collections.abc import Iterator
from itertools import count

from catalog.mcp.copies import free_name
from cliq.core.secrecy import MASK, PLACEHOLDER
from cliq.core.settings.pasting.places import Place, places_of, rewritten
from cliq.core.settings.servers import Connection, secrets_of
from cliq.core.settings.visibility import shown_to_members


def concealed(server: str, connection: Connection) -> Connection:
    """Fit for a repository. It is a server that works once the new placeholders have values."""
    shown = {place.path: place.text for place in places_of(shown_to_members(connection))}
    taken = set(secrets_of(connection))

    def stand_ins(place: Place) -> Iterator[str]:
        for _ in count():
            taken.add(name := free_name(server, re.sub(r"\W", "_", place.path, flags=re.A), taken))
            yield f"${{{name}}}"

    def conceal(place: Place) -> str:
        if shown[place.path] == place.text:
            return place.text
        public, names = shown[place.path].partition(MASK)[0], stand_ins(place)
        parts = PLACEHOLDER.split(place.text.removeprefix(public))  # every other one is a name
        return public + "".join(
            f"${{{part}}}" if index % 2 else part and next(names)
            for index, part in enumerate(parts)
        )

    result = rewritten(connection, conceal)
    if blank := {name: text for name, text in result.pop("defaults", {}).items() if not text}:
        result["defaults"] = blank
    return result


def restored(server: str, wanted: Connection, stored: Connection) -> Connection:
    """With the stored literal wherever the file still has what an export put in its place."""
    exported = concealed(server, stored)
    literals = {
        (stand_in.part, stand_in.text): place.text
        for stand_in, place in zip(places_of(exported), places_of(stored), strict=True)
    }
    result = rewritten(wanted, lambda place: literals.get((place.part, place.text), place.text))
    if "defaults" in stored and wanted.get("defaults") == exported.get("defaults"):
        used = secrets_of(result)
        if kept := {name: text for name, text in stored["defaults"].items() if name in used}:
            result["defaults"] = kept
    return result


def stand_ins_of(server: str, connection: Connection) -> list[str]:
    own = secrets_of(connection)
    return [name for name in secrets_of(concealed(server, connection)) if name not in own]
