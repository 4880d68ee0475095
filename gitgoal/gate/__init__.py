"""A branch against its base: `diff` and `assess --base`."""
