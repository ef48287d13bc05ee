"""The built-in agents that run as programs: a module each, written with the SDK."""
