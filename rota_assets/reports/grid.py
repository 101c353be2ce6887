"""Convert a roster to a grid with the recent history, availability, changes, bookings, cover and findings."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ..verifier.inspection import Inspection, Inspector
from ..verifier.timetable import Slot
from ..world.roster import Roster
from ..world.score import Finding
from ..world.task import Task
from .document import Cell, Grid, Mark
from .symbols import build_abbreviations, format_legend
from .task_tables import format_range

__all__ = ["build_grid", "format_legend"]

_OPEN_ROW_ID = ""  # no staff or agency id is empty, so this cannot collide with one
_MAX_HISTORY_DAYS = 7
_MAX_BOOKINGS_PER_SLOT = 99

type _Row = tuple[str, str, list[Cell]]


def build_grid(title: str, inspector: Inspector, roster: object, findings: Sequence[Finding] = ()) -> Grid:
    """Build the grid of a roster.

    Parameters
    ----------
    title
        The caption of the grid.
    inspector
        The inspector of the roster's task.
    roster
        Any value. The grid shows its well-formed part.
    findings
        Each is marked on the cell of its staff member and date, with its number in this sequence, starting at 1.
    """
    task, timetable = inspector.task, inspector.timetable
    valid_roster = _extract_valid_roster(inspector, roster)
    inspection = inspector.inspect_roster(valid_roster)
    assert isinstance(inspection, Inspection)

    slots_by_cell = _group_slots_by_cell(timetable.slots, valid_roster, inspection)
    finding_numbers: defaultdict[tuple[str, str | None], list[int]] = defaultdict(list)
    for number, finding in enumerate(findings, 1):
        finding_numbers[finding.staff or _OPEN_ROW_ID, finding.date].append(number)
    availability_marks = _find_availability_marks(inspector)
    abbreviations, shift_indices = build_abbreviations(task), _index_shift_types(task)

    def build_cell(row_id: str, date: str) -> Cell:
        slots, change = slots_by_cell[row_id, date], inspection.changes.get((row_id, date))
        availability = availability_marks.get((row_id, date), {})
        marks: dict[Mark, bool] = dict.fromkeys(availability, True) | {
            "changed": change is not None,
            "started": all(slot.started for slot in slots or timetable.slots_by_date[date].values()),
            "open": row_id == _OPEN_ROW_ID and bool(slots),
        }
        notes = [f"Published: {change.published.shift if change.published else 'a day off'}."] if change else []
        notes += filter(None, availability.values())
        shift_counts = Counter(abbreviations[slot.shift] for slot in slots)
        return Cell(
            text="+".join(f"{shift}{count}" if count > 1 else shift for shift, count in shift_counts.items()),
            shift_index=shift_indices[slots[0].shift] if slots and row_id != _OPEN_ROW_ID else None,
            marks=frozenset(mark for mark, applies in marks.items() if applies),
            finding_numbers=finding_numbers[row_id, date],
            tooltip=" ".join(notes + [findings[number - 1].message for number in finding_numbers[row_id, date]]),
        )

    def build_row(label: str, kind: str, row_id: str) -> _Row:
        return label, kind, [build_cell(row_id, date) for date in timetable.dates]

    supernumerary_ids = {person.id for person in task.staff if person.supernumerary}
    rows = [
        build_row(person.id + " (supernumerary)" * person.supernumerary, "staff", person.id) for person in task.staff
    ]
    rows += [build_row(agency_id, "agency", agency_id) for agency_id in task.agencies]
    for period in task.periods:
        slots = [periods[period.id] for periods in timetable.periods_by_date.values()]
        cells = [_build_period_cell(inspector, valid_roster, slot, supernumerary_ids) for slot in slots]
        rows.append((f"(people in {period.id})", "period", cells))
    rows.append(build_row("(open)", "open", _OPEN_ROW_ID))
    return Grid(title, _format_days(task.dates), rows, _build_history_grid(inspector, rows) if task.history else None)


def _build_period_cell(inspector: Inspector, roster: Roster, period: Slot, supernumerary_ids: set[str]) -> Cell:
    """The cell has the number of people who count towards `period`."""
    members = inspector.timetable.period_members[period]
    count = sum(name not in supernumerary_ids for slot in members for name in roster[slot.date][slot.shift])
    marks = frozenset[Mark](["started"] if period.started else [])
    return Cell(str(count), None, marks, (), f"Demand: {format_range(period.demand)}.")


def _build_history_grid(inspector: Inspector, rows: list[_Row]) -> Grid:
    """The grid has the last dates of the history, and the labels of `rows`."""
    task, abbreviations = inspector.task, build_abbreviations(inspector.task)
    shift_indices, days = _index_shift_types(task), range(-min(len(task.history), _MAX_HISTORY_DAYS), 0)

    def build_cell(slots: list[Slot]) -> Cell:
        text = "+".join(abbreviations[slot.shift] for slot in slots)
        return Cell(text, shift_indices[slots[0].shift] if slots else None, frozenset(["started"]), (), "")

    histories = [evaluator.history for evaluator in inspector.staff_evaluators.values()]
    history_rows = [
        (label, kind, [build_cell([slot for slot in history if slot.day == day]) for day in days])
        for (label, kind, _), history in zip(rows, histories + [()] * (len(rows) - len(histories)), strict=True)
    ]
    return Grid("", _format_days(task.start + dt.timedelta(days=day) for day in days), history_rows)


def _format_days(dates: Iterable[dt.date]) -> list[tuple[str, str, bool]]:
    return [(f"{date:%a}", f"{date:%m-%d}", date.weekday() >= 5) for date in dates]


def _index_shift_types(task: Task) -> dict[str, int]:
    """Map each shift id to the index of its type, so that all roles of a shift have one colour."""
    type_ids = list(dict.fromkeys(shift.type_id for shift in task.shifts))
    return {shift.id: type_ids.index(shift.type_id) for shift in task.shifts}


def _find_availability_marks(inspector: Inspector) -> defaultdict[tuple[str, str], dict[Mark, str]]:
    """Return each mark with its tooltip, by staff id and date."""
    marks: defaultdict[tuple[str, str], dict[Mark, str]] = defaultdict(dict)
    timetable = inspector.timetable
    for person in inspector.task.staff:
        dates_by_mark: dict[Mark, Iterable[dt.date]] = {
            "unavailable": person.unavailable,
            "leave": person.leave,
            "declines": person.declines,
        }
        for mark, dates in dates_by_mark.items():
            for date in dates:
                marks[person.id, date.isoformat()][mark] = ""
        excluded = {slot for row in person.unavailable_shifts for slot in timetable.select_slots(row)}
        for date_key in {slot.date for slot in excluded}:
            slots = timetable.slots_by_date[date_key].values()
            shift_ids = [slot.shift for slot in slots if slot in excluded]
            if len(shift_ids) == len(slots):
                marks[person.id, date_key]["unavailable"] = ""
            else:
                marks[person.id, date_key]["restricted"] = f"Unavailable for: {', '.join(shift_ids)}."
    return marks


def _group_slots_by_cell(
    slots: Sequence[Slot], roster: Roster, inspection: Inspection
) -> defaultdict[tuple[str, str], list[Slot]]:
    """Group by row id and date. A slot is repeated once for each agency booking or open place."""
    slots_by_cell = defaultdict(list)
    for slot in slots:
        for worker_id in roster[slot.date][slot.shift]:
            slots_by_cell[worker_id, slot.date].append(slot)
    for shortfall in inspection.shortfalls:
        slots_by_cell[_OPEN_ROW_ID, shortfall.slot.date] += [shortfall.slot] * shortfall.open_count
    for penalty in inspection.penalties:
        slots_by_cell[_OPEN_ROW_ID, penalty.slot.date] += [penalty.slot] * penalty.under
    return slots_by_cell


def _extract_valid_roster(inspector: Inspector, roster: object) -> Roster:
    """Return `roster` with every date and shift of the task, and without anything that fails the validity check."""
    agencies = inspector.task.agencies

    def extract_worker_ids(date: str, shift: str) -> list[str]:
        day = roster.get(date) if isinstance(roster, dict) else None
        entries = day.get(shift) if isinstance(day, dict) else None
        names = [name for name in entries if isinstance(name, str)] if isinstance(entries, list) else []
        staff_ids = [name for name in dict.fromkeys(names) if name in inspector.staff_evaluators]
        return staff_ids + [name for name in names if name in agencies][:_MAX_BOOKINGS_PER_SLOT]

    return {
        date: {shift: extract_worker_ids(date, shift) for shift in shifts}
        for date, shifts in inspector.timetable.slots_by_date.items()
    }
