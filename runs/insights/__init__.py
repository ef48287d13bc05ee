"""Figures about an org's runs, kept as the runs change, so that reading them scans no run."""
