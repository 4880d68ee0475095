"""From one sentence to a goal that commands can decide. An agent writes it, and a person accepts it."""
