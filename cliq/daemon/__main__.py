"""`python -m cliq.daemon`."""

from cliq.daemon.cli import main

main()
