"""Cortex: a realm's memory, which outlasts its runs."""
