"""The routing options: the policy's rules, and the desk's time limits around them."""

from pydantic import Field

from router.assignment.policy import Rules
from router.options import Options


class RoutingOptions(Rules, Options):
    stored_as = "routing"

    # What nobody triages in this time goes to the best guess.
    triage_minutes: float = Field(30, ge=0, le=10_080)
    # Working hours that an assigned question may lie untouched before it is taken back.
    inaction_hours: float = Field(16, gt=0, le=1000)
    # A question whose `needed_by` is this near goes ahead of ordinary ones.
    needed_soon_hours: float = Field(48, ge=0, le=720)
    # The user who is alerted to signs of distress; with none, every admin is.
    distress_contact_id: int | None = None
