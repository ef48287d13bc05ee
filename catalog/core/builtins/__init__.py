"""The agents and teams that every org has. Their files pass the usual checks."""

from functools import cache
from pathlib import Path

from catalog.core.formats import CheckedManifest, check_manifest
from catalog.core.teams import Bundle, Lookup, Source

AGENTS_DIR = Path(__file__).parent / "agents"
TEAMS_DIR = Path(__file__).parent / "teams"
BUILTIN_SCOPE = "cliq"


@cache
def builtin_manifests() -> dict[str, CheckedManifest]:
    """By name."""
    return {
        path.stem: check_manifest(path.read_text("utf-8"), file=path.name)
        for path in sorted(AGENTS_DIR.glob("*.json"))
    }


@cache
def builtin_teams() -> list[Source]:
    manifests = sorted(TEAMS_DIR.glob("*/team.yml"))
    return [Source.draft(Bundle.from_path(path), BUILTIN_SCOPE) for path in manifests]


@cache
def builtin_lookup() -> Lookup:
    specs = (checked.spec for checked in builtin_manifests().values() if checked.spec)
    return Lookup.of(specs, builtin_teams())
