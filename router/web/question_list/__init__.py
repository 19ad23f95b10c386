"""The list of questions that every role has: search, filters and export."""
