"""Manifests for tests."""

import json
from pathlib import Path

DATA = Path(__file__).parent.parent / "data"


def manifest(name="tally", version="1.0.0", **fields):
    basics = {"description": "Counts things", "entry": "./index.js", "agent_type": "exec"}
    return {"name": name, "version": version, **basics, **fields}


def sample(agent, /, **fields):
    """One of the agents in tests/data: judge, linter, pager, tracker or writer."""
    return {**json.loads((DATA / "agents" / agent / "manifest.json").read_text("utf-8")), **fields}


def register(person, manifest, **options):
    return person.api.data("agents/register", manifest=manifest, **options)


def cases(file):
    return [json.loads(line) for line in (DATA / file).read_text("utf-8").split("\n") if line]
