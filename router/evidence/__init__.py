"""Evidence beside each question. Workers search; the web process asks, and reads the result."""
