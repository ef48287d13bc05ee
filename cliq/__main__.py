"""`python -m cliq`."""

from cliq.cli import main

main()
