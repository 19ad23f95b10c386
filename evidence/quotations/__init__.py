"""Finds the Quran's words in a text, and says where they depart from the mushaf."""

from evidence.quotations.checking import Difference, Quotation, check_quotations

__all__ = ["Difference", "Quotation", "check_quotations"]
