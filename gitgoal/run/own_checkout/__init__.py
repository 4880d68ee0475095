"""The run's own checkout: a worktree where every change is the agent's, and from which its work lands."""
