"""Finds earlier fatwas, verses and hadith for a question. Sources are quoted, never generated."""
