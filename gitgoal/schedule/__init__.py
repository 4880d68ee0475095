"""`schedule`: turns that cron or CI starts."""
