"""Render a report as plain text for a terminal.

Tables are aligned here and not by rich, which fits a table to the terminal by truncating or splitting ids and pins.
"""

import math
import shutil
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from .document import Block, Cell, Document, Grid, Plot, Table

_MAX_LINE_WIDTH = 120
_MAX_BAR_WIDTH = 30
_MIN_WRAP_WIDTH = 40


def render_lines(document: Document) -> Iterator[str]:
    """Yield the lines of the sections of `document` that have `in_terminal` set. Headings are not yet escaped."""
    yield from (document.title, document.subtitle)
    for section in document.sections:
        if section.in_terminal:
            yield from ("", section.title, "-" * len(section.title))
            yield from _join_paragraphs(map(render_block, section.blocks))


def render_block(block: Block) -> list[str]:
    """Return the lines of `block`, wrapped to the terminal width and with control characters escaped."""
    width = min(_MAX_LINE_WIDTH, shutil.get_terminal_size((_MAX_LINE_WIDTH, 0)).columns)
    if isinstance(block, str):
        lines = _wrap_text(block, width)
    elif isinstance(block, Table):
        lines = list(_align_columns([block.header, *block.rows] if block.header else block.rows, width))
    else:
        lines = _join_paragraphs(_render_figure(figure, width) for figure in block)
    return list(map(escape_controls, lines))


def escape_controls(line: str) -> str:
    """Replace with `?` each character of `line` that could control a terminal, reorder the line or break it.

    Spaces and the joiners U+200C and U+200D are kept, because names need them. The length does not change, so columns
    stay aligned.
    """
    if line.isprintable():
        return line
    return "".join(
        char if char.isprintable() or char in "\u200c\u200d" or unicodedata.category(char) == "Zs" else "?"
        for char in line
    )


def format_cell(cell: Cell) -> str:
    """Return the shifts and marks of `cell`, or a dot if it has none, followed by the number of its first finding."""
    text = cell.text + cell.symbols
    return (text or ".") + (f"!{cell.finding_numbers[0]}" if cell.finding_numbers else "")


def _render_figure(figure: Plot | Grid, width: int) -> Iterator[str]:
    if figure.title:
        yield figure.title
    yield from _render_grid(figure, width) if isinstance(figure, Grid) else _render_plot(figure, width)


def _render_plot(plot: Plot, width: int) -> Iterator[str]:
    max_count = max(plot.counts.values(), default=0) or 1
    rows = [
        (f"  {label}", f"{count:,}", "#" * math.ceil(_MAX_BAR_WIDTH * count / max_count))
        for label, count in plot.counts.items()
    ]
    return _align_columns(rows, width)


def _render_grid(grid: Grid, width: int) -> Iterator[str]:
    """Put as many whole weeks on a line as fit in `width`, and continue below with the remaining ones."""
    rows = _list_grid_rows(grid)
    if grid.history:
        # The history is padded to a whole week, so that each line still has whole weeks of the horizon.
        padding = [""] * (-len(grid.history.days) % 7)
        rows = [
            (label, [*padding, *past, f"|{cells[0]}", *cells[1:]])
            for (_, past), (label, cells) in zip(_list_grid_rows(grid.history), rows, strict=True)
        ]
        yield "The history is left of |."
    label_width = max(len(label) for label, _ in rows)
    cell_width = max(len(cell) for _, cells in rows for cell in cells) + 1
    days_per_line = 7 * max(1, (width - label_width) // (7 * cell_width))
    for start in range(0, len(rows[0][1]), days_per_line):
        if start:
            yield ""
        for label, cells in rows:
            padded_cells = (cell.ljust(cell_width) for cell in cells[start : start + days_per_line])
            yield (label.ljust(label_width + 2) + "".join(padded_cells)).rstrip()


def _list_grid_rows(grid: Grid) -> list[tuple[str, list[str]]]:
    header = [("", [weekday for weekday, _, _ in grid.days]), ("", [date for _, date, _ in grid.days])]
    return header + [(label, list(map(format_cell, cells))) for label, _, cells in grid.rows]


def _align_columns(rows: Sequence[Sequence[str]], width: int) -> Iterator[str]:
    """Pad each column but the last, which is wrapped to `width`."""
    column_widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)][:-1]
    for *cells, last_cell in rows:
        prefix = "".join(map(str.ljust, cells, column_widths, strict=True))
        for index, part in enumerate(_wrap_text(last_cell, max(_MIN_WRAP_WIDTH, width - len(prefix))) or [""]):
            yield ((" " * len(prefix) if index else prefix) + part).rstrip()


def _join_paragraphs(paragraphs: Iterable[Iterable[str]]) -> list[str]:
    """Concatenate the lines of `paragraphs`, with an empty line between each two."""
    return [line for lines in paragraphs for line in ("", *lines)][1:]


def _wrap_text(text: str, width: int) -> list[str]:
    """Break lines only at whitespace, so that ids and pins can be copied and searched for."""
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
