"""Installing our git hooks beside whatever the repository already has, and taking them out again."""
