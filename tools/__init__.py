"""Scripts for people who work on the Hub. They are not part of the wheel."""
