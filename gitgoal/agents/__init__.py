"""The context, the loop and the agent clients."""
