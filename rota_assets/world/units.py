"""The scalar types of task files, with the ranges that parsing enforces."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from ..core.limits import MAX_MINUTES, MAX_MONEY, MAX_NAME_LENGTH, MAX_NOTE_LENGTH, MAX_STAFF

type Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
type ShiftId = Name  # one of `Shift.names`: parsing resolves it against the task's shifts
type Money = Annotated[int, Meta(ge=0, le=MAX_MONEY)]
type Minutes = Annotated[int, Meta(ge=0, le=MAX_MINUTES)]
type Count = Annotated[int, Meta(ge=0, le=MAX_STAFF)]
type Level = Annotated[int, Meta(ge=1, le=10)]
type Share = Annotated[float, Meta(ge=0, le=1)]

_CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9]"

# These are strings, because the public format has no seconds and JSON keys are strings.
# `notation` names the parser that converts user input to this form.
type ClockTime = Annotated[str, Meta(pattern=f"^{_CLOCK}$", extra={"notation": "clock"})]
type StartTime = Annotated[str, Meta(pattern=f"^{_CLOCK}$", extra={"notation": "start clock"})]
type LocalTime = Annotated[str, Meta(pattern=rf"^\d{{4}}-\d\d-\d\dT{_CLOCK}$", extra={"notation": "local time"})]
type DateKey = Annotated[str, Meta(extra={"notation": "date"})]  # 2027-02-04
type Note = Annotated[str, Meta(max_length=MAX_NOTE_LENGTH, extra={"notation": "free text"})]  # on one line
type Weekday = Literal["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
type WeekdayName = Annotated[Weekday, Meta(extra={"notation": "weekday"})]

WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday.__value__)  # indexed by `date.weekday()`
