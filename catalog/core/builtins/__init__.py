"""The agents that every org has. Each is a manifest file that passes the usual checks."""

from functools import cache
from pathlib import Path

from catalog.core.formats import CheckedManifest, check_manifest

AGENTS_DIR = Path(__file__).parent / "agents"


@cache
def builtin_manifests() -> dict[str, CheckedManifest]:
    """By name."""
    return {
        path.stem: check_manifest(path.read_text("utf-8"), file=path.name)
        for path in sorted(AGENTS_DIR.glob("*.json"))
    }
