"""Archived and published fatwas: what the classifier learns from and muftis refer to."""
