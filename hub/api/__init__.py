"""The conventions of the HTTP API."""
