"""Running a goal's commands, and guarding its goalposts."""
