"""The ready-made measures: a module for each."""
