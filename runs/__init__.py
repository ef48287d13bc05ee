"""Daemons, dispatch, and what runs report."""
