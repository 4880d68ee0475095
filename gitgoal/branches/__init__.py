"""`start`, and the git hooks that tie branches and commits to goals."""
