"""Manifests for tests: a minimal one to vary, and those that ship with the project."""

import json
from pathlib import Path

from catalog.core.builtins import AGENTS_DIR
from catalog.core.formats import check_manifest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
SHIPPED = {
    **{path.stem: path for path in sorted(AGENTS_DIR.glob("*.json"))},
    **{path.parent.name: path for path in sorted(EXAMPLES.glob("agents/*/manifest.json"))},
    **{path.stem: path for path in sorted(EXAMPLES.glob("history/*.json"))},
}


def manifest(**fields):
    return {
        "name": "tally",
        "version": "1.0.0",
        "description": "Counts words",
        "entry": "./agent.py",
        "agent_type": "exec",
        **fields,
    }


def manifest_text(**fields):
    return json.dumps(manifest(**fields), indent=2)


def spec_of(**fields):
    checked = check_manifest(manifest(**fields))
    assert checked.spec, checked.problems
    return checked.spec


def shipped_spec(name):
    return check_manifest(SHIPPED[name].read_text()).spec
