"""Goals, events and the rules over them. Pure: no I/O."""
