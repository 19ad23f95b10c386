"""Whose fatwa it is, and of which school, where the archive says so only of the whole source."""

from pydantic import BaseModel, ConfigDict
from sqlalchemy.orm import Session

from router import wording
from router.corpus.models import Fatwa
from router.evidence.sources import all_sources, require_sources
from router.options import Options


class Credit(BaseModel):
    model_config = ConfigDict(frozen=True)

    scholar: str | None = None
    school: str | None = None


# Sites and books of one scholar or office, by a part of the source's name. A school is given only
# where the source itself professes one.
_WELL_KNOWN = {
    "sistani": Credit(scholar="علي السيستاني", school="jafari"),
    "aliftaa": Credit(scholar="دائرة الإفتاء الأردنية", school="shafii"),
    "dar_alifta": Credit(scholar="دار الإفتاء المصرية"),
    "binbaz": Credit(scholar="عبد العزيز بن باز"),
    "binothaimeen": Credit(scholar="محمد بن صالح العثيمين"),
    "uthaymin": Credit(scholar="محمد بن صالح العثيمين"),
    "fawzan": Credit(scholar="صالح الفوزان"),
    "ibnjibrin": Credit(scholar="عبد الله بن جبرين"),
}


class _Credits(Options):
    stored_as = "source_credits"

    by_source: dict[str, Credit] = {}  # noqa: RUF012  (pydantic copies it)


def source_credit(db: Session, source: str) -> Credit:
    name = source.lower().replace("-", "_")
    well_known = (credit for part, credit in _WELL_KNOWN.items() if part in name)
    return _Credits.load(db).by_source.get(source) or next(well_known, Credit())


def credit_of(db: Session, fatwa: Fatwa) -> Credit:
    """What the fatwa itself says comes first."""
    usual = source_credit(db, fatwa.source)
    return Credit(scholar=fatwa.mufti or usual.scholar, school=fatwa.madhhab or usual.school)


def set_credit(db: Session, source: str, scholar: str | None, school: str | None) -> None:
    """None leaves a value as it is, and an empty text removes it."""
    require_sources([source], all_sources(db))
    usual = source_credit(db, source)
    scholar = usual.scholar if scholar is None else scholar and wording.name(scholar)
    school = usual.school if school is None else school and wording.madhhab(school)
    credit = Credit(scholar=scholar or None, school=school or None)
    _Credits(by_source=_Credits.load(db).by_source | {source: credit}).save(db)
