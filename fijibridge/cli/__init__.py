"""One small module a command; no computation."""
