"""The past: `log`, `show --at`, `backfill` and `bisect`."""
