"""Defining goals, checking in, changing their status, the queue and the list."""
