"""Which sites a person works for, and which are open to the public."""

from sqlalchemy.orm import Session

from router.accounts.models import Role, User
from router.errors import NotFound
from router.sites.models import Site


def site_for(db: Session, user: User, site_id: int) -> Site:
    is_theirs = user.holds(Role.ADMIN) or (user.holds(Role.OPERATOR) and user.site_id == site_id)
    if is_theirs and (site := db.get(Site, site_id)):
        return site
    raise NotFound("There is no such site.")


def site_with_form(db: Session, site_id: int) -> Site:
    site = db.get(Site, site_id)
    if site is None or not site.public_form:
        raise NotFound("This site takes no questions here.")
    return site
