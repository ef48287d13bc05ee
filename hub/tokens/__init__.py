"""API tokens for people, services and daemons."""
