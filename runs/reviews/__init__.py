"""Decisions that a run asks of people."""
