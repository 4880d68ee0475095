"""Running a goal's commands, and reading their results."""
