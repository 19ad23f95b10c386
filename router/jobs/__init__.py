"""Background work, and the two ways to run it: an embedded process or Celery."""
