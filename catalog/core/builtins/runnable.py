"""Which built-in agents the daemon runs. The others are catalog entries only."""

CODING_CLIS = frozenset({"claude-code", "codex", "cursor", "gemini"})
RUNNABLE_BUILTINS = CODING_CLIS | {"auto-gate", "curl", "echo", "exec", "hug", "team"}
