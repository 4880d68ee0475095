"""Reading a check test by test. What cannot be read for certain gives no tests."""
