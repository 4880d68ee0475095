"""Terminal, Markdown and JSON renderings of the one projection."""
