"""What the benchmarks fill a Hub with."""

from typing import Any

HISTORY_DAYS = 90
TOPICS = [f"topic{number:03}" for number in range(100)]  # a search for one finds 1% of the agents


def manifest(name: str, topic: str = "nothing") -> dict[str, Any]:
    """A connector of about 3.3 KB."""
    field = {
        "type": "string",
        "required": True,
        "description": "Which record of the system is meant",
    }
    action = {
        "direction": "source",
        "description": "Fetches one record with its comments and its history",
        "entry_fields": [{"name": each, **field} for each in ("name", "ref")],
    }
    return {
        "name": name,
        "version": "1.0.0",
        "description": f"Reads and writes records about {topic}",
        "entry": "./agent.py",
        "agent_type": "connector",
        "inputs": {
            "action": field,
            "sources": {**field, "type": "source_entry[]", "required": False},
        },
        "settings": {"required": ["base_url", "api_token"]},
        "actions": {f"fetch_kind_{number}": action for number in range(9)},
    }


def chain(name: str, length: int) -> dict[str, str]:
    """The files of a team whose phases each wait for the one before."""
    phases = [
        f"  - name: p{number}\n    commands: [{{run: 'make step{number}'}}]\n"
        + (f"    depends_on: [p{number - 1}]\n" if number else "")
        for number in range(length)
    ]
    return {"team.yml": f"name: {name}\nversion: 1.0.0\nphases:\n{''.join(phases)}"}
