"""What a rule check yields, the registries of the checks, and the subtraction of the excused past."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..world.rules import BaseRule
from ..world.score import Finding
from .findings import build_gate_finding
from .staff_schedule import StaffSchedule
from .timetable import Slot, Timetable


class Breach(Struct, frozen=True, gc=False):
    """A positive number of `units` by which a rule is broken, with the `message`, `date` and `shift` of its finding.

    `subject` identifies the pair, week, window, run, shift or total, so that the units that it has in the past alone
    can be subtracted. It is None if the past excuses nothing, or if the check has already left the past out.
    """

    subject: Hashable
    units: int
    message: str
    date: str
    shift: str | None = None


type Breaches = Iterator[Breach]
type SlotsByStaff = Mapping[str, tuple[Slot, ...]]
type RuleCheck[R] = Callable[[R, StaffSchedule, Timetable], Breaches]
type GroupCheck[R] = Callable[[R, SlotsByStaff, Timetable], Breaches]

RULE_CHECKS: dict[type[BaseRule], RuleCheck[Any]] = {}
GROUP_CHECKS: dict[type[BaseRule], GroupCheck[Any]] = {}


def register_check[R: BaseRule](rule_type: type[R]) -> Callable[[RuleCheck[R]], RuleCheck[R]]:
    """Return a decorator that registers a function as the check of `rule_type`.

    The function is called with the schedule of each staff member whom the rule binds, and yields its breaches.
    """
    return lambda check: RULE_CHECKS.setdefault(rule_type, check)


def register_group_check[R: BaseRule](rule_type: type[R]) -> Callable[[GroupCheck[R]], GroupCheck[R]]:
    """Like `register_check`, for a `rule_type` that compares people: it is called once, with all of their slots."""
    return lambda check: GROUP_CHECKS.setdefault(rule_type, check)


def index_units(breaches: Iterable[Breach]) -> dict[Hashable, int]:
    """Return the units of each of `breaches` that has a subject, by subject."""
    return {breach.subject: breach.units for breach in breaches if breach.subject is not None}


def subtract_past(breaches: Iterable[Breach], past_units: Mapping[Hashable, int]) -> Breaches:
    """Yield what remains of `breaches` without `past_units`, the units of each subject with only the past worked."""
    for breach in breaches:
        if not (excused_units := past_units.get(breach.subject)):
            yield breach
        elif breach.units > excused_units:
            message = f"{breach.message} The excess that the past already has is excused, but nothing may add to it."
            yield replace(breach, units=breach.units - excused_units, message=message)


def build_rule_finding(rule: BaseRule, breach: Breach, staff_id: str | None) -> Finding:
    """Return the gate finding for `breach` of the hard `rule` by `staff_id`, or by several people if that is None."""
    message = f"{breach.message} The rule is {rule.name!r}." if rule.name else breach.message
    return build_gate_finding(rule.kind, message, staff_id, breach.date, breach.shift)
