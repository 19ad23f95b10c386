"""When the desk retrains, for how long, and how many versions it keeps."""

from pydantic import Field

from router.options import Options


class TrainingOptions(Options):
    stored_as = "training"

    nightly: bool = True
    # In the time zone of the desk's working hours.
    hour: int = Field(2, ge=0, le=23)
    # For the transformer stage; the fast stage takes what it needs.
    time_budget_minutes: float = Field(45, gt=0, le=720)
    versions_kept: int = Field(5, ge=2, le=100)
