"""A database backend, which Django finds by the name of its `base` module."""
