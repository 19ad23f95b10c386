"""Finds the passages of the Quran that answer a question, or says that none does."""
