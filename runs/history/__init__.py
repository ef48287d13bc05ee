"""A run, and the record of what happened in it."""
