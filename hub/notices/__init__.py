"""Telling an org's people what has happened, by mail."""
