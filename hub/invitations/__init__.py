"""Inviting people into an org."""
