"""Other checkouts of the repository, made fit to run its commands."""
