"""The catalog: agents, their settings and MCP servers, and teams."""
