"""Registered and built-in agents, and their docs."""
