"""Write a roster as a file that `rota check` reads back."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..core.errors import InputError, RotaError
from ..parsing.files import prefix_errors, read_bytes
from ..parsing.roster_file import parse_roster
from ..parsing.tables.roster_table import Diagnostics
from ..parsing.tables.vocabulary import Vocabulary
from ..world.roster import Roster, hash_roster
from ..world.task import Task
from .output import open_output_file, write_json_file
from .spreadsheets import Cell, Rows, encode_csv, encode_workbook

_SHEET_NAME = "Roster"
_DAY_OFF_TEXTS = ("off", "day off", "rest", "free", "none")


def check_roster_path(path: Path) -> None:
    """Raise an InputError if `path` has an unknown suffix, or is a workbook with other sheets than a roster."""
    if path.suffix.lower() not in (".csv", ".xlsx", ".json"):
        raise InputError(f"{path}: --out must end in .csv, .xlsx or .json")
    if path.suffix.lower() == ".xlsx" and path.is_file() and path.stat().st_size:
        from ..parsing.tables.workbook import parse_workbook

        with prefix_errors(path):
            if [sheet.sheet_name for sheet in parse_workbook(read_bytes(path))] != [_SHEET_NAME]:
                raise InputError(f"it has other sheets than {_SHEET_NAME!r}; choose another path, or delete it first")


def write_roster(path: Path, task: Task, roster: Roster) -> None:
    """Write `roster`, which is for `task`, in the format that the suffix of `path` selects.

    A table has people by days. The reader recognizes a layout by its content, so ids that resemble dates or each
    other can defeat it. Each layout is therefore read back, and a list is written if people by days is misread.
    """
    if path.suffix.lower() == ".json":
        write_json_file(path, roster)
        return
    vocabulary = Vocabulary(task)
    ids = {*vocabulary.ids["worker"], *vocabulary.ids["shift"]}
    for rows in _generate_layouts(task, roster, vocabulary):
        data = encode_csv(rows, ids) if path.suffix.lower() == ".csv" else encode_workbook({_SHEET_NAME: rows}, ids)
        if _is_read_back(data, task, roster):
            with open_output_file(path) as file:
                file.write(data)
            return
    raise RotaError(f"{path}: not written, because a table with these ids or of this size is unreadable; use .json")


def _is_read_back(data: bytes, task: Task, roster: Roster) -> bool:
    diagnostics = Diagnostics()
    with suppress(InputError):
        actual = parse_roster(data, task, diagnostics)
        return isinstance(actual, dict) and not diagnostics.findings and hash_roster(actual) == hash_roster(roster)
    return False


def _generate_layouts(task: Task, roster: Roster, vocabulary: Vocabulary) -> Iterator[Rows]:
    dates, worker_ids = task.dates, vocabulary.ids["worker"]
    shifts_by_worker: dict[str, list[list[str]]] = {worker_id: [[] for _ in dates] for worker_id in worker_ids}
    assignments: list[list[Cell]] = []
    for day, date in enumerate(dates):
        for shift_id, ids in roster[date.isoformat()].items():
            for worker_id in ids:
                shifts_by_worker[worker_id][day].append(shift_id)
                assignments.append([date, worker_id, shift_id])
    day_off = None
    if not assignments:  # a table without assignments needs an explicit day off on every date
        day_off = next((text for text in _DAY_OFF_TEXTS if not vocabulary.parse_cell("shift", text)), None)
        assignments = [[date, worker_ids[0], day_off] for date in dates]

    # An agency has as many rows as it has bookings on its busiest date.
    rows: list[list[Cell]] = [
        [worker_id, *(shift_ids[index] if index < len(shift_ids) else day_off for shift_ids in days)]
        for worker_id, days in shifts_by_worker.items()
        for index in range(max(1, *map(len, days)))
    ]
    yield [[None if vocabulary.find_id("worker", "name") else "name", *dates], *rows]
    yield [["date", "staff", "shift"], *assignments]
