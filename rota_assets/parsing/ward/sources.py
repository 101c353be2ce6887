"""Load the files of a ward, and determine from each file's or sheet's name which table it holds."""

import calendar
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...core.errors import InputError
from ..files import ZIP_SIGNATURE, decode_text, prefix_errors, read_bytes
from ..names import normalize_case
from ..tables.cells import Table, check_cell_count, parse_csv

# The words that name each kind of table.
_KIND_PATTERNS = {
    "settings": r"settings?|setup|options|config(uration)?|parameters",
    "staff": r"staff|people|employees?|nurses|team|personnel|workers",
    "shifts": r"shifts?|duties",
    "demand": r"demand|cover(age)?|requirements?|staffing|needs",
    "roster": r"rosters?|rotas?|schedules?|published",
    "history": r"history|previous|past|last",
    "leave": r"leave|absences?|holidays?|vacations?|sickness",
    "unavailability": r"unavailability|unavailable|restrictions",
    "rules": r"rules?|constraints",
    "premiums": r"premiums?|enhancements?|differentials?",
    "periods": r"periods?",
    "agencies": r"agency|agencies",
    "wishes": r"wish(es)?|requests?|preferences?",
    "notes": r"notes?",
    "help": r"help|instructions|readme|guide|about|legend|key",
}
# These determine the kind wherever they occur, as in `Previous roster`. Otherwise the last word does: `Staff rota`.
_DOMINANT_KINDS = ("history", "leave", "agencies")
_CALENDAR_WORDS = {"week", "wk", *(name.lower() for name in (*calendar.month_name, *calendar.month_abbr) if name)}
_SUFFIXES = (".csv", ".tsv", ".xlsx")


class Source(NamedTuple):
    """One worksheet, or one CSV file with a table for each delimiter that it may have."""

    kind: str
    tables: list[Table]

    @property
    def location(self) -> str:
        """The file and the sheet, for a message."""
        return self.tables[0].add_sheet_name("")


def list_input_files(paths: Sequence[Path], warnings: list[str]) -> list[Path]:
    """Return `paths`, with each directory replaced by its tables. Its other files are added to `warnings`."""
    files: list[Path] = []
    for path in paths:
        with prefix_errors(path):
            if not path.is_dir():
                files.append(path)
                continue
            entries = [entry for entry in sorted(path.iterdir()) if entry.is_file() and entry.name[0] not in ".~"]
            if not (tables := [entry for entry in entries if entry.suffix.lower() in _SUFFIXES]):
                raise InputError(f"the directory has no {', '.join(_SUFFIXES)} file")
        files += tables
        skipped = [entry for entry in entries if entry.suffix.lower() not in (*_SUFFIXES, ".json")]
        warnings += [f"{entry}: skipped, because it is not a {', '.join(_SUFFIXES)} file" for entry in skipped]
    return list({file.resolve(): file for file in files}.values())


def load_sources(files: Sequence[Path], warnings: list[str]) -> list[Source]:
    """Return the tables in `files`, without help sheets. Empty files and sheets of prose are added to `warnings`."""
    sources, cell_count = [], 0
    for path in files:
        if not (named_tables := list(_load_tables(path))):
            warnings.append(f"{path}: skipped, because it is empty")
        for name, tables in named_tables:
            tables = [replace(table, file_name=str(path)) for table in tables]
            if not (kind := _classify_name(name)):
                if tables[0].sheet_name and all(len(set(row) - {""}) < 2 for row in tables[0].rows):
                    warnings.append(f"{tables[0].add_sheet_name('')}: skipped, because no table has this name")
                    continue
                cause = f"the name must say which table this is: {', '.join(list(_KIND_PATTERNS)[:-1])}"
                remedy = "hide the sheet" if tables[0].sheet_name else "leave the file out"
                raise InputError(f"{tables[0].add_sheet_name('')}: {cause}; rename it, or {remedy}")
            cell_count += max(len(table.rows) * len(table.rows[0]) for table in tables)
            with prefix_errors(path):
                check_cell_count(cell_count)
            sources.append(Source(kind, tables))
    return [source for source in sources if source.kind != "help"]


def _load_tables(path: Path) -> Iterator[tuple[str, list[Table]]]:
    with prefix_errors(path):
        data = read_bytes(path)
        if not data.startswith(ZIP_SIGNATURE):
            if tables := [table for table in parse_csv(decode_text(data)) if table.rows]:
                yield path.stem, tables
            return
        from ..tables.workbook import parse_workbook  # only workbooks need calamine

        sheets = [sheet for sheet in parse_workbook(data) if any(map(any, sheet.rows))]
    for sheet in sheets:
        is_named_by_file = len(sheets) == 1 and not _classify_name(sheet.sheet_name)
        yield path.stem if is_named_by_file else sheet.sheet_name, [sheet]


def _classify_name(name: str) -> str | None:
    name = re.sub(r"(?i)read[ _-]?me", "readme", name)
    words = re.findall(r"[^\W\d_]+", normalize_case(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    kinds = [kind for word in words for kind, pattern in _KIND_PATTERNS.items() if re.fullmatch(pattern, word)]
    if not kinds:
        return "roster" if _CALENDAR_WORDS.intersection(words) else None
    return next((kind for kind in _DOMINANT_KINDS if kind in kinds), kinds[-1])
