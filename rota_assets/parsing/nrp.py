"""Convert an instance of the Curtois and Qu shift scheduling benchmark to a task."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..core.errors import InputError, describe_unknown, quote_value
from ..core.limits import MAX_DAYS
from ..world.task import Task
from .conversion import convert_input
from .names import NameIndex

_START_DATE = dt.date(2024, 1, 1)  # the benchmark's day 0 is a Monday

_SECTION_HEADER = re.compile(r'^[ \t"]*SECTION_(\w+)', re.IGNORECASE | re.MULTILINE)
# The minimum and maximum number of values on a line of each section.
_COLUMN_COUNTS = {
    "HORIZON": (1, 1),
    "SHIFTS": (2, 3),
    "STAFF": (8, 8),
    "DAYS_OFF": (1, MAX_DAYS + 1),
    "SHIFT_ON_REQUESTS": (4, 4),
    "SHIFT_OFF_REQUESTS": (4, 4),
    "COVER": (5, 5),
}
# The rule kinds of the last six columns of SECTION_STAFF.
_STAFF_RULE_KINDS = (
    "max_total_minutes",
    "min_total_minutes",
    "max_consecutive_days",
    "min_consecutive_days",
    "min_consecutive_days_off",
    "max_weekends",
)


class _Record(NamedTuple):
    location: str
    cells: list[str]

    def parse_integer(self, text: str) -> int:
        if not re.fullmatch(r"-0|\d{1,10}", text):  # one published instance contains -0
            raise InputError(f"{self.location}: {quote_value(text)} is not a non-negative integer")
        return int(text)

    def parse_date(self, text: str, day_count: int) -> str:
        if (day := self.parse_integer(text)) >= min(day_count, MAX_DAYS):
            raise InputError(f"{self.location}: day {day} is outside the horizon, 0 to {day_count - 1}")
        return (_START_DATE + dt.timedelta(days=day)).isoformat()


def is_instance_text(text: str) -> bool:
    """Whether `text` is in the benchmark's format rather than JSON."""
    return not text.lstrip().startswith("{") and bool(_SECTION_HEADER.search(text))


def parse_instance(text: str, task_id: str) -> Task:
    """Convert the instance `text` to a task with the id `task_id`, which still needs `validate_task`."""
    sections = _split_sections(text)
    horizon = sections["HORIZON"][0]
    day_count = horizon.parse_integer(horizon.cells[0])
    shifts = NameIndex("shift", (record.cells[0] for record in sections["SHIFTS"]))
    staff = NameIndex("staff member", (record.cells[0] for record in sections["STAFF"]))
    if len(sections["COVER"]) < (slot_count := day_count * len(sections["SHIFTS"])):
        cause = f"has {len(sections['COVER'])} lines, but days × shifts is {slot_count}"
        raise InputError(f"SECTION_COVER {cause}; the file may be truncated")

    unavailable: dict[str, list[str]] = {}
    for record in sections["DAYS_OFF"]:
        dates = unavailable.setdefault(staff.require_name(record.cells[0], record.location), [])
        dates += [record.parse_date(cell, day_count) for cell in record.cells[1:]]
    fields = {
        "id": task_id,
        "start": _START_DATE.isoformat(),
        "days": day_count,
        "shifts": [
            {"id": record.cells[0], "minutes": record.parse_integer(record.cells[1])} for record in sections["SHIFTS"]
        ],
        "staff": [
            {"id": record.cells[0], "wage": 0, "unavailable": unavailable.get(record.cells[0], [])}
            for record in sections["STAFF"]
        ],
        "rules": [
            *_parse_successions(sections["SHIFTS"], shifts),
            *_parse_staff_rules(sections["STAFF"], shifts, day_count),
        ],
        "wishes": [
            {
                "kind": kind,
                "staff": staff.require_name(record.cells[0], record.location),
                "date": record.parse_date(record.cells[1], day_count),
                "shift": shifts.require_name(record.cells[2], record.location),
                "weight": record.parse_integer(record.cells[3]),
            }
            for kind, section in (("for", "SHIFT_ON_REQUESTS"), ("against", "SHIFT_OFF_REQUESTS"))
            for record in sections[section]
        ],
    }
    return convert_input(fields | _parse_cover(sections["COVER"], shifts, day_count), Task)


def _split_sections(text: str) -> dict[str, list[_Record]]:
    sections: dict[str, list[_Record]] = {name: [] for name in _COLUMN_COUNTS}
    section = None
    for line_number, line in enumerate(text.splitlines(), 1):
        cells = [cell.strip(' "') for cell in re.split(r"[,;\t]", line.partition("#")[0])]
        while cells and not cells[-1]:
            cells.pop()
        if header := _SECTION_HEADER.match(line):
            if (section := header[1].upper()) not in sections:
                raise InputError(f"line {line_number}: {describe_unknown('section', section, sections)}")
        elif cells and section:  # text before the first section is a title
            min_count, max_count = _COLUMN_COUNTS[section]
            if not min_count <= len(cells) <= max_count:
                raise InputError(
                    f"line {line_number}: SECTION_{section} has {min_count} values a line, not {len(cells)}"
                )
            sections[section].append(_Record(f"line {line_number}", cells))
    for name in ("HORIZON", "SHIFTS", "STAFF", "COVER"):
        if not sections[name]:
            raise InputError(f"SECTION_{name} is missing or empty")
    return sections


def _split_items(cell: str) -> list[str]:
    return [item.strip() for item in cell.split("|") if item.strip()]


def _parse_successions(records: list[_Record], shifts: NameIndex) -> list[dict[str, Any]]:
    return [
        {"kind": "forbidden_succession", "first": cells[0], "then": shifts.require_name(successor, location)}
        for location, cells in records
        for successor in _split_items("".join(cells[2:]))
    ]


def _parse_staff_rules(records: list[_Record], shifts: NameIndex, day_count: int) -> Iterator[dict[str, Any]]:
    """Yield one rule for each distinct limit, with the staff to whom it applies."""
    staff_by_rule: dict[tuple[str, str | None, int], list[str]] = {}
    for record in records:
        for item in _split_items(record.cells[1]):
            shift, _, limit_text = map(str.strip, item.partition("="))
            if (limit := record.parse_integer(limit_text)) < day_count:
                key = "max_shifts_of_type", shifts.require_name(shift, record.location), limit
                staff_by_rule.setdefault(key, []).append(record.cells[0])
        for kind, cell in zip(_STAFF_RULE_KINDS, record.cells[2:], strict=True):
            staff_by_rule.setdefault((kind, None, record.parse_integer(cell)), []).append(record.cells[0])
    for (kind, shift_id, limit), staff_ids in staff_by_rule.items():
        rule = {"kind": kind, "limit": limit, "staff": staff_ids if len(staff_ids) < len(records) else None}
        yield rule | ({"shift": shift_id} if shift_id else {})


def _parse_cover(records: list[_Record], shifts: NameIndex, day_count: int) -> dict[str, Any]:
    """The most common pair of weights becomes `cover_prices`. A row with another pair overrides it."""
    weights = [(record.parse_integer(record.cells[3]), record.parse_integer(record.cells[4])) for record in records]
    default = Counter(weights).most_common(1)[0][0]
    demand = [
        {
            "date": record.parse_date(record.cells[0], day_count),
            "shift": shifts.require_name(record.cells[1], record.location),
            "count": record.parse_integer(record.cells[2]),
        }
        | ({} if pair == default else {"under_price": pair[0], "over_price": pair[1]})
        for record, pair in zip(records, weights, strict=True)
    ]
    return {"demand": demand, "cover_prices": {"under": default[0], "over": default[1]}}
