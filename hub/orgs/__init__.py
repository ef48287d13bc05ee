"""Orgs, their members and their realms."""
