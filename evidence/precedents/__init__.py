"""Finds the earlier fatwas closest to a question: an index proposes some, and they are ranked."""
