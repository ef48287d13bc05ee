"""The daemons that are paired with a realm."""
