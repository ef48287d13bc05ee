"""A trial of upgrading a released Hub and its daemon, with real data."""
