"""The benchmark behind `make bench`. It holds no tests."""
