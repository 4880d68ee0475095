# An active goal with no progress for longer than this shows as stale.
stale_days: 21
