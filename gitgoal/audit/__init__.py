"""`assess`, `complete` and `close`: measuring a goal now, and acting on the result."""
