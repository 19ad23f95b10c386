"""Telling sites about their questions, from an outbox."""
