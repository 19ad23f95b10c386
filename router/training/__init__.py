"""Retrains the classifier on the corpus and the muftis' corrections, and keeps its versions."""
