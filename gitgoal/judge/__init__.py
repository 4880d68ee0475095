"""The judge: one model call without tools. What it says is a claim."""
