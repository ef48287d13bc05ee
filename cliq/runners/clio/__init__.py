"""Runs a CLIO blueprint on our own model loop."""
