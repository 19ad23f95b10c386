"""Reads a roster file and puts its muftis on the desk."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeVar

from sqlalchemy.orm import Session

from classifier.taxonomy import Branch, Taxonomy, Topic
from router import wording
from router.accounts.models import Role, User
from router.accounts.people import add_user, email_address, find_user
from router.assignment.roster import MAX_CAPACITY, Profile, enrol, set_profile
from router.errors import DeskError, InvalidInput
from router.files.reader import Column, Row, RowError, read_rows
from router.files.rows import spelling_key
from router.oversight.audit import audit
from router.sites.sites import get_site
from router.topics.catalogue import current_taxonomy

MAX_ROSTER_BYTES = 10 << 20
MAX_FAULTS_SHOWN = 20

COLUMNS = (
    Column("email", ("email address", "البريد", "البريد الإلكتروني"), required=True),
    Column("name", ("full name", "mufti", "الاسم", "المفتي")),
    Column("specialities", ("specialties", "speciality", "specialty", "التخصصات", "التخصص")),
    Column("secondary", ("secondary specialities", "secondary specialties", "التخصصات الثانوية")),
    Column("languages", ("language", "اللغات", "اللغة")),
    Column("capacity", ("السعة", "الطاقة")),
    Column("madhhab", ("madhab", "school", "المذهب")),
    Column("sex", ("gender", "الجنس")),
    Column("sites", ("site", "المواقع", "الموقع")),
    Column("review", ("needs review", "المراجعة")),
)
_WOMAN = set(map(spelling_key, ("f", "female", "woman", "أنثى", "امرأة")))
_MAN = set(map(spelling_key, ("m", "male", "man", "ذكر", "رجل")))

_T = TypeVar("_T")


class BadRoster(InvalidInput):
    """Keeps each bad row's error, so that a page can translate it."""

    def __init__(self, faults: list[RowError]) -> None:
        super().__init__("The roster was not read.\n{faults}", faults="\n".join(map(str, faults)))
        self.faults = faults


@dataclass(frozen=True)
class RosterEntry:
    email: str
    name: str | None
    # Only the fields whose columns the file has are set.
    profile: Profile


def read_roster(
    db: Session,
    source: Path | IO[bytes],
    *,
    name: str | None = None,
    encoding: str = "utf-8",
    most_rows: int | None = None,
) -> list[RosterEntry]:
    """Every entry, or an error that lists the bad rows: half a roster would misroute."""
    slugs = _speciality_spellings(current_taxonomy(db))
    entries: dict[str, RosterEntry] = {}
    faults = []
    rows = read_rows(
        source, name=name, columns=COLUMNS, encoding=encoding, max_bytes=MAX_ROSTER_BYTES
    )
    for count, row in enumerate(rows, 1):
        if most_rows and count > most_rows:
            raise InvalidInput("Upload at most {most} muftis at a time.", most=most_rows)
        try:
            entry = _entry(db, row, slugs)
            if entries.setdefault(entry.email, entry) != entry:
                raise row.error(
                    "email", "{email} is listed twice, with different details", email=entry.email
                )
        except RowError as error:
            faults.append(error)
            if len(faults) == MAX_FAULTS_SHOWN:
                break
    if faults:
        raise BadRoster(faults)
    if not entries:
        raise InvalidInput("The roster lists no mufti.")
    return list(entries.values())


def import_roster(db: Session, entries: list[RosterEntry], actor: User | None = None) -> int:
    """Add or update the muftis, leaving alone what the file does not mention; the number added."""
    added = 0
    for entry in entries:
        user = find_user(db, entry.email)
        if user is None:
            user = add_user(db, entry.email, [Role.MUFTI], name=entry.name, actor=actor)
            added += 1
        elif Role.MUFTI not in user.role_names:
            user.role_names = sorted([*user.role_names, Role.MUFTI])
            audit(db, actor, "user.changed", user=user.id, roles=user.role_names)
        user.name = entry.name or user.name
        mufti = enrol(db, user)
        assert mufti is not None
        given = entry.profile.model_dump(exclude_unset=True)
        set_profile(db, mufti, Profile.model_validate(mufti).model_copy(update=given), actor)
    return added


def _speciality_spellings(taxonomy: Taxonomy) -> dict[str, str]:
    subjects: list[Topic | Branch] = [*taxonomy.topics, *taxonomy.branches]
    slugs = {slug: taxonomy.resolve(slug) or slug for slug in taxonomy.merged}
    slugs |= {name: each.slug for each in subjects for name in (each.name_ar, each.name_en)}
    slugs |= {each.slug: each.slug for each in subjects}
    return {spelling_key(spelling): slug for spelling, slug in slugs.items()}


def _entry(db: Session, row: Row, slugs: dict[str, str]) -> RosterEntry:
    def checked(column: str, check: Callable[[str], _T], text: str) -> _T:
        try:
            return check(text)
        except DeskError as error:
            raise row.error(column, error.template, **error.values) from None

    def each(column: str, check: Callable[[str], _T]) -> list[_T]:
        return [checked(column, check, item) for item in row.list(column)]

    def one(column: str, check: Callable[[str], _T]) -> _T | None:
        return checked(column, check, text) if (text := row.text(column)) else None

    def speciality(text: str) -> str:
        if slug := slugs.get(spelling_key(text[:100])):
            return slug
        raise InvalidInput("{text} is neither a branch nor a topic.", text=repr(text[:60]))

    def fields() -> Iterator[tuple[str, str, object]]:
        yield "specialities", "specialities", each("specialities", speciality)
        yield "secondary", "secondary_specialities", each("secondary", speciality)
        yield "sites", "site_ids", each("sites", lambda text: get_site(db, text).id)
        yield "madhhab", "madhhab", one("madhhab", wording.madhhab)
        yield "sex", "is_woman", bool(one("sex", _is_woman))
        yield "review", "needs_review", bool(row.yes_no("review"))
        if languages := each("languages", wording.language):
            yield "languages", "languages", languages
        if (capacity := row.integer("capacity")) is not None:
            if not 0 <= capacity <= MAX_CAPACITY:
                raise row.error("capacity", "must be from 0 to {most}", most=f"{MAX_CAPACITY:,}")
            yield "capacity", "capacity", capacity

    return RosterEntry(
        checked("email", email_address, row.text("email")),
        one("name", wording.name),
        Profile.model_validate(
            {field: value for column, field, value in fields() if row.has(column)}
        ),
    )


def _is_woman(text: str) -> bool:
    if (word := spelling_key(text[:20])) not in _WOMAN | _MAN:
        raise InvalidInput("{text} is neither female nor male.", text=repr(text[:20]))
    return word in _WOMAN
