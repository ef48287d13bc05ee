"""The labels that a daemon has, and that a team asks for in `runs_on`."""

import re

LABEL = re.compile(r"[a-z0-9][a-z0-9._-]{0,62}")
LABEL_RULE = "Use up to 63 lower-case letters, digits, `.`, `_` or `-`; first a letter or digit."
MAX_LABELS = 100  # of one daemon
