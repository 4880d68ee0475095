"""Markdown in and out, the cache, locks and local state."""
