"""The example ward gives the same task however its tables are saved."""

import csv
import datetime as dt
import io
import json
import random
import re
from importlib.resources import files

import pytest

from rota_assets.parsing.ward.assembly import NamedRules, read_ward

EXAMPLE = files("rota_assets.cli") / "example_ward"
PACKS = {"uk": NamedRules((), ())}
DATE_FORMATS = ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%a %d %b %Y", "%B %d, %Y", "%Y/%m/%d 00:00:00")
TIME_FORMATS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%H%M")


def read_fields(directory):
    """Return the task's JSON in lower case, because ids keep the case of the table that declares them."""
    task = read_ward(sorted(directory.glob("*.csv")), "ward", PACKS, lambda task: None).task
    return json.loads(json.dumps(task.to_file_fields()).lower())


def save_table(rows, rng, date_format):
    time_format, decimal_separator = rng.choice(TIME_FORMATS), rng.choice(".,")
    convert_case, padding = rng.choice([str, str.upper, str.lower, str.title]), rng.choice(["", " "])

    def format_cell(text):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            text = dt.date.fromisoformat(text).strftime(date_format)
        elif re.fullmatch(r"\d\d:\d\d", text):
            text = dt.time.fromisoformat(text).strftime(time_format)
        elif re.fullmatch(r"\d+\.\d+", text):
            text = text.replace(".", decimal_separator)
        return convert_case(text) + padding

    margin = [""] * rng.randrange(2)
    rows = [margin + list(map(format_cell, row)) for row in rows]
    for _ in range(rng.randrange(3)):
        rows.insert(rng.randrange(len(rows) + 1), rng.choice([[], [""] * len(rows[0])]))
    titles = rng.choice([[], [["Ward 7, March; draft"], []], [["Staff"]], [["Exported", "2027-02-20"], []]])
    output = io.StringIO(newline="")
    quoting, line_end = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n"])
    csv.writer(output, delimiter=rng.choice(",;\t|"), quoting=quoting, lineterminator=line_end).writerows(titles + rows)
    return output.getvalue().encode(rng.choice(["utf-8", "utf-8-sig"]))


@pytest.mark.parametrize("seed", range(28))
def test_saved_differently(tmp_path, seed):
    """Each table has its own delimiter, letter case, decimal separator, time format, title and empty rows."""
    rng = random.Random(seed)
    for path in sorted(EXAMPLE.iterdir()):
        rows = list(csv.reader(path.read_text(encoding="utf-8").splitlines()))
        (tmp_path / path.name).write_bytes(save_table(rows, rng, DATE_FORMATS[seed % len(DATE_FORMATS)]))
    assert read_fields(tmp_path) == read_fields(EXAMPLE)
