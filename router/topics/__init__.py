"""The desk's topics, which admins can rename, add, merge and retire."""
