"""Read the tables about individual people: leave, unavailability, wishes and notes."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ...core.errors import InputError, quote_value
from ...core.limits import MAX_FILTERS
from ...world.task import ShiftFilter, Staff, Wish
from ...world.units import Note
from ..tables.layout_result import Remark
from ..tables.vocabulary import AbsenceCodes, classify_absence, expand_absence_codes
from .context import COMMENT_COLUMN, FROM_COLUMN, PERSON_COLUMN, SHIFTS_COLUMN, TO_COLUMN, WEEKDAYS_COLUMN, Context
from .records import Column, Record, normalize_heading
from .values import parse_decimal, parse_money

_DEFAULT_WISH_WEIGHT = 2000

_LEAVE_COLUMNS = (
    PERSON_COLUMN,
    FROM_COLUMN._replace(is_required=True),
    TO_COLUMN,
    Column("type", "type", r"(leave|absence)?(type|kind|code)|type(leave|absence)|leave|absence|category"),
    Column("day_count", "days", r"(number|no|total|working)days|duration"),
    Column("comment", "reason", COMMENT_COLUMN.synonyms, is_repeatable=True),
)
_UNAVAILABILITY_COLUMNS = (
    PERSON_COLUMN,
    WEEKDAYS_COLUMN,
    SHIFTS_COLUMN,
    FROM_COLUMN,
    TO_COLUMN,
    Column("comment", "reason", COMMENT_COLUMN.synonyms, is_repeatable=True),
)
_WISH_COLUMNS = (
    PERSON_COLUMN,
    Column("kind", "wish", r"kind|type|request|preference|wants?|foragainst|onoff", is_required=True),
    FROM_COLUMN,
    TO_COLUMN,
    WEEKDAYS_COLUMN,
    SHIFTS_COLUMN,
    Column("weight", "penalty", r"weight|cost|price"),
    Column("comment", "reason", COMMENT_COLUMN.synonyms, is_repeatable=True),
)
_NOTE_COLUMNS = (
    Column("notes", "note", r"notes|text|comments?", is_required=True),
    PERSON_COLUMN._replace(is_required=False),
)


class _Notes(Struct):
    notes: Note


def add_availability(context: Context, remarks: Iterable[Remark], absence_codes: AbsenceCodes) -> tuple[Staff, ...]:
    """Return the staff of `context` with their leave and unavailability, including the roster's `remarks`.

    A remark, or a type of leave, may be one of the ward's `absence_codes`.
    """
    dates: defaultdict[tuple[str, str], set[dt.date]] = defaultdict(set)  # by staff id and field
    for remark in remarks:
        if (kind := classify_absence(expand_absence_codes(remark.text, absence_codes))) in ("leave", "unavailable"):
            dates[remark.worker, kind].add(remark.date)
    # A night shift on the last date can run into leave on the date after it.
    for record, days in context.read_dated_records("leave", _LEAVE_COLUMNS, extra_day_count=1):
        record.parse_required("from", str)
        if not record.get_text("to") and (record.parse_optional("day_count", parse_decimal) or 0) > 1:
            raise record.build_error("day_count", "a number of days is not read; give the last date in the column 'to'")
        field = _classify_leave(expand_absence_codes(record.get_text("type"), absence_codes))
        if field == "declines" and not context.task.repair:
            raise record.build_error("type", "`declines` requires a roster table")
        staff_ids = record.parse_required("staff", context.staff.parse_names)
        context.count_entries(record, len(context.list_dates(days)) * (len(staff_ids) - 1))
        for staff_id in staff_ids:
            dates[staff_id, field].update(context.list_dates(days))

    filters: defaultdict[str, list[ShiftFilter]] = defaultdict(list)
    for record, days in context.read_dated_records("unavailability", _UNAVAILABILITY_COLUMNS):
        if not any(record.get_text(key) for key in ("weekdays", "shifts", "from")):
            raise record.build_error("", "expected days, shifts or dates on which the person cannot work")
        shifts = record.parse_optional("shifts", context.shifts.parse_selection)
        for staff_id in record.parse_required("staff", context.staff.parse_names):
            if shifts is None and days.dates is not None:
                context.count_entries(record, len(days.dates))
                dates[staff_id, "unavailable"].update(days.dates)
                continue
            filters[staff_id].append(record.convert_fields(days.build_fields() | {"shifts": shifts}, ShiftFilter))
            if len(filters[staff_id]) > MAX_FILTERS:
                raise record.build_error("staff", f"more than the limit of {MAX_FILTERS} rows for one person")

    last_date = context.dates[-1]
    return tuple(
        replace(
            person,
            leave=tuple(sorted(dates[person.id, "leave"])),
            unavailable=tuple(sorted(date for date in dates[person.id, "unavailable"] if date <= last_date)),
            declines=tuple(sorted(date for date in dates[person.id, "declines"] if date <= last_date)),
            unavailable_shifts=tuple(filters[person.id]),
        )
        for person in context.task.staff
    )


def _classify_leave(text: str) -> str:
    if normalize_heading(text) in ("declines", "declined"):
        return "declines"
    return "unavailable" if classify_absence(text) in ("off", "unavailable") else "leave"


def read_wishes(context: Context) -> tuple[Wish, ...]:
    """Return a wish for each person, date and shift in the wishes table of `context`."""
    return context.tables.locate_entries("wishes", _generate_wishes(context))


def _generate_wishes(context: Context) -> Iterator[tuple[Record, Wish]]:
    type_ids = list(dict.fromkeys(shift.type_id for shift in context.task.shifts))
    for record, days in context.read_dated_records("wishes", _WISH_COLUMNS):
        if not record.get_text("weekdays"):
            record.parse_required("from", str)
        kind = record.parse_required("kind", _parse_wish_kind)
        shifts = record.parse_optional("shifts", context.shifts.parse_selection) or type_ids
        if kind == "for" and len(shifts) > 1:
            raise record.build_error("shifts", "a wish to work needs exactly one shift")
        if (weight := record.parse_optional("weight", parse_money)) is None:
            weight = _DEFAULT_WISH_WEIGHT
            context.tables.defaults.append(f"penalty {weight / 100:.2f} for a wish")
        staff_ids, dates = record.parse_required("staff", context.staff.parse_names), context.list_dates(days)
        context.count_entries(record, len(staff_ids) * len(dates) * len(shifts))
        for staff_id in staff_ids:
            yield from ((record, Wish(kind, staff_id, date, shift, weight)) for date in dates for shift in shifts)


def _parse_wish_kind(text: str) -> Literal["for", "against"]:
    if re.fullmatch(r"for|on|work|wants?|prefers?|yes", normalize_heading(text)):
        return "for"
    if re.fullmatch(r"against|(day)?off|avoid|not|no", normalize_heading(text)):
        return "against"
    raise InputError(f"{quote_value(text)} is neither `work` nor `off`")


def add_notes(context: Context, staff: tuple[Staff, ...], ward_note: str) -> tuple[tuple[Staff, ...], str]:
    """Return `staff` and `ward_note`, each extended by its rows in the notes table of `context`."""
    notes = {person.id: person.notes for person in staff} | {"": ward_note}
    for record in context.tables.read_records("notes", _NOTE_COLUMNS):
        text = record.parse_required("notes", str)
        for staff_id in record.parse_optional("staff", context.staff.parse_selection) or [""]:
            notes[staff_id] = record.convert_fields({"notes": f"{notes[staff_id]} {text}"}, _Notes).notes
    return tuple(replace(person, notes=notes[person.id]) for person in staff), notes[""]
