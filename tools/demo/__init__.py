"""`make demo`: a throwaway Hub and daemon, filled from examples/ through the public API."""
