"""Holds back a text whose Quran quotations differ from the mushaf until its writer has seen how."""

from evidence.quotations import Quotation, check_quotations
from router import wording
from router.corpus.records import key_of
from router.errors import InvalidInput
from router.translatable import translatable


class Misquotation(InvalidInput):
    def __init__(self, quotations: list[Quotation], token: str) -> None:
        super().__init__(
            translatable("Nothing was sent: a quotation differs from the mushaf. Please check it.")
        )
        self.quotations = quotations
        # Stands for these very differences, so accepting them lets no new one through.
        self.token = token


def require_faithful(text: str, accepted: str | None) -> None:
    """`accepted` is the token of the `Misquotation` that the writer chose to overrule."""
    wording.storable(text, wording.MAX_ANSWER_LENGTH)
    differing = [each for each in check_quotations(text) if not each.exact]
    slips = [
        (each.verse.reference, slip.written, slip.expected)
        for each in differing
        for slip in each.differences
    ]
    if differing and (token := str(key_of(slips))) != accepted:
        raise Misquotation(differing, token)
