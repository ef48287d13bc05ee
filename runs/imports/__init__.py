"""Runs that another product ran, made from its events."""
