"""Teams, and their published versions."""
