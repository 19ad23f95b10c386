"""The HTTP API that sites call."""
