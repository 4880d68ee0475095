"""HTML, for the page and the report."""
