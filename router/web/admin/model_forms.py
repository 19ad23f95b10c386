"""Forms drawn from pydantic models, so that a field's type and limits are written once."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import time
from typing import Generic, NamedTuple, TypeVar, get_args

from flask import request
from pydantic import BaseModel, ValidationError

from router.errors import InvalidInput
from router.web.language import _

_Model = TypeVar("_Model", bound=BaseModel)


class Field(NamedTuple):
    """The label and the hint are English messages."""

    name: str
    label: str
    hint: str | None = None


class Control(NamedTuple):
    """A field as the `model_fields` macro draws it."""

    field: Field
    # bool, int, float, time or str.
    kind: str
    value: object
    required: bool
    least: float | None
    most: float | None


@dataclass(frozen=True)
class ModelForm(Generic[_Model]):
    model: type[_Model]
    fields: tuple[Field, ...]

    def controls(self, source: object) -> Iterator[Control]:
        """The fields, showing the attributes of `source`."""
        return (self._control(field, getattr(source, field.name)) for field in self.fields)

    def read(
        self, others: Mapping[str, object] | None = None, refusal: InvalidInput | None = None
    ) -> _Model:
        """The sent form, with the values of any other fields; `refusal` is for a fault in those."""
        controls = {field.name: self._control(field, None) for field in self.fields}
        values = {name: _sent(control) for name, control in controls.items()}
        try:
            return self.model.model_validate({**(others or {}), **values})
        except ValidationError as error:
            place = error.errors()[0]["loc"]
            if control := controls.get(str(place[0]) if place else ""):
                raise _refusal(control) from None
            raise refusal or InvalidInput("The form could not be read. Open it again.") from None

    def _control(self, field: Field, value: object) -> Control:
        declared = self.model.model_fields[field.name]
        kind, *optional = get_args(declared.annotation) or (declared.annotation,)
        limits = {
            name: getattr(each, name)
            for each in declared.metadata
            for name in ("ge", "gt", "le")
            if hasattr(each, name)
        }
        if isinstance(value, time):
            value = f"{value:%H:%M}"
        elif isinstance(value, float):
            value = f"{value:g}"
        least = limits.get("ge", limits["gt"] + 0.01 if "gt" in limits else None)
        return Control(field, kind.__name__, value, not optional, least, limits.get("le"))


def _sent(control: Control) -> object:
    text = request.form.get(control.field.name, "").strip()
    if control.kind == "bool":
        return bool(text)
    # Hours and minutes only: an offset would make times that cannot be compared.
    return (text[:5] if control.kind == "time" else text) or None


def _refusal(control: Control) -> InvalidInput:
    field = _(control.field.label)
    if control.kind == "time":
        return InvalidInput("“{field}” must be a time such as 08:30.", field=field)
    least, most = f"{control.least:,}", f"{control.most:,}"
    if control.kind == "int":
        return InvalidInput(
            "“{field}” must be a whole number from {least} to {most}.",
            field=field,
            least=least,
            most=most,
        )
    return InvalidInput(
        "“{field}” must be a number from {least} to {most}.", field=field, least=least, most=most
    )
