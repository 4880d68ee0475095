"""CSV, for spreadsheets."""
