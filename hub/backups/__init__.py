"""Backups, in a form that either kind of database can restore."""
