"""Entry points for git and for agent clients. They import as little as they can."""
