"""The limits on what one run may spend."""
