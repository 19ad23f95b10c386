"""Drafting, reviewing, releasing and publishing answers."""
