"""One checkout's goals as one caller sees them: finding, loading and changing them."""
