"""The sections that each role sees in the header, and where each person starts."""

from typing import NamedTuple

from flask import Blueprint, redirect, request
from werkzeug import Response

from router.accounts.models import Role, User
from router.translatable import translatable
from router.web.access import current_user, signed_in

blueprint = Blueprint("navigation", __name__)


class Section(NamedTuple):
    path: str
    title: str
    roles: tuple[Role, ...]

    @property
    def is_current(self) -> bool:
        has_pages = self.path.endswith("/")
        return request.path.startswith(self.path) if has_pages else request.path == self.path


# A person starts at the first that is theirs.
_SECTIONS = (
    Section("/queue", translatable("My queue"), (Role.MUFTI,)),
    Section("/review", translatable("Review"), (Role.REVIEWER,)),
    Section("/admin/", translatable("Administration"), (Role.ADMIN,)),
    Section("/triage", translatable("Triage"), (Role.TRIAGER, Role.ADMIN)),
    Section("/site/", translatable("Site"), (Role.OPERATOR, Role.ADMIN)),
    Section("/questions", translatable("Questions"), tuple(Role)),
)


def sections(user: User) -> list[Section]:
    return [section for section in _SECTIONS if user.holds(*section.roles)]


@blueprint.get("/")
@signed_in
def home() -> Response:
    return redirect(sections(current_user())[0].path)
