"""What the demo has on loopback in place of a model, a help desk and a git host."""
