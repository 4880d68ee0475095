"""Holding a goal to what a person approved: the pin, the seal and the goalposts."""
