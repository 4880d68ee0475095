"""Goals and events as Markdown with front matter. Loaded only when the cache misses."""
