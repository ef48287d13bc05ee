"""Every rule of the catalog in plain Python, shared by the Hub, the CLI and the daemon."""
