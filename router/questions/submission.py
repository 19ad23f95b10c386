"""A question as a site sends it, checked."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_core import PydanticCustomError

from router import wording
from router.errors import InvalidInput


def checked(check: Callable[[str], str | None]) -> BeforeValidator:
    """Run one of the desk's checks ahead of pydantic's, whose messages name no cause."""

    def validate(value: Any) -> Any:
        try:
            return check(value) if isinstance(value, str) else value
        except InvalidInput as error:
            raise PydanticCustomError("invalid", "{cause}", {"cause": str(error)}) from None

    return BeforeValidator(validate)


def _unless_blank(check: Callable[[str], str]) -> BeforeValidator:
    return checked(lambda text: check(text) if text.strip() else None)


@AfterValidator
def plausible(moment: datetime | None) -> datetime | None:
    if moment and not 1970 <= moment.year < 2200:
        raise PydanticCustomError("invalid", "The year must be a Gregorian one from 1970 to 2199.")
    return moment


QuestionText = Annotated[
    str,
    Field(min_length=1, max_length=wording.MAX_QUESTION_LENGTH),
    checked(lambda text: wording.written(text, wording.MAX_QUESTION_LENGTH)),
]
ShortText = Annotated[
    str, Field(min_length=1, max_length=wording.MAX_NAME_LENGTH, coerce_numbers_to_str=True)
]
Label = Annotated[
    ShortText | None,
    _unless_blank(lambda text: wording.storable(text, wording.MAX_NAME_LENGTH)),
]
# Forms and many JSON writers send null or "" for a box left unticked.
Tick = Annotated[bool, BeforeValidator(lambda value: False if value in (None, "") else value)]


class Submission(BaseModel):
    # A misspelt `woman_scholar` must not pass in silence.
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    text: QuestionText = Field(description="The asker's words, stored and shown unchanged.")
    external_id: Label = Field(
        None, description="Your own id. Sending it again returns the same question."
    )
    asker_id: Label = Field(None, description="Your id for the asker, by which repeats are linked.")
    language: Annotated[str | None, _unless_blank(wording.language)] = Field(
        None, description="A code such as `ar` or `en`; detected when absent."
    )
    country: Label = None
    madhhab: Annotated[str | None, _unless_blank(wording.madhhab)] = Field(
        None, description=f"Only a mufti of this school may answer: {', '.join(wording.MADHHABS)}."
    )
    woman_scholar: Tick = Field(False, description="Only a woman may answer.")
    needed_by: Annotated[datetime | None, _unless_blank(str.strip), plausible] = Field(
        None, description="ISO 8601; with no offset, in the desk's time zone."
    )
    follow_up_to: Label = Field(None, description="The `id` of the earlier question.")
    may_publish: Tick = Field(False, description="The asker consents to publication.")
