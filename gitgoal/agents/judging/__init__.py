"""The parts of `agents/judge.py`: what the judge is shown, the call, and what becomes of its answer."""
