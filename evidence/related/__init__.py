"""Judges whether a verse and a hadith speak of the same matter."""
