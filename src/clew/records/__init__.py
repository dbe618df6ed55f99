"""Session records and STATE.md: what a repository tells whoever opens it next."""
