"""A probe for each optional field of a task that can change a score, by the name of its feature."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from ..world.rules import MaxShiftsOfType, NotTogether
from ..world.task import CoverPrices, Demand, Period, Premium, Repair, Shift, ShiftFilter, Staff, Wish
from .probe_parts import LOW_COST_TARGET, Probe, build_roster
from .rule_examples import EXAMPLE_TASK, build_row_roster
from .rule_probes import move_to_history

_DAY_COUNT = 3  # Monday to Wednesday
_MONDAY, _TUESDAY, _WEDNESDAY = EXAMPLE_TASK.dates[:_DAY_COUNT]
_ANA, _BEN = (Staff(name, 61, contract_minutes=0, overtime_wage=91) for name in ("Ana", "Ben"))
_TASK = replace(
    EXAMPLE_TASK,
    days=_DAY_COUNT,
    staff=(_ANA, _BEN),
    demand=tuple(Demand(shift.id, 0, max_count=2) for shift in EXAMPLE_TASK.shifts),
)
_REPAIR = Repair(build_roster({"Ana": "EE"}, _DAY_COUNT), f"{_MONDAY}T08:00", 7, 0)
_PREMIUMS = (Premium(33, shifts=("N",)), Premium(10, weekdays=("Tue",)), Premium(50, shifts=("L",), dates=(_TUESDAY,)))
_EARLY_DEMAND = (Demand("E", 1, _MONDAY, at_least={"senior": 1}),)


def _generate_probes(feature: str, *variants: tuple[dict[str, Any], list[str]]) -> Iterator[Probe]:
    """Each of `variants` has fields for `_TASK`, and rosters that give Ana's row, and after a comma Ben's."""
    for index, (fields, rosters) in enumerate(variants):
        episodes = {
            f"{feature} {index}: {text}": {
                "roster": build_roster(dict(zip(("Ana", "Ben"), text.split(","), strict=False)), _DAY_COUNT)
            }
            for text in rosters
        }
        yield replace(_TASK, id=f"{feature} probe {index}", **fields), LOW_COST_TARGET, episodes


def _set_staff_fields(**fields: Any) -> dict[str, Any]:
    """Return the task's `staff`, in which Ana has `fields` and both are seniors."""
    return {"staff": (replace(_ANA, skills=("senior",), **fields), replace(_BEN, skills=("senior",)))}


_VARIANTS: dict[str, list[tuple[dict[str, Any], list[str]]]] = {
    "premiums": [
        ({"premiums": _PREMIUMS}, ["N", ".N", ".E", ".L", "L"]),
        ({"premiums": _PREMIUMS, "repair": _REPAIR}, ["EE", "EL", "E,.E"]),
    ],
    "leave": [(_set_staff_fields(leave=(_TUESDAY, EXAMPLE_TASK.dates[_DAY_COUNT])), ["L", "N", ".E", "..E", "..N"])],
    "declines": [(_set_staff_fields(declines=(_TUESDAY,)) | {"repair": _REPAIR}, ["EE", "E", "EL", "EEL"])],
    "unavailable_shifts": [
        (
            _set_staff_fields(
                unavailable_shifts=(ShiftFilter(shifts=("L",), weekdays=("Tue",)), ShiftFilter(dates=(_WEDNESDAY,)))
            ),
            ["L", ".L", ".N", "..E"],
        )
    ],
    "supernumerary": [(_set_staff_fields(supernumerary=True) | {"demand": _EARLY_DEMAND}, ["E", "E,E", "L,E"])],
    "max_count": [
        ({"demand": (Demand("E", 0, max_count=1),)}, ["E", "E,E"]),
        ({"demand": (Demand("E", 0, max_count=1),), "cover_prices": CoverPrices(5, 3)}, ["E", "E,E"]),
    ],
    "min_count": [
        ({"demand": (Demand("E", 2, _MONDAY, min_count=1),), "cover_prices": CoverPrices(5, 3)}, ["L", "E", "E,E"])
    ],
    "periods": [
        (
            {"periods": (Period("day", ("E", "L")),), "demand": (*_TASK.demand, Demand("day", 1, _MONDAY))},
            ["E", "L", "N", "E,L", "EE"],
        ),
        (
            {"periods": (Period("day", ("E", "L")),), "repair": _REPAIR},  # only the started shift may overstaff
            ["E", "E,L"],
        ),
    ],
}


def _generate_shift_length_probes() -> Iterator[Probe]:
    shifts = (Shift("E", break_minutes=30, minutes=480),)
    task = replace(EXAMPLE_TASK, id="shift length probe", days=1, shifts=shifts, demand=(Demand("E", 1),))
    yield task, LOW_COST_TARGET, {"shift with only a length": {"roster": build_row_roster(task, "E")}}


def _generate_history_probes() -> Iterator[Probe]:
    """The history's own overlap is excused, and its last shift can overlap the horizon's first."""
    for name, row in (("excused overlap", "NEL"), ("overlap with the history", ".NE")):
        task, roster = move_to_history(_TASK, build_roster({"Ana": row}, _DAY_COUNT), 2)
        yield replace(task, id=f"history probe: {name}"), LOW_COST_TARGET, {name: {"roster": roster}}


def _generate_role_probes() -> Iterator[Probe]:
    shifts = tuple(Shift(f"E/{role}", "07:00", "15:00", role=role) for role in ("lead", "nurse"))
    task = replace(
        _TASK,
        id="role probe",
        days=1,
        shifts=shifts,
        demand=tuple(Demand(shift.id, 0, max_count=1) for shift in shifts),
        rules=(NotTogether(staff=("Ana", "Ben"), weight=1009), MaxShiftsOfType("E", 0, weight=101)),
        wishes=(Wish("for", "Ana", _MONDAY, "E", 11), Wish("against", "Ben", _MONDAY, "E/lead", 5)),
    )
    roster = {str(_MONDAY): {"E/lead": ["Ana"], "E/nurse": ["Ben"]}}
    yield task, LOW_COST_TARGET, {"two roles of one shift": {"roster": roster}}


FIELD_PROBES: dict[str, Callable[[], Iterator[Probe]]] = {
    "shift_lengths": _generate_shift_length_probes,
    "history": _generate_history_probes,
    "roles": _generate_role_probes,
    **{feature: partial(_generate_probes, feature, *variants) for feature, variants in _VARIANTS.items()},
}
