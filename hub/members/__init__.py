"""The people of an org, and their roles."""
