"""The errors that a user can cause and mend."""


class DeskError(Exception):
    """Names the cause in words fit to show.

    The template and its values stay apart so that the dashboard can translate the message:
    `NotFound("There is no site {name}.", name=name)`.
    """

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(template.format(**values) if values else template)
        self.template = template
        self.values = values


class InvalidInput(DeskError):
    """The input is wrong whatever the state of the desk."""


class NotFound(DeskError):
    """There is no such thing, or none that this user may know of."""


class Forbidden(DeskError):
    """The user may see the thing but not do this to it."""


class Conflict(DeskError):
    """The request was sound, but the desk's present state rules it out."""


class Unavailable(DeskError):
    """A part of the desk that this needs is stopped or busy; it may work later."""


class QuotaExceeded(DeskError):
    """The site has used its questions for the day, or its calls for the minute."""

    def __init__(self, template: str, /, *, retry_after: int, **values: object) -> None:
        super().__init__(template, **values)
        self.retry_after = retry_after
