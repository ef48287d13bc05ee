"""Deciding whether a run can work, queueing it, and getting it to a daemon."""
