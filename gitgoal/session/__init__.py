"""The goal in a client that a person is using: hooks, sessions and the /git-goal command."""
