"""Read the staff and agencies tables."""

import re
from collections.abc import Iterator
from decimal import Decimal

from ...core.errors import InputError, quote_value
from ...core.limits import MAX_AGENCIES, MAX_STAFF
from ...world.task import Agency, Staff
from ..names import normalize_case
from .context import COMMENT_COLUMN, Tables
from .records import Column, Record, normalize_heading
from .values import parse_boolean, parse_count, parse_duration, parse_money, parse_skills, round_half_up

_DEFAULT_WAGE = 2000
_DEFAULT_WEEK_MINUTES = 2250
_DEFAULT_OVERTIME_FACTOR = Decimal("1.5")
# Larger values are probably a salary, an amount in cents, or the hours of a month.
_MAX_WAGE, _MAX_WEEK_MINUTES = 100_000, 100 * 60

_SKILLS_COLUMN = Column(
    "skills",
    "skills",
    r"(skills?|qualifications?|competenc(y|ies|es?)|roles?|grade|band|job(title|role)?|position)\d*",
    is_repeatable=True,
)
_HOURLY = r"(hour(ly)?|hr|h)"
_STAFF_COLUMNS = (
    Column(
        "id", "name", r"(staff|staffmember|employee|worker|person|nurse|teammember|member)(name)?|(full)?names?|who"
    ),
    Column("first_name", "first name", r"forename|givenname"),
    Column("last_name", "last name", r"surname|familyname"),
    Column("number", "id", r"(staff|employee|payroll)(id|no|number)"),
    Column("wage", "hourly pay", rf"{_HOURLY}?(basic|base)?(pay|wage|rate|payrate|ratepay){_HOURLY}?"),
    Column("overtime_wage", "overtime pay", rf"{_HOURLY}?(overtime|ot){_HOURLY}?(pay|wage|rate)?{_HOURLY}?"),
    Column(
        "contract_minutes", "hours a week", r"(weekly)?(contract(ed)?)?(weekly)?(hours|hrs|h)(week|wk|pw)?|contract"
    ),
    _SKILLS_COLUMN,
    Column("supernumerary", "supernumerary", r"supernum"),
    Column("notes", "notes", COMMENT_COLUMN.synonyms, is_repeatable=True),
)
_AGENCY_COLUMNS = (
    Column("id", "agency", r"(agency)?name|agencies|supplier|id", is_required=True),
    Column("price", "price a shift", r"(shift)?(price|cost|fee)(shift|booking)?|rateshift|shiftrate", is_required=True),
    Column("per_day", "shifts a day", r"(max(imum)?)?(shifts|bookings|workers|people)?day|(daily)?(limit|max(imum)?)"),
    _SKILLS_COLUMN,
    COMMENT_COLUMN,
)


def read_staff(tables: Tables) -> tuple[Staff, ...]:
    """Return the staff in `tables`. `contract_minutes` is for one week, because the horizon is not yet known."""
    records = tables.read_records("staff", _STAFF_COLUMNS)
    filled_keys = {key for key in ("wage", "contract_minutes") if any(record.get_text(key) for record in records)}
    if "wage" not in filled_keys:
        tables.defaults.append(f"hourly pay {_DEFAULT_WAGE / 100:.2f}")
    if "contract_minutes" not in filled_keys:
        tables.defaults.append(f"{_DEFAULT_WEEK_MINUTES / 60} hours a week")
    if not all(record.get_text("overtime_wage") for record in records):
        tables.defaults.append(f"overtime pay {_DEFAULT_OVERTIME_FACTOR} × hourly pay")
    entries = [(record, _build_staff(record, filled_keys)) for record in _limit_records(records, MAX_STAFF, "staff")]
    _check_unique_names([(record, person.id) for record, person in entries], {})
    return tables.locate_entries("staff", entries)


