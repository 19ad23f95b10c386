"""The Flask application and its dashboard."""
