"""What a run produced: records, such as a phase's output, and files."""
