"""The API's request and response bodies, other than a question itself."""

from datetime import datetime
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from router import wording
from router.api.representation import QuestionOut
from router.questions.intake import MAX_BATCH
from router.questions.states import EventKind, Status
from router.questions.submission import (
    Label,
    QuestionText,
    ShortText,
    Submission,
    checked,
    plausible,
)

MAX_PAGE = 1000

Moment = Annotated[AwareDatetime, plausible]
Cursor = Annotated[int, Field(ge=0, lt=2**31)]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)


class Batch(Input):
    questions: list[Submission] = Field(min_length=1, max_length=MAX_BATCH)


class Words(Input):
    text: QuestionText


class Consent(Input):
    may_publish: bool


class Asker(Input):
    asker_id: Annotated[
        ShortText, checked(lambda text: wording.written(text, wording.MAX_NAME_LENGTH))
    ]


class Paging(Input):
    limit: int = Field(100, ge=1, le=MAX_PAGE)
    cursor: Cursor | None = Field(None, description="The last page's `next_cursor`.")


class QuestionQuery(Paging):
    status: Status | None = None
    topic: Label = Field(None, description="A topic or a branch.")
    q: Label = Field(None, description="Words that the question holds.")
    external_id: Label = None
    asker_id: Label = None
    received_after: Moment | None = None
    received_before: Moment | None = None


class ChangeQuery(Paging):
    since: Moment | None = None


class Questions(BaseModel):
    questions: list[QuestionOut]


class QuestionPage(Questions):
    next_cursor: str | None = Field(description="Null on the last page.")


class Change(BaseModel):
    event: EventKind
    status: Status = Field(description="The status just after this change.")
    at: datetime
    question: QuestionOut = Field(description="The question as it stands now.")


class ChangePage(BaseModel):
    changes: list[Change]
    next_cursor: str | None = Field(description="Keep it, and ask again with it later.")
    has_more: bool


class Erased(BaseModel):
    erased: int


class TopicOut(BaseModel):
    slug: str
    branch: str
    name_ar: str
    name_en: str
    covers: str


class BranchOut(BaseModel):
    slug: str
    name_ar: str
    name_en: str


class Topics(BaseModel):
    branches: list[BranchOut]
    topics: list[TopicOut]


class Guess(BaseModel):
    topic: str
    branch: str
    confidence: float


class Classification(Guess):
    alternatives: list[Guess]
    language: str
    is_question: bool
    deciding_words: list[str]
    model_version: str


class Problem(BaseModel):
    """An RFC 9457 problem document."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: dict[str, list[str]] | None = Field(None, description="The causes, by field.")
