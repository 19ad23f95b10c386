"""Training, judging, keeping and serving models."""
