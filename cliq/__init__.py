"""The `cliq` command, the `cliqd` daemon and the agent SDK."""
