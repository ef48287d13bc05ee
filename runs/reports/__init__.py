"""Taking what daemons report: once, under the right lease, and without secrets."""
