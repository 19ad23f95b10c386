"""Puts the slugs and codes in alerts, training runs and the audit log into the reader's words."""

from collections.abc import Callable, Mapping

from router.accounts.models import Role
from router.training.models import STARTER
from router.web.language import _, label
from router.web.names import language_name, madhhab_name, topic_name


def model_name(version: str) -> str:
    return _("Starter") if version == STARTER else version


# By the name under which the value was stored.
_NAMING: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("version", "was"), model_name),
    **dict.fromkeys(("language", "languages", "locale"), language_name),
    **dict.fromkeys(
        ("branch", "into", "topic", "topics", "specialities", "secondary_specialities"), topic_name
    ),
    "madhhab": madhhab_name,
    "roles": lambda role: label(Role(role)),
}


def shown(name: str, value: object) -> object:
    match value:
        case None | []:
            return "—"
        case bool():
            return _("Yes") if value else _("No")
        case list():
            return " · ".join(str(shown(name, each)) for each in value)
        case str() if name in _NAMING:
            return _NAMING[name](value)
    return value


def spoken(template: str, values: Mapping[str, object]) -> str:
    return _(template, **{name: shown(name, value) for name, value in values.items()})
