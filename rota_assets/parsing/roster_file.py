"""Read a roster file: JSON, a CSV table or an `.xlsx` workbook."""

from pathlib import Path

from ..world.task import Task
from .files import ZIP_SIGNATURE, decode_text, parse_json, prefix_errors, read_bytes
from .tables.roster_table import Diagnostics, parse_csv_roster, parse_sheet_roster


def read_roster(path: Path, task: Task, diagnostics: Diagnostics) -> object:
    """Read the roster for `task` in the file `path`, and add a table's findings and warnings to `diagnostics`.

    The result is not validated: unknown ids remain in it, so that the verifier reports them.
    """
    with prefix_errors(path):
        return parse_roster(read_bytes(path), task, diagnostics, is_json=path.suffix.lower() == ".json")


def parse_roster(data: bytes, task: Task, diagnostics: Diagnostics, *, is_json: bool = False) -> object:
    """Like `read_roster`, for the file content `data`. If `is_json`, text is never read as CSV."""
    if data.startswith(ZIP_SIGNATURE):
        from .tables.workbook import parse_workbook  # only workbooks need calamine

        return parse_sheet_roster(parse_workbook(data), task, diagnostics)
    text = decode_text(data)
    if not is_json and not text.lstrip().startswith("{"):
        return parse_csv_roster(text, task, diagnostics)
    raw = parse_json(text, parse_int=str)  # an id may be written as a number, as in a task file
    # An episode and the output of `rota solve --json` both have the key `roster`.
    return raw["roster"] if isinstance(raw, dict) and "roster" in raw else raw
