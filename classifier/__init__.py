"""Turns a question's text into probabilities over topics."""
