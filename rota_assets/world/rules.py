"""The rule kinds, as data. The verifier, the solver and the textbook model each implement them independently."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Self, Union, get_args

from msgspec import Meta, Struct
from msgspec.structs import fields, replace

from ..core.limits import MAX_DAYS, MAX_HISTORY_DAYS
from .units import Count, Minutes, Money, Name, ShiftId

type DayCount = Annotated[int, Meta(ge=1, le=MAX_DAYS + MAX_HISTORY_DAYS)]


class RuleExample(NamedTuple):
    """A schedule that is exactly at a rule's limit. The rule's probe, exploits and tests are derived from it.

    The first day is Monday 2024-03-25 in Vienna, where the clocks go forward by an hour at 02:00 on the first Sunday.
    The shifts are E (07:00-15:00), L (15:00-23:00) and N (23:00-07:30), each with a break of 30 minutes.

    Parameters
    ----------
    row
        One person's shift on each day of the horizon, with "." for a day off.
    allowed
        The field values of a rule that `row` satisfies with no slack.
    forbidden
        The field values of the nearest rule that `row` violates.
    forbidden_row
        The row that violates the rule in place of `row`, for a kind that has no limit to tighten.
    partner_row
        The row of a second person whom the rule binds, for a kind that compares people.
    """

    row: str
    allowed: dict[str, Any]
    forbidden: dict[str, Any]
    forbidden_row: str = ""
    partner_row: str = ""


class BaseRule(Struct, tag_field="kind", frozen=True, kw_only=True, omit_defaults=True):
    """The base class of the rule kinds. Each direct subclass in this module is a member of `Rule`.

    The [table of rules](rules.md#kinds) lists the kinds and their fields. A kind's class has its name in CamelCase,
    so `MinRest(minutes=660)` is a rule of the kind `min_rest`.

    Parameters
    ----------
    staff
        The ids of the staff members whom the rule binds, or None for all of them.
    weight
        The cost of each unit of breach, which makes the rule soft. None makes it hard.
    name
        A label for prompts and findings, such as the article of law that the rule models.
    """

    staff: tuple[Name, ...] | None = None
    weight: Money | None = None
    name: Name | None = None

    sentence: ClassVar[str]  # what the prompt says, with a `$field` placeholder for each value
    unit: ClassVar[str]  # what a soft rule's weight is paid for, after the words "for each"
    option_sentences: ClassVar[tuple[tuple[str, str], ...]] = ()  # boolean fields, each with the sentence that it adds
    example: ClassVar[RuleExample]  # leaves every optional field at its default
    option_examples: ClassVar[tuple[tuple[str, RuleExample], ...]] = ()  # optional fields, each with an example
    requires_clock_times: ClassVar[bool] = False  # if true, a task whose shifts have only a length is rejected

    @property
    def kind(self) -> str:
        """The rule's tag in task files, which is also the code of its findings."""
        return str(self.__struct_config__.tag)

    def binds_staff(self, staff_id: str) -> bool:
        """Return whether the rule applies to the staff member `staff_id`."""
        return self.staff is None or staff_id in self.staff

    def list_options(self) -> list[str]:
        """Return the names of the kind's own optional fields that differ from their defaults."""
        return [name for name, default in get_option_defaults(self.__class__).items() if getattr(self, name) != default]

    def list_shift_ids(self) -> list[str]:
        """Return the ids of the shifts that the rule names, in the order of its fields."""
        values = [getattr(self, name) or () for name in list_shift_fields(self.__class__)]
        return [shift_id for value in values for shift_id in ((value,) if isinstance(value, str) else value)]

    def map_shift_ids(self, convert: Callable[[str, str], str]) -> Self:
        """Return a copy with each `ShiftId` replaced by `convert(field_name, shift_id)`, and tuples deduplicated."""
        converted: dict[str, object] = {}
        for name in list_shift_fields(self.__class__):
            if isinstance(value := getattr(self, name), str):
                converted[name] = convert(name, value)
            elif value is not None:
                converted[name] = tuple(dict.fromkeys(convert(name, shift_id) for shift_id in value))
        return replace(self, **converted)


@cache
def get_option_defaults(rule_type: type[BaseRule]) -> dict[str, object]:
    """Return the default of each optional field that `rule_type` adds to `BaseRule`, by name."""
    own_fields = [field for field in fields(rule_type) if field.name not in BaseRule.__struct_fields__]
    return {field.name: field.default for field in own_fields if not field.required}


@cache
def list_shift_fields(rule_type: type[BaseRule]) -> list[str]:
    """Return the names of the fields of `rule_type` that hold a `ShiftId` or a tuple of them."""
    return [field.name for field in fields(rule_type) if _contains_shift_id(field.type)]


def _contains_shift_id(annotation: object) -> bool:
    return annotation is ShiftId or any(map(_contains_shift_id, get_args(annotation)))


class MinRest(BaseRule, tag="min_rest", frozen=True):
    """At least `minutes` lie between the end of a shift and the start of the person's next shift."""

    minutes: Minutes

    sentence = "At least $minutes must lie between the end of a shift and the start of the person's next."
    unit = "shift that is followed too soon by another"
    requires_clock_times = True
    example = RuleExample("LE", allowed={"minutes": 480}, forbidden={"minutes": 481})


class ForbiddenSuccession(BaseRule, tag="forbidden_succession", frozen=True):
    """The shift `then` is never worked on the date after the shift `first`."""

    first: ShiftId
    then: ShiftId

    sentence = "The $then shift is never worked on the date after the $first shift."
    unit = "such pair"
    example = RuleExample("LE.L", allowed={"first": "E", "then": "L"}, forbidden={"first": "L", "then": "E"})


class MaxShiftsPerWeek(BaseRule, tag="max_shifts_per_week", frozen=True):
    """At most `limit` shifts are worked in each calendar week (Monday to Sunday), including partial weeks."""

    limit: Count

    sentence = "At most $limit shifts in a week, part weeks too."
    unit = "shift above the limit, in each week"
    example = RuleExample("....EEEEEE", allowed={"limit": 3}, forbidden={"limit": 2})


class MaxMinutesPerWeek(BaseRule, tag="max_minutes_per_week", frozen=True):
    """At most `limit` minutes are worked in each calendar week, including partial weeks."""

    limit: Minutes

    sentence = "At most $limit worked minutes in a week, part weeks too."
    unit = "minute above the limit, in each week"
    example = RuleExample("E....N.E", allowed={"limit": 870}, forbidden={"limit": 869})


class MaxConsecutiveDays(BaseRule, tag="max_consecutive_days", frozen=True):
    """At most `limit` consecutive dates have one of `shifts`, or any shift if `shifts` is None."""

    limit: Count
    shifts: tuple[ShiftId, ...] | None = None

    sentence = "At most $limit dates in a row with $shifts."
    unit = "date of the period that is beyond the limit of its run"
    example = RuleExample(".....EEE.EE", allowed={"limit": 3}, forbidden={"limit": 2})
    option_examples = (("shifts", RuleExample("EENN", {"limit": 2, "shifts": ("N",)}, {"limit": 1, "shifts": ("N",)})),)


class WeeklyRest(BaseRule, tag="weekly_rest", frozen=True):
    """Each calendar week wholly inside the history and the horizon has an uninterrupted rest of at least `minutes`.

    With `whole_day`, that rest must also contain a calendar date, from local 00:00 to 24:00.
    """

    minutes: Minutes
    whole_day: bool = False

    sentence = (
        "Each week that lies wholly inside the period has an unbroken rest of at least $minutes. Only time from its "
        "Monday 00:00 to its Sunday 24:00 counts, including that before the week's first shift and after its last, "
        "but not that taken by a night shift running on from the week before."
    )
    unit = "week without that rest"
    requires_clock_times = True
    option_sentences = (("whole_day", "That rest must contain a whole calendar date, from 00:00 to 24:00."),)
    example = RuleExample("......N.LLLLLL", allowed={"minutes": 1890}, forbidden={"minutes": 1891})
    # The longest rest contains no whole date, so the 31 hours that include Monday count.
    option_examples = (
        (
            "whole_day",
            RuleExample(".ENNN.N", {"minutes": 1860, "whole_day": True}, {"minutes": 1861, "whole_day": True}),
        ),
    )


class MaxWeekends(BaseRule, tag="max_weekends", frozen=True):
    """At most `limit` calendar weeks have a shift that starts on their Saturday or Sunday."""

    limit: Count

    sentence = "At most $limit weekends with a shift that starts on their Saturday or Sunday."
    unit = "weekend above the limit"
    example = RuleExample(".....EE......E....E", allowed={"limit": 2}, forbidden={"limit": 1})


class MinConsecutiveDays(BaseRule, tag="min_consecutive_days", frozen=True):
    """Each run of dates with one of `shifts`, or any shift, lasts `limit` days, unless it touches either end."""

    limit: Count
    shifts: tuple[ShiftId, ...] | None = None

    sentence = "At least $limit working days in a row, except at either end of the period."
    unit = "date that a run lacks"
    example = RuleExample("E.EE.EEE.E", allowed={"limit": 2}, forbidden={"limit": 3})
    option_examples = (
        ("shifts", RuleExample("EEELLN.", {"limit": 2, "shifts": ("L",)}, {"limit": 3, "shifts": ("L",)})),
    )


class MinConsecutiveDaysOff(BaseRule, tag="min_consecutive_days_off", frozen=True):
    """Each run of dates without a shift lasts at least `limit` days, unless it touches either end."""

    limit: Count

    sentence = "At least $limit days off in a row, except at either end of the period."
    unit = "date that a run lacks"
    example = RuleExample(".E..E...E.", allowed={"limit": 2}, forbidden={"limit": 3})


class MinTotalMinutes(BaseRule, tag="min_total_minutes", frozen=True):
    """At least `limit` minutes are worked over the horizon."""

    limit: Minutes

    sentence = "At least $limit worked minutes in the whole period."
    unit = "minute below the limit"
    example = RuleExample(".....N..E", allowed={"limit": 870}, forbidden={"limit": 871})


class MaxTotalMinutes(BaseRule, tag="max_total_minutes", frozen=True):
    """At most `limit` minutes are worked over the horizon."""

    limit: Minutes

    sentence = "At most $limit worked minutes in the whole period."
    unit = "minute above the limit"
    example = RuleExample(".....N..E", allowed={"limit": 870}, forbidden={"limit": 869})


class MaxShiftsOfType(BaseRule, tag="max_shifts_of_type", frozen=True):
    """The shift `shift` is worked at most `limit` times over the horizon."""

    shift: ShiftId
    limit: Count

    sentence = "At most $limit $shift shifts in the whole period."
    unit = "shift above the limit"
    example = RuleExample("EEEL....L", allowed={"shift": "L", "limit": 2}, forbidden={"shift": "L", "limit": 1})


class MinTotalShifts(BaseRule, tag="min_total_shifts", frozen=True):
    """At least `limit` shifts are worked over the horizon."""

    limit: Count

    sentence = "At least $limit shifts in the whole period."
    unit = "shift below the limit"
    example = RuleExample("EL..N....E", allowed={"limit": 4}, forbidden={"limit": 5})


class MaxTotalShifts(BaseRule, tag="max_total_shifts", frozen=True):
    """At most `limit` shifts are worked over the horizon."""

    limit: Count

    sentence = "At most $limit shifts in the whole period."
    unit = "shift above the limit"
    example = RuleExample("EL..N....E", allowed={"limit": 4}, forbidden={"limit": 3})


class MaxConsecutiveDaysOff(BaseRule, tag="max_consecutive_days_off", frozen=True):
    """At most `limit` consecutive dates have no shift."""

    limit: Count

    sentence = "At most $limit dates in a row on which no shift starts."
    unit = "date of the period that is beyond the limit of its run"
    example = RuleExample("..E...E..", allowed={"limit": 3}, forbidden={"limit": 2})


class MaxMinutesInWindow(BaseRule, tag="max_minutes_in_window", frozen=True):
    """At most `limit` minutes are worked in each window of `days` dates that ends on a date of the horizon."""

    days: DayCount
    limit: Minutes

    sentence = "At most $limit worked minutes in each window of $days dates in a row that ends in the period."
    unit = "minute above the limit, in each such window, even if it begins before the period"
    example = RuleExample("E..E.N.E", allowed={"days": 3, "limit": 870}, forbidden={"days": 3, "limit": 869})


class RestAfterRun(BaseRule, tag="rest_after_run", frozen=True):
    """At least `minutes` of rest follow the last shift of each maximal run of `run` or more dates with `shifts`."""

    shifts: tuple[ShiftId, ...]
    run: DayCount
    minutes: Minutes

    sentence = (
        "When a run of $run or more dates in a row with $shifts ends, at least $minutes must lie between the end of "
        "its last shift and the start of the person's next shift."
    )
    unit = "run that is followed too soon by a shift"
    requires_clock_times = True
    example = RuleExample(
        "NL.NN.L",
        allowed={"shifts": ("N",), "run": 2, "minutes": 1830},
        forbidden={"shifts": ("N",), "run": 2, "minutes": 1831},
    )


class CompleteWeekends(BaseRule, tag="complete_weekends", frozen=True):
    """A shift starts on both a weekend's Saturday and its Sunday, or on neither."""

    sentence = (
        "Weekends are worked whole: a shift starts on both the Saturday and the Sunday, or on neither. "
        "A weekend counts if both dates are in the period."
    )
    unit = "weekend with just one of its dates worked"
    example = RuleExample("....EEL....E..", allowed={}, forbidden={}, forbidden_row="....EE.....E..")


class NotTogether(BaseRule, tag="not_together", frozen=True):
    """No shift has more than one of the people in `staff`, which is required."""

    sentence = "No two of these people work the same shift on the same date."
    unit = "one of them beyond the first, on each shift of the period"
    example = RuleExample("EL", {"staff": ()}, {"staff": ()}, forbidden_row="EN", partner_row="LN")

    def __post_init__(self) -> None:
        if self.staff is None:
            raise ValueError("not_together requires `staff`, the people to keep apart")


class MaxSpread(BaseRule, tag="max_spread", frozen=True):
    """The numbers of `shifts`, or of all shifts, that any two bound people work differ by at most `limit`."""

    limit: Count
    shifts: tuple[ShiftId, ...] | None = None

    sentence = (
        "Count each person's dates in the whole period with $shifts. "
        "The highest count is at most $limit above the lowest."
    )
    unit = "shift by which that difference exceeds the limit"
    example = RuleExample("EEL", allowed={"limit": 2}, forbidden={"limit": 1}, partner_row="..E")
    option_examples = (
        (
            "shifts",
            RuleExample("ENN", {"limit": 2, "shifts": ("N",)}, {"limit": 1, "shifts": ("N",)}, partner_row="LLL"),
        ),
    )


# Keep this below the last rule class.
RULE_TYPES: tuple[type[BaseRule], ...] = tuple(BaseRule.__subclasses__())

# msgspec needs the union to decode a rule by its tag, and a type checker cannot evaluate a computed union.
if TYPE_CHECKING:
    type Rule = BaseRule
else:
    type Rule = Union[*RULE_TYPES]
