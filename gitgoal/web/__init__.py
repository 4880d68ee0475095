"""The page: a local front door to the same projection and operations as the command line."""
