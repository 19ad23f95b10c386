"""Fills an empty desk with a sample site, people and questions."""

import secrets
import tomllib
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files

from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import Role, User
from router.accounts.people import add_user, people_with, set_password
from router.assignment.roster_file import import_roster, read_roster
from router.questions.intake import submit
from router.questions.submission import Submission
from router.sites.keys import issue_key
from router.sites.sites import add_site

_STAFF = {
    Role.ADMIN: "مدير المكتب",
    Role.TRIAGER: "مكتب الفرز",
    Role.REVIEWER: "مكتب المراجعة",
    Role.OPERATOR: "مشرف الموقع",
}


@dataclass(frozen=True)
class Sample:
    people: list[User]
    password: str
    api_key: str


def fill(db: Session) -> Sample:
    site = add_site(db, "موقع تجريبي")
    site.public_form = True
    folder = files("router.demo")
    with (folder / "roster.csv").open("rb") as roster:
        import_roster(db, read_roster(db, roster))
    people = people_with(db, Role.MUFTI)
    for role, name in _STAFF.items():
        site_id = site.id if role is Role.OPERATOR else None
        people.append(add_user(db, f"{role}@example.org", [role], name=name, site_id=site_id))
    password = secrets.token_hex(6)
    for person in people:
        set_password(db, person, password)

    questions = tomllib.loads((folder / "questions.toml").read_text(encoding="utf-8"))["questions"]
    for question in questions:
        if hours := question.pop("needed_in_hours", None):
            question["needed_by"] = clock.now() + timedelta(hours=hours)
    submit(db, site, [Submission(**question) for question in questions])
    return Sample(people, password, issue_key(db, site))
