"""What the trials register, publish and run."""

from typing import Any


def manifest(name: str, version: str = "1.0.0") -> dict[str, Any]:
    preset = {"name": "docs", "label": "Docs", "transport": "stdio", "command": "docs"}
    return {
        "name": name,
        "version": version,
        "description": "An agent for the fault trials.",
        "agent_type": "llm",
        "entry": "agent.py",
        "test": True,
        "settings": {"required": [], "optional": [{"key": "region"}, {"key": "api_key"}]},
        "mcp": {"transports": ["stdio"], "allow_custom": True, "presets": [preset]},
    }


def team(name: str, version: str = "1.0.0", command: str = "true") -> dict[str, str]:
    """The files of a team whose one phase is `work`."""
    phase = f"  - name: work\n    commands:\n      - run: {command}\n"
    return {"team.yml": f"name: {name}\nversion: {version}\nphases:\n{phase}"}
