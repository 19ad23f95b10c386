"""The site whose pages are being shown, and who may open them."""

from router.accounts.models import Role
from router.sites.access import site_for
from router.sites.models import Site
from router.web.access import admits, current_user
from router.web.context import current_db

for_operators = admits(Role.OPERATOR, Role.ADMIN)


def own_site(site_id: int) -> Site:
    return site_for(current_db(), current_user(), site_id)
