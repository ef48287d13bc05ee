"""`cliqd`: takes runs from a Hub, runs them with the engine, and reports back."""
