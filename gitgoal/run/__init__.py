"""`run` and `continue`: the loop that keeps an agent at work."""
