"""One module per command. See gitgoal.cli.app for how they are found."""
