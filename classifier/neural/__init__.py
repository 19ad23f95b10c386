"""The transformer stage. Its modules need the `neural` extra, so import them on demand."""
