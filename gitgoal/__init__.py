"""Goals that live in git, and evidence that decides when they are met."""

__version__ = "0.1.0"
