"""Who gets which question: the roster, the policy and the one locked path."""
