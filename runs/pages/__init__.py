"""The Runs and Daemons tabs, and the part of a team's page that starts a run."""
