"""One small task, its roster in each table layout, and functions that transform those tables."""

import csv
import io

TASK = {
    "id": "depot",
    "start": "2027-05-10",
    "days": 4,
    "shifts": [{"id": "day", "start": "06:00", "end": "14:00"}, {"id": "late", "start": "14:00", "end": "20:00"}],
    "staff": [{"id": "Ivy", "wage": 1}, {"id": "Roy, Jo", "wage": 10}, {"id": "Al", "wage": 100}],
    "demand": [{"shift": "day", "count": 2}, {"shift": "late", "count": 1}],
}
EXPECTED = {
    "2027-05-10": {"day": ["Ivy", "Roy, Jo"], "late": ["Al"]},
    "2027-05-11": {"day": ["Ivy"], "late": ["Al"]},
    "2027-05-12": {"late": ["Roy, Jo"]},
    "2027-05-13": {"day": ["Ivy", "Al"]},
}
EXPECTED_MEASURES = {"valid": True, "open": 4, "cost": 3 * 8 + (8 + 6) * 10 + (6 + 6 + 8) * 100}

DATES = ",".join(EXPECTED)
STAFF_ROWS = 'Ivy,day,day,,day\n"Roy, Jo",day,,late,\nAl,late,late,,day\n'
BY_STAFF = f"name,{DATES}\n{STAFF_ROWS}"
BY_SHIFT = f'shift,{DATES}\nday,"Ivy, Roy, Jo",Ivy,,Ivy + Al\nlate,Al,Al,"Roy, Jo",\n'
LIST = "date,staff,shift\n" + "".join(
    f'{date},"{name}",{shift}\n' for date, day in EXPECTED.items() for shift, names in day.items() for name in names
)


def parse_rows(text):
    return list(csv.reader(io.StringIO(text)))


def format_rows(rows, delimiter=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def transpose_csv(text):
    rows = parse_rows(text)
    column_count = max(map(len, rows))
    return format_rows(zip(*(row + [""] * (column_count - len(row)) for row in rows), strict=True))


def select_columns(text, *indexes):
    return format_rows([row[index] for index in indexes] for row in parse_rows(text))


def add_column(text, *cells):
    return format_rows([*row, cell] for row, cell in zip(parse_rows(text), cells, strict=True))


def replace_dates(text, *headings):
    for date, heading in zip(EXPECTED, headings, strict=True):
        text = text.replace(date, heading)
    return text


def run_check(project, roster, task=TASK):
    path = project.write_file("roster.csv", roster) if isinstance(roster, str) else roster
    return project.run_cli("check", project.write_file("task.json", task), path.name, "--json")


def assert_expected_measures(result):
    assert result.status == 0, result
    assert {key: result.json[key] for key in EXPECTED_MEASURES} == EXPECTED_MEASURES
