"""Installing CLIO blueprints, from files or from git, by CLIO's own routes."""
