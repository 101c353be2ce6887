"""A task: the people, shifts, demand and rules of one rota, and what is to be repaired in it."""

import datetime as dt
from collections.abc import Collection
from enum import StrEnum
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import force_setattr

from ..core.canonical import hash_content
from ..core.limits import (
    MAX_AGENCIES,
    MAX_DAYS,
    MAX_FILTERS,
    MAX_HISTORY_DAYS,
    MAX_PERCENT,
    MAX_PERIODS,
    MAX_SHIFTS,
    MAX_STAFF,
)
from .roster import Roster
from .rules import Rule
from .units import ClockTime, Count, Level, LocalTime, Minutes, Money, Name, Note, ShiftId, StartTime, WeekdayName
from .zones import UtcOffset, compute_utc_offsets


class TaskKind(StrEnum):
    """What a task asks for."""

    PLAN = "plan"  # an empty roster to fill at the least cost, with coverage as a gate
    PRICED = "priced"  # likewise, with coverage as part of the cost
    REPAIR = "repair"  # a published roster to repair


class TaskStruct(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Defaults stay out of the JSON, so that a field added later changes no stored task's hash.

    A default that comes from a lambda is always written, for the readers of task files that expect the field.
    """


class Shift(TaskStruct, frozen=True):
    """A shift type, defined either by its clock times or only by its length.

    Parameters
    ----------
    id
        The name of the shift.
    start, end
        Local times as "HH:MM". An `end` at or before `start` is on the next day.
    break_minutes
        The length of the break, which is not working time.
    minutes
        The length including the break, for a shift without `start` and `end`.
    role
        The skill in which the shift is worked. Shifts with the ids "early/nurse" and "early/lead", and those two
        roles, are one shift type, "early": a roster names the role of each assignment, and a rule can name the type.
    """

    id: Name
    start: StartTime = ""
    end: ClockTime = ""
    break_minutes: Minutes = 0
    minutes: Annotated[int, Meta(ge=1, le=24 * 60)] | None = None
    role: Name | None = None

    @property
    def type_id(self) -> str:
        """The id without the role."""
        return self.id.removesuffix(f"/{self.role}") if self.role else self.id

    @property
    def names(self) -> tuple[str, str]:
        """The names by which rules, wishes, periods and filters can refer to the shift: its id and its type's."""
        return self.id, self.type_id


class ShiftFilter(TaskStruct, frozen=True, kw_only=True):
    """Selects the shifts that match every field that is not None.

    Parameters
    ----------
    shifts
        The names of shifts.
    weekdays, dates
        The weekdays, from "Mon" to "Sun", and the dates on which the shifts start.
    """

    shifts: tuple[ShiftId, ...] | None = None
    weekdays: tuple[WeekdayName, ...] | None = None
    dates: tuple[dt.date, ...] | None = None


class Premium(ShiftFilter, frozen=True):
    """Extra pay for the shifts that the fields of `ShiftFilter` select. Only a shift's highest premium is paid.

    Parameters
    ----------
    percent
        The extra pay, as a percentage of the wage for the worked minutes.
    """

    percent: Annotated[int, Meta(ge=0, le=MAX_PERCENT)]


class Period(TaskStruct, frozen=True):
    """A part of the day that any of several shifts covers. A demand row can name it in place of a shift.

    Parameters
    ----------
    id
        The name of the period, which no shift has.
    shifts
        The shifts whose workers count towards the period's demand on the date on which they start.
    """

    id: Name
    shifts: Annotated[tuple[ShiftId, ...], Meta(min_length=1)]


class Staff(TaskStruct, frozen=True):
    """A staff member.

    Parameters
    ----------
    id
        The name of the staff member.
    wage
        The pay per hour.
    skills
        The skills that the staff member has.
    unavailable
        The dates on which the staff member cannot start a shift.
    contract_minutes
        The minutes over the horizon above which overtime is paid. A repair requires it.
    overtime_wage
        The pay per hour of overtime. A repair requires it.
    leave
        The dates that no shift of the staff member may overlap, from local 00:00 to 24:00.
    declines
        In a repair, the dates on which the staff member works only the published shift, or none.
    unavailable_shifts
        Filters for the shifts that the staff member cannot work.
    supernumerary
        Whether the staff member works without counting towards any demand, as a student does.
    notes
        Free text, which prompts show and no check reads.
    """

    id: Name
    wage: Money
    skills: tuple[Name, ...] = ()
    unavailable: tuple[dt.date, ...] = field(default_factory=lambda: ())
    contract_minutes: Minutes | None = None
    overtime_wage: Money | None = None
    leave: tuple[dt.date, ...] = ()
    declines: tuple[dt.date, ...] = ()
    unavailable_shifts: Annotated[tuple[ShiftFilter, ...], Meta(max_length=MAX_FILTERS)] = ()
    supernumerary: bool = False
    notes: Note = ""


class Demand(TaskStruct, frozen=True):
    """The staffing that a shift or a period needs.

    Parameters
    ----------
    shift
        The id of the shift or the period.
    count
        The number of workers.
    date
        The date, or None for every date that has no row of its own.
    requires
        The skills that every worker on the shift must have.
    at_least
        The minimum number of workers with each skill.
    under_price, over_price
        Overrides of the task's `cover_prices` for this row.
    max_count
        The largest number of workers that is not overstaffing, or None for `count`.
    min_count
        With cover prices, the number of workers below which the coverage gate fails.
    """

    shift: Name
    count: Count
    date: dt.date | None = None
    requires: tuple[Name, ...] = ()
    at_least: dict[Name, Count] = field(default_factory=dict)
    under_price: Money | None = None
    over_price: Money | None = None
    max_count: Count | None = None
    min_count: Count = 0

    @property
    def capacity(self) -> int:
        """`max_count`, or `count` if that is None."""
        return self.count if self.max_count is None else self.max_count


class CoverPrices(TaskStruct, frozen=True):
    """Prices that make coverage part of the cost instead of a gate.

    Parameters
    ----------
    under
        The price of each missing worker or skill.
    over
        The price of each worker above the demand's `max_count`, or else its `count`.
    """

    under: Money
    over: Money


class Wish(TaskStruct, frozen=True):
    """A staff member's preference about one shift.

    Parameters
    ----------
    kind
        "for" to work the shift, or "against" not to work it.
    staff, date, shift
        The assignment that the wish is about.
    weight
        What is added to the cost if the wish is not granted.
    """

    kind: Literal["for", "against"]
    staff: Name
    date: dt.date
    shift: Name
    weight: Money


class Agency(TaskStruct, frozen=True):
    """A supplier of external workers in a repair.

    Parameters
    ----------
    id
        The name of the agency, which a roster lists once for each booking.
    price
        The price of one booking.
    per_day
        The maximum number of bookings on one date.
    skills
        The skills that each of its workers has.
    """

    id: Name
    price: Money
    per_day: Count
    skills: tuple[Name, ...] = field(default_factory=lambda: ())


class Repair(TaskStruct, frozen=True):
    """The data of a task that repairs a published roster.

    Parameters
    ----------
    published
        The roster to repair.
    now
        The local time of the repair. Shifts that started before it must not change.
    call_in_premium
        The price of each change that leaves the staff member working.
    call_within_minutes
        A change to a shift that starts less than this long after `now` requires a call instead of a message.
    agency
        The agencies that can be booked.
    """

    published: Roster
    now: LocalTime
    call_in_premium: Money
    call_within_minutes: Minutes
    agency: Annotated[tuple[Agency, ...], Meta(max_length=MAX_AGENCIES)] = field(default_factory=lambda: ())


class Task(TaskStruct, frozen=True):
    """One rostering problem.

    Parameters
    ----------
    id
        The name of the task.
    start, days
        The first date and the length of the horizon.
    shifts, staff, demand, rules
        The shift types, the staff members, the staffing that each shift needs, and the rules.
    timezone
        The IANA name of the time zone of all clock times.
    repair
        The published roster and the terms of its repair, or None to plan from an empty roster.
    wishes
        The preferences of the staff.
    cover_prices
        The prices of under- and overstaffing, or None if coverage is a gate.
    utc_offsets
        The offsets of `timezone` over the history and the horizon. They are looked up unless a version supplies them.
    history
        What the staff worked on consecutive dates that end on the day before `start`.
    premiums
        The extra pay for nights, weekends, holidays and the like.
    periods
        The parts of the day that have a demand of their own.
    notes
        Free text, which prompts show and no check reads.
    level
        The difficulty from 1 to 10, by which tasks are selected and reported. Prompts do not show it.
    """

    id: Name
    start: dt.date
    days: Annotated[int, Meta(ge=1, le=MAX_DAYS)]
    shifts: Annotated[tuple[Shift, ...], Meta(min_length=1, max_length=MAX_SHIFTS)]
    staff: Annotated[tuple[Staff, ...], Meta(min_length=1, max_length=MAX_STAFF)]
    demand: tuple[Demand, ...]
    rules: tuple[Rule, ...] = field(default_factory=lambda: ())
    timezone: Name = field(default_factory=lambda: "UTC")
    repair: Repair | None = None
    wishes: tuple[Wish, ...] = ()
    cover_prices: CoverPrices | None = None
    utc_offsets: tuple[UtcOffset, ...] = ()
    history: Annotated[Roster, Meta(max_length=MAX_HISTORY_DAYS)] = field(default_factory=dict)
    premiums: Annotated[tuple[Premium, ...], Meta(max_length=MAX_FILTERS)] = ()
    periods: Annotated[tuple[Period, ...], Meta(max_length=MAX_PERIODS)] = ()
    notes: Note = ""
    level: Level | None = None

    def __post_init__(self) -> None:
        if not 1970 <= self.start.year <= 2999:
            raise ValueError(f"start {self.start} is not between 1970 and 2999")
        if not self.utc_offsets:
            force_setattr(self, "utc_offsets", self.compute_utc_offsets())

    def compute_utc_offsets(self) -> tuple[UtcOffset, ...]:
        """Return what the installed time-zone database gives for `utc_offsets`."""
        return compute_utc_offsets(self.timezone, self.history_start, len(self.history) + self.days)

    @property
    def history_start(self) -> dt.date:
        """The first date of the history, or `start` if there is none."""
        return self.start - dt.timedelta(days=len(self.history))

    def select_shift_ids(self, names: Collection[str] | None) -> frozenset[str]:
        """Return the ids of the shifts that have one of `names`, or of all shifts if `names` is None."""
        return frozenset(
            shift.id for shift in self.shifts if names is None or shift.id in names or shift.type_id in names
        )

    @property
    def kind(self) -> TaskKind:
        """Whether the task is a repair, a plan or a priced plan. No other code derives this from the fields."""
        return TaskKind.REPAIR if self.repair else TaskKind.PRICED if self.cover_prices else TaskKind.PLAN

    @property
    def initial_roster(self) -> Roster:
        """The published roster of a repair, and an empty roster otherwise. Callers must not mutate it."""
        return self.repair.published if self.repair else {date.isoformat(): {} for date in self.dates}

    def require_repair(self) -> Repair:
        """Return `repair`, which only a task of the kind REPAIR has."""
        assert self.repair is not None, f"the task {self.id} is not a repair"
        return self.repair

    @property
    def dates(self) -> list[dt.date]:
        """The dates of the horizon, in order."""
        first = self.start.toordinal()
        return [dt.date.fromordinal(day) for day in range(first, first + self.days)]

    @property
    def agencies(self) -> dict[str, Agency]:
        """The agencies of a repair, by id."""
        return {agency.id: agency for agency in self.repair.agency} if self.repair else {}

    def to_file_fields(self) -> dict[str, Any]:
        """Return the task file's JSON, without `utc_offsets`, which an edit of the zone or dates would invalidate."""
        fields: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        del fields["utc_offsets"]
        return fields

    def compute_content_hash(self) -> str:
        """Return a hash of every field except `id`."""
        return hash_content(msgspec.structs.replace(self, id=""))


decode_task = msgspec.json.Decoder(Task).decode
