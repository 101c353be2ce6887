"""Parse the scenario, history, week and solution files of an INRC-II instance."""

from collections.abc import Container
from typing import NamedTuple

from ...core.errors import quote_value
from ...core.limits import MAX_DAYS, MAX_HISTORY_DAYS, MAX_ROSTER_ENTRIES, MAX_SHIFTS, MAX_STAFF
from ...world.units import WEEKDAYS
from ..names import NameIndex
from ..tables.dates import parse_weekday
from .records import Record, RecordReader

_MAX_WEEKS = MAX_DAYS // 7
_MAX_COUNT = 1000  # of a rule's `limit` and a demand's `count`


class Bounds(NamedTuple):
    """An inclusive range."""

    minimum: int
    maximum: int


class Contract(NamedTuple):
    """The soft limits of the nurses who have one contract."""

    total_shifts: Bounds
    consecutive_days: Bounds
    consecutive_days_off: Bounds
    max_weekends: int
    complete_weekends: bool


class Nurse(NamedTuple):
    """A nurse's contract and skills."""

    contract: Contract
    skills: tuple[str, ...]


class Scenario(NamedTuple):
    """The data that all weeks share. `shift_types` has the bounds on each type's run length."""

    name: str
    week_count: int
    skills: list[str]
    shift_types: dict[str, Bounds]
    forbidden_successions: list[tuple[str, str]]
    nurses: dict[str, Nurse]


class NurseHistory(NamedTuple):
    """A nurse's counters, and the lengths of the runs that end on the day before the first week."""

    shift_count: int
    weekend_count: int
    last_shift_type: str | None
    same_shift_days: int
    working_days: int
    days_off: int


class History(NamedTuple):
    """The state of each nurse before the week with the index `week_index`."""

    week_index: int
    nurses: dict[str, NurseHistory]


class Week(NamedTuple):
    """One week's cover by shift type and skill, as (minimum, optimal) from Monday, and its requests to be off."""

    cover: dict[tuple[str, str], list[tuple[int, int]]]
    requests: list[tuple[str, int, str]]  # nurse, weekday, shift type


class Assignment(NamedTuple):
    """One line of a solution."""

    nurse: str
    weekday: int
    shift_type: str
    skill: str


def parse_scenario(text: str) -> Scenario:
    """Parse the scenario file `text`."""
    reader = RecordReader(text)
    header = reader.read_header("SCENARIO")
    header.require_length(2, "SCENARIO and its name")
    week_count = reader.read_header("WEEKS").parse_integer(1, _MAX_WEEKS)
    skills = list(_index_records(reader.read_section("SKILLS", MAX_SHIFTS), 1, "a skill"))
    shift_records = _index_records(reader.read_section("SHIFT_TYPES", MAX_SHIFTS), 3, "a shift type and its bounds")
    shift_types = {name: _parse_bounds(record, 1) for name, record in shift_records.items()}

    reader.read_header("FORBIDDEN_SHIFT_TYPES_SUCCESSIONS")
    type_names = NameIndex("shift type", shift_types)
    successions = [
        (record.resolve_name(0, type_names), successor)
        for record in reader.read_until("CONTRACTS")
        for successor in record.resolve_list(1, type_names)
    ]
    description = "a contract, three pairs of bounds, the most weekends, and 1 for complete weekends"
    contracts = {
        name: Contract(
            _parse_bounds(record, 1),
            _parse_bounds(record, 3),
            _parse_bounds(record, 5),
            record.parse_integer(7, _MAX_COUNT),
            bool(record.parse_integer(8, 1)),
        )
        for name, record in _index_records(reader.read_section("CONTRACTS", MAX_STAFF), 9, description).items()
    }
    contract_names, skill_names = NameIndex("contract", contracts), NameIndex("skill", skills)
    nurses: dict[str, Nurse] = {}
    for record in reader.read_section("NURSES", MAX_STAFF):
        nurse_skills = record.resolve_list(2, skill_names)
        _require_new(record.values[0], nurses, record)
        nurses[record.values[0]] = Nurse(contracts[record.resolve_name(1, contract_names)], nurse_skills)
    reader.require_end("NURSES")
    if not (week_count and skills and shift_types and nurses):
        raise header.build_error("the counts of WEEKS, SKILLS, SHIFT_TYPES and NURSES must be at least 1")
    return Scenario(header.values[1], week_count, skills, shift_types, list(dict.fromkeys(successions)), nurses)


def parse_history(text: str, scenario: Scenario) -> History:
    """Parse the history file `text`, which must belong to `scenario`."""
    reader = RecordReader(text)
    reader.read_header("HISTORY")
    week_index = _read_week_line(reader, scenario).parse_integer(0, scenario.week_count - 1)
    header = reader.read_header("NURSE_HISTORY")
    nurse_names, type_names = NameIndex("nurse", scenario.nurses), NameIndex("shift type", scenario.shift_types)
    nurses: dict[str, NurseHistory] = {}
    for record in reader.read_until():
        record.require_length(7, "a nurse, two counters, the last shift type and three run lengths")
        _require_new(name := record.resolve_name(0, nurse_names), nurses, record)
        state = nurses[name] = NurseHistory(
            record.parse_integer(1, _MAX_COUNT),
            record.parse_integer(2, _MAX_COUNT),
            None if record.values[3].lower() == "none" else record.resolve_name(3, type_names),
            *(record.parse_integer(index, MAX_HISTORY_DAYS - 1) for index in (4, 5, 6)),
        )
        if cause := _find_contradiction(state, len(scenario.shift_types)):
            raise record.build_error(f"the run lengths of {quote_value(name)} are inconsistent: {cause}")
    if missing := [name for name in scenario.nurses if name not in nurses]:
        raise header.build_error(f"NURSE_HISTORY has no entry for {quote_value(missing[0])}")
    return History(week_index, nurses)


