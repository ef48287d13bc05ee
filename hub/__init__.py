"""Cliq Hub: the site, and the base that its apps stand on."""

__version__ = "1.0.0"
