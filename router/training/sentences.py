"""What a run has to say, kept so that a page can translate it."""

from typing import NamedTuple


class Sentence(NamedTuple):
    """An English template with {placeholders}, and its values. Never a question's words."""

    template: str
    values: dict[str, str | int]

    def __str__(self) -> str:
        return self.template.format(**self.values)


def percent(share: float) -> str:
    return f"{share:.1%}"