def parse_week(text: str, scenario: Scenario) -> Week:
    """Parse the week file `text`, which must belong to `scenario`."""
    reader = RecordReader(text)
    reader.read_header("WEEK_DATA")
    _check_scenario_name(reader.read_record("the scenario's name"), scenario)
    reader.read_header("REQUIREMENTS")
    type_names, skill_names = NameIndex("shift type", scenario.shift_types), NameIndex("skill", scenario.skills)
    week, nurse_names = Week({}, []), NameIndex("nurse", scenario.nurses)
    for record in reader.read_until("SHIFT_OFF_REQUESTS"):
        record.require_length(16, "a shift type, a skill, and the minimum and optimal cover of 7 days")
        if (key := (record.resolve_name(0, type_names), record.resolve_name(1, skill_names))) in week.cover:
            raise record.build_error(f"duplicate entry {quote_value(' '.join(key))}")
        counts = [record.parse_integer(index, _MAX_COUNT) for index in range(2, 16)]
        week.cover[key] = list(zip(counts[::2], counts[1::2], strict=True))
    for record in reader.read_section("SHIFT_OFF_REQUESTS", MAX_ROSTER_ENTRIES):
        record.require_length(3, "a nurse, a shift type or Any, and a weekday")
        nurse, weekday = record.resolve_name(0, nurse_names), _parse_weekday(record, 2)
        is_whole_day = record.values[1].lower() == "any"
        shift_types = scenario.shift_types if is_whole_day else [record.resolve_name(1, type_names)]
        week.requests.extend((nurse, weekday, shift_type) for shift_type in shift_types)
    reader.require_end("SHIFT_OFF_REQUESTS")
    return week


def parse_solution(text: str, scenario: Scenario, week_index: int) -> list[Assignment]:
    """Parse the solution file `text` for the week `week_index` of `scenario`. No hard constraint is checked."""
    reader = RecordReader(text)
    reader.read_header("SOLUTION")
    week_line = _read_week_line(reader, scenario)
    if (actual_index := week_line.parse_integer(0, _MAX_WEEKS)) != week_index:
        raise week_line.build_error(f"this solves week {actual_index}, but is given for week {week_index}")
    nurse_names, skill_names = NameIndex("nurse", scenario.nurses), NameIndex("skill", scenario.skills)
    type_names = NameIndex("shift type", scenario.shift_types)
    assignments = []
    for record in reader.read_section("ASSIGNMENTS", MAX_ROSTER_ENTRIES):
        record.require_length(4, "a nurse, a weekday, a shift type and a skill")
        nurse, weekday = record.resolve_name(0, nurse_names), _parse_weekday(record, 1)
        shift_type, skill = record.resolve_name(2, type_names), record.resolve_name(3, skill_names)
        assignments.append(Assignment(nurse, weekday, shift_type, skill))
    for record in reader.read_until():  # solvers append notes, such as "Cost: 575"
        if nurse_names.find_name(record.values[0]):
            raise record.build_error("more entries than the count of ASSIGNMENTS")
    return assignments


def _index_records(records: list[Record], value_count: int, description: str) -> dict[str, Record]:
    records_by_name: dict[str, Record] = {}
    for record in records:
        record.require_length(value_count, description)
        _require_new(record.values[0], records_by_name, record)
        records_by_name[record.values[0]] = record
    return records_by_name


def _require_new(name: str, known_names: Container[str], record: Record) -> None:
    if name in known_names:
        raise record.build_error(f"duplicate entry {quote_value(name)}")


def _parse_bounds(record: Record, index: int) -> Bounds:
    return Bounds(record.parse_integer(index, _MAX_COUNT), record.parse_integer(index + 1, _MAX_COUNT))


def _parse_weekday(record: Record, index: int) -> int:
    if (weekday := parse_weekday(record.values[index])) is None:
        cause = f"expected one of {', '.join(WEEKDAYS)}, but found {quote_value(record.values[index])}"
        raise record.build_error(cause)
    return weekday


def _read_week_line(reader: RecordReader, scenario: Scenario) -> Record:
    record = reader.read_record("the week index")
    record.require_length(2, "the week index and the scenario's name")
    _check_scenario_name(record, scenario)
    return record


def _check_scenario_name(record: Record, scenario: Scenario) -> None:
    if (name := record.values[-1]).lower() != scenario.name.lower():
        raise record.build_error(f"this belongs to the scenario {quote_value(name)}, not {quote_value(scenario.name)}")


def _find_contradiction(state: NurseHistory, shift_type_count: int) -> str | None:
    if state.last_shift_type is None:
        return "the last shift type None requires 0 working days" if state.working_days else None
    if state.days_off:
        return "a last shift type other than None requires 0 days off"
    if not 1 <= state.same_shift_days <= state.working_days:
        return "the days on the last shift type must be from 1 to the number of working days"
    if state.same_shift_days < state.working_days and shift_type_count == 1:
        return "with one shift type, the days on it must equal the number of working days"
    return None
