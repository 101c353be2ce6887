"""The example ward that `rota init --ward` writes, and the spec that uses it."""

import csv
import datetime as dt
import re
from importlib.resources import files
from pathlib import Path

from ..core.errors import InputError, quote_value
from ..parsing.files import prefix_errors
from ..pipeline.spec import generate_salt_line
from ..store.local_storage import LocalStorage
from ..store.pins import NAME_PATTERN
from .spreadsheets import Cell, encode_workbook

# In sheet order. Each is a CSV file in `example_ward`.
_TABLE_NAMES = (
    "help", "settings", "staff", "shifts", "demand", "roster", "leave", "history",
    "unavailability", "rules", "premiums", "periods", "agencies", "wishes", "notes",
)  # fmt: skip
_SPEC = """\
# Disruptions drawn on your own ward. After each edit of the ward, run:
#   rota import {tables_path} --out wards/{name}.json
family = "roster-repair"
{salt_line}  # whoever has this can regenerate the test split

[splits]
train = 160
test = 40

[generator]
base = "wards/{name}.json"
"""


def get_tables_path(name: str, *, as_csv: bool) -> str:
    """Return the path of the ward `name` within a project: a workbook or, if `as_csv`, a directory."""
    return f"wards/{name}" if as_csv else f"wards/{name}.xlsx"


def add_ward_template(directory: Path, name: str, *, as_csv: bool) -> list[str]:
    """Write the example as the ward `name`, and its spec, unless they exist in `directory`. Return the new paths."""
    if not NAME_PATTERN.fullmatch(name):
        raise InputError(f"--ward: {quote_value(name)} is not made of letters, digits, and - _ or . inside")
    shipped_spec = files("rota_assets_template") / "environments" / f"{name}.toml"
    if shipped_spec.is_file():
        raise InputError(f"--ward: {name!r} is the name of a shipped spec; choose another")
    tables = {table: (files(__package__) / "example_ward" / f"{table}.csv").read_bytes() for table in _TABLE_NAMES}
    tables_path = get_tables_path(name, as_csv=as_csv)
    spec = _SPEC.format(name=name, tables_path=tables_path, salt_line=generate_salt_line())
    contents = {f"environments/{name}.toml": spec.encode()}
    with prefix_errors(directory):
        # An existing directory of tables is left whole, so that a table that was deleted does not return.
        if as_csv and not (directory / tables_path).exists():
            contents |= {f"{tables_path}/{table}.csv": data for table, data in tables.items()}
        elif not as_csv:
            contents[tables_path] = encode_workbook(
                {table.title(): _parse_rows(data) for table, data in tables.items()}
            )
        storage = LocalStorage(directory.absolute())
        return [
            path
            for path, data in contents.items()
            if not (directory / path).exists() and storage.create_file(path, data)
        ]


def _parse_rows(data: bytes) -> list[list[Cell]]:
    return [list(map(_parse_cell, row)) for row in csv.reader(data.decode().splitlines())]


def _parse_cell(text: str) -> Cell:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return dt.date.fromisoformat(text)
    return float(text) if re.fullmatch(r"[\d.]+", text) else text or None
