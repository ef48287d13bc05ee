"""Agents' settings, secrets and MCP servers."""
