"""Replays real questions against a roster, to find a staffing gap before it happens."""
