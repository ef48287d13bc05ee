"""The conventions of the pages."""
