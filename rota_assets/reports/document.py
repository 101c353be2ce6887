"""The structure of a report, independent of its output format. Every string in it is plain text, never markup."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

type Mark = Literal["unavailable", "leave", "restricted", "declines", "changed", "started", "open"]

# The marks that are shown as a character, in order.
MARK_SYMBOLS: dict[str, str] = {"unavailable": "×", "leave": "#", "restricted": "~", "declines": "^", "changed": "*"}


class Table(NamedTuple):
    """Rows of text. If `header` is empty, each row is a name and a value."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    is_finding_list: bool = False  # in HTML, each row is the link target of its finding number


class Plot(NamedTuple):
    """A bar chart with one bar for each label in `counts`."""

    title: str
    counts: dict[str, int]


class Cell(NamedTuple):
    """One worker's assignments on one date of a `Grid`."""

    text: str
    shift_index: int | None  # into the task's shifts; it selects the colour
    marks: frozenset[Mark]
    finding_numbers: Sequence[int]  # starting at 1
    tooltip: str

    @property
    def symbols(self) -> str:
        """The characters of the cell's marks."""
        return "".join(symbol for mark, symbol in MARK_SYMBOLS.items() if mark in self.marks)


class Grid(NamedTuple):
    """A roster with one row for each worker and one column for each date."""

    title: str
    days: list[tuple[str, str, bool]]  # the weekday, the month and day, and whether the date is on a weekend
    rows: list[
        tuple[str, str, list[Cell]]
    ]  # the label, the kind (staff, agency, period or open), and a cell for each date
    history: Grid | None = None  # the last dates before `days`, with the same rows


type Block = str | Table | list[Plot] | list[Grid]


class Section(NamedTuple):
    """A heading and its content. Terminal output omits the section unless `in_terminal` is true."""

    title: str
    blocks: Sequence[Block]
    in_terminal: bool = True


class Document(NamedTuple):
    """A complete report."""

    title: str
    subtitle: str
    sections: list[Section]


def format_number(value: float | None, decimal_places: int = 3) -> str:
    """Format `value` with thousands separators and `decimal_places` decimals, or as a dash if it is None."""
    return "–" if value is None else f"{value:,.{decimal_places}f}"
