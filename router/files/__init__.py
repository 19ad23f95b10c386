"""Tables of rows in and out: CSV, TSV, xlsx, JSON and JSON Lines."""
