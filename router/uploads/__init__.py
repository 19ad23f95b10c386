"""Archives of fatwas that admins upload, on their way into the corpus."""
