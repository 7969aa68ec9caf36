"""Generate completions, through a server or with a local model."""
