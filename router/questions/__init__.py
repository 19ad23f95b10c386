"""A question's life, from intake to erasure."""
