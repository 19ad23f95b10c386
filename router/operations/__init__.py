"""Keeping a desk in service: health, metrics, diagnosis, backup and moving house."""
