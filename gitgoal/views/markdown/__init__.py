"""Markdown, for comments and updates."""
