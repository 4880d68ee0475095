"""The Model Context Protocol server: how an agent reports without a shell or a writable `.git`."""