def read_agencies(tables: Tables, staff: tuple[Staff, ...]) -> tuple[Agency, ...]:
    """Return the agencies in `tables`, whose names must differ from those of `staff`."""
    entries = []
    for record in _limit_records(tables.read_records("agencies", _AGENCY_COLUMNS), MAX_AGENCIES, "agencies"):
        per_day = record.parse_optional("per_day", parse_count)
        if per_day is None:
            tables.defaults.append("1 shift a day from an agency")
        fields = {
            "id": record.parse_required("id", str),
            "price": record.parse_required("price", parse_money),
            "per_day": 1 if per_day is None else per_day,
            "skills": list(_list_skills(record)),
        }
        entries.append((record, record.convert_fields(fields, Agency)))
    staff_locations = {normalize_case(person.id): tables.locations[f"staff[{i}]"] for i, person in enumerate(staff)}
    _check_unique_names([(record, agency.id) for record, agency in entries], staff_locations)
    return tables.locate_entries("repair.agency", entries)


def _limit_records(records: list[Record], max_count: int, noun: str) -> list[Record]:
    if len(records) > max_count:
        raise records[max_count].build_error("", f"more than the limit of {max_count:,} {noun}")
    return records


def _check_unique_names(entries: list[tuple[Record, str]], locations: dict[str, str]) -> None:
    for record, name in entries:
        if earlier := locations.get(normalize_case(name)):
            raise record.build_error("id", f"{quote_value(name)} is already in {earlier}")
        locations[normalize_case(name)] = record.locate_cell()


def _build_staff(record: Record, filled_keys: set[str]) -> Staff:
    """A column that has any value needs one in every row, so that a subheading is not read as a person."""
    name_parts = [record.get_text("id") or record.get_text("first_name"), record.get_text("last_name")]
    has_name_column = not record.layout.indexes.keys().isdisjoint(("id", "first_name", "last_name"))
    name = " ".join(" ".join(name_parts).split()) if has_name_column else record.get_text("number")
    wage = record.parse_required("wage", _parse_wage) if "wage" in filled_keys else _DEFAULT_WAGE
    overtime_wage = record.parse_optional("overtime_wage", _parse_wage)
    if overtime_wage is None:
        overtime_wage = round_half_up(wage * _DEFAULT_OVERTIME_FACTOR)
    elif 0 < 2 * overtime_wage < wage:
        raise record.build_error("overtime_wage", "expected the pay for an hour of overtime, not a multiplier")
    has_contract = "contract_minutes" in filled_keys
    fields = {
        "id": name or record.parse_required("id", str),
        "wage": wage,
        "overtime_wage": overtime_wage,
        "contract_minutes": (
            record.parse_required("contract_minutes", _parse_week_minutes) if has_contract else _DEFAULT_WEEK_MINUTES
        ),
        "skills": list(_list_skills(record)),
        "supernumerary": record.parse_optional("supernumerary", parse_boolean),
        "notes": " ".join(text for _, text in record.list_cells("notes")),
    }
    return record.convert_fields(fields, Staff)


def _list_skills(record: Record) -> Iterator[str]:
    """The cells are sorted by heading, so that the order of the columns does not change the task."""
    cells = [(normalize_heading(heading), text) for heading, text in record.list_cells("skills")]
    for heading, text in sorted(cells, key=lambda cell: cell[0]):
        level = re.fullmatch(rf"(?:{heading} ?)?(\d+[a-d]?)(?:[.,]0+)?", normalize_case(text))
        yield from [f"{heading} {level[1]}"] if level and heading in ("band", "grade") else parse_skills(text)


def _parse_wage(text: str) -> int:
    if (wage := parse_money(re.sub(r"(?i)\s*(/|per |an )(h|hr|hour)$", "", text))) > _MAX_WAGE:
        raise InputError(
            f"{quote_value(text)} is above {_MAX_WAGE // 100:,}; expected the pay for an hour, as in 18.50"
        )
    return wage


def _parse_week_minutes(text: str) -> int:
    minutes = parse_duration(text)
    if minutes > _MAX_WEEK_MINUTES or 0 < minutes <= 60:  # 1 or less is probably a full-time equivalent
        raise InputError(f"{quote_value(text)} is not the hours of one week: expected 0, or above 1 and at most 100")
    return minutes
