"""`rota check` reads a roster table in each usual layout, from CSV, or locates the cell that it cannot read."""

import datetime as dt
import random

import pytest

from rota_assets.parsing.tables.roster_table import parse_csv_roster
from rota_assets.parsing.task_file import parse_task
from rota_assets.world.roster import hash_roster
from tests.support.roster_tables import (
    BY_SHIFT,
    BY_STAFF,
    DATES,
    EXPECTED,
    LIST,
    STAFF_ROWS,
    TASK,
    add_column,
    assert_expected_measures,
    format_rows,
    parse_rows,
    replace_dates,
    run_check,
    select_columns,
    transpose_csv,
)

MATRICES = {
    "staff": BY_STAFF,
    "shifts": BY_SHIFT,
    "line breaks and conjunctions": BY_SHIFT.replace("Ivy, Roy", "Ivy\nRoy").replace(" + ", " and "),
    "names between spaces": BY_SHIFT.replace(" + ", " "),
    "described shifts": BY_SHIFT.replace("\nday", "\nDay shift (6am-2pm)").replace("\nlate", "\n14:00–20:00"),
    "numbered positions": f'shift,{DATES}\nday 1,Ivy,Ivy,,Ivy\nday 2,"Roy, Jo",-,vacant,Al\nlate,Al,Al,"Roy, Jo",\n',
    "blank labels": f'shift,{DATES}\nday,Ivy,Ivy,,Ivy\n,"Roy, Jo",,,Al\nlate,Al,Al,"Roy, Jo",\n',
    "repeated date": add_column(BY_SHIFT.replace("Ivy + Al", "Ivy"), "2027-05-13", "Al", ""),
    "blank date": add_column(BY_SHIFT.replace("Ivy + Al", "Ivy"), "", "Al", ""),
    "names on leave": BY_SHIFT + 'Annual leave,,"Roy, Jo",Ivy; Al,\nNotes,audit,,,\nTotal,3,2,1,2\n',
    "weekdays titled like a shift": BY_SHIFT.replace("\nday", "\nDay,Mon,Tue,Wed,Thu\nday"),
    "weekday initials": BY_STAFF.replace("\nIvy", "\n,M,T,W,T\nIvy"),
    "times in cells": BY_STAFF.replace("Al,late,late", "Al,14:00-20:00,2pm - 8pm"),
    "summary rows": BY_STAFF + "day,2,1,0,2\nHours,22,14,6,7.5\nNotes,,audit,,\nOpen shifts,,day,day,late\n",
    "summary columns": add_column(add_column(BY_STAFF, "Hours", "24", "14", "20"), "Notes", "prefers day", "", "late"),
    "dated title": "From,2027-05-10,to,2027-05-13\nWard,North\n" + BY_STAFF + "Printed,2027-05-01\n",
    "usual shift": add_column(BY_STAFF, "Usual shift", "day", "day", "late"),
    "trailing periods": BY_SHIFT.replace("late,Al", "late.,Al."),
    "shift labels with colons": BY_SHIFT.replace("\nlate", "\nlate:"),
    "names with colons": BY_STAFF.replace("Ivy", "Ivy:"),
    "side by side": format_rows([*row[:3], "", row[0], *row[3:]] for row in parse_rows(BY_STAFF)),
    "names last": select_columns(BY_STAFF, 1, 2, 3, 4, 0),
    "later date": add_column(BY_STAFF, "2027-05-14", "day", "anything", "late"),
    "earlier date without year": add_column(
        replace_dates(BY_STAFF, *(f"{n} May" for n in range(10, 14))), "31 Dec", *["day"] * 3
    ),
    "later day number": add_column(replace_dates(BY_STAFF, "1", "2", "3", "4"), "5", *["day"] * 3),
    "later day of month": add_column(
        replace_dates(BY_STAFF, "Mon 10", "Tue 11", "Wed 12", "Thu 13"), "Fri 14", *["day"] * 3
    ),
    "later weekday": add_column(replace_dates(BY_SHIFT, "Mon", "Tue", "Wed", "Thu"), "Fri", "Ivy", "Locum"),
    "month first": replace_dates(
        BY_SHIFT, *(f"5/{n}/2027 (x)".replace("x", day) for n, day in enumerate(["Mon", "Tue", "Wed", "Thu"], 10))
    ),
    "stacked": select_columns(BY_STAFF, 0, 1, 2, 3) + "\n" + select_columns(BY_STAFF, 0, 4),
    "stacked weekdays": replace_dates(
        select_columns(BY_SHIFT, 0, 1, 2) + select_columns(BY_SHIFT, 0, 3, 4), "Mo", "Tu", "We", "Th"
    ),
    "stacked beyond the horizon": BY_STAFF + BY_STAFF.replace("-05-1", "-05-2"),
    "header for each team": BY_STAFF.replace("\nAl", f"\nname,{DATES}\nAl"),
    "invisible characters": BY_STAFF.replace("Ivy", "\u200eIVY").replace("Roy, Jo", "roy,\xa0 jo"),
}
LISTS = {
    "plain": LIST,
    "reordered": select_columns(LIST, 2, 0, 1),
    "synonyms": LIST.replace("date,staff,shift", "Shift Date,Employee Name,Duty"),
    "unknown headings": LIST.replace("date,staff,shift", "jour,qui,poste"),
    "no header": LIST.partition("\n")[2],
    "title and total": "Depot rota,May\n\n" + LIST + "\nTotal,8,\n",
    "weekday column": add_column(LIST, "day", *["Mon"] * 8),
    "approver column": add_column(LIST, "approved by", *["Ivy"] * 8),
    "absences and other dates": LIST + "2027-05-12,Ivy,A/L\n2027-05-12,Al,\n2027-05-14,Locum,day\n",
    "timestamps": replace_dates(LIST, *(f"{n}/05/2027 06:00" for n in range(10, 14))),
    "weekdays": replace_dates(LIST, "Monday", "Tuesday", "Wednesday", "Thursday"),
    "later weekday": replace_dates(LIST, "Mon", "Tue", "Wed", "Thu") + "Fri,Ivy,day\n",
    "grouped by date": LIST.replace('\n2027-05-10,"Roy', '\n,"Roy').replace('\n2027-05-13,"Al', '\n,"Al'),
    "repeated header": LIST.replace("2027-05-12", "date,staff,shift\n2027-05-12"),
    "several names": 'date,shift,staff 1,staff 2\n2027-05-10,day,Ivy,"Roy, Jo"\n2027-05-10,late,Al,\n'
    '2027-05-11,day,Ivy,\n2027-05-11,late,,Al\n2027-05-12,day,,\n2027-05-12,late,"Roy, Jo",\n2027-05-13,day,Ivy/Al,\n',
}
TABLES = (
    MATRICES
    | {f"{name}, transposed": transpose_csv(text) for name, text in MATRICES.items()}
    | {f"list, {name}": text for name, text in LISTS.items()}
)


@pytest.mark.parametrize("name", TABLES)
def test_layout_gives_roster(project, name):
    assert_expected_measures(run_check(project, TABLES[name]))
    for delimiter in ",;\t":
        text = format_rows(parse_rows(TABLES[name]), delimiter)
        assert hash_roster(parse_csv_roster(text, parse_task(TASK))) == hash_roster(EXPECTED)


@pytest.mark.parametrize(
    "code", ["AL", "a/l", "Leave", "annual leave", "SICK", "off sick", "off day", "Day-off", "HOL", "PTO", "SL (half)"]
)
def test_absence_code_is_day_off(project, code):
    assert_expected_measures(run_check(project, BY_STAFF.replace("day,,day", f"day,{code},day")))


def test_shift_id_overrides_absence():
    task = parse_task(TASK | {"shifts": [*TASK["shifts"], {"id": "SL", "start": "09:00", "end": "12:00"}]})
    roster = parse_csv_roster(BY_STAFF.replace("day,,day", "day,sl,day"), task)
    assert roster["2027-05-12"] == {"SL": ["Ivy"], "late": ["Roy, Jo"]}


def test_legend_is_not_a_worker(project):
    assert_expected_measures(run_check(project, BY_STAFF + "\nKey\nday,06:00-14:00\nA/L,annual leave\n"))


def test_numeric_shift_ids():
    """A row of numeric shift ids is not a row of totals."""
    task = TASK | {"shifts": [{"id": "1", "minutes": 60}, {"id": "2", "minutes": 60}], "demand": []}
    roster = parse_csv_roster(f"name,{DATES}\nIvy,1,,,\nPat Ward,2,,,\nTotal staff,2,0,0,0\n", parse_task(task))
    assert roster["2027-05-10"] == {"1": ["Ivy"], "2": ["Pat Ward"]}


def test_legend_with_colons(project):
    assert_expected_measures(run_check(project, BY_SHIFT + "\nday:,06:00-14:00\nlate:,14:00-20:00\n"))


def test_grouped_day_off(project):
    """A known worker with a blank shift under a merged date has a day off, and causes no warning."""
    result = run_check(project, LIST.replace("2027-05-13", ",Ivy,\n2027-05-13", 1))
    assert_expected_measures(result)
    assert result.err == ""


def test_unlisted_dates_are_open(project):
    assert run_check(project, "staff,date,shift\nIvy,2027-05-11,day\n").json["open"] == 11


def test_only_days_off(project):
    """Explicit days off on every date are a valid empty roster."""
    assert run_check(project, f"name,{DATES}\nIvy,off,off,AL,-\n").json["open"] == 12


@pytest.mark.parametrize(
    ("text", "row", "column", "cause"),
    [
        (BY_STAFF + "Temp,X,X,,\n", 5, 1, "unknown worker 'Temp'"),
        (BY_STAFF + "\nPat Ward,,,day,\n", 6, 1, "unknown worker 'Pat Ward'"),
        (BY_STAFF + "Bank cover,9-5,9-5,,\n", 5, 1, "unknown worker 'Bank cover'"),
        (f"name,{DATES}\nTemp,X,X,,\n", 2, 1, "unknown worker 'Temp'"),
        (BY_STAFF.replace("Ivy", "Ivvy"), 2, 1, "unknown worker 'Ivvy'; did you mean 'Ivy'?"),
        (BY_STAFF.replace("day,,day", "day,L,day"), 2, 4, "unknown shift 'L'"),
        (BY_STAFF.replace("day,,day", "day,day (sick),day"), 2, 4, "unknown shift 'day (sick)'"),
        (BY_STAFF.replace("day,,day", "day,day 06:00-10:00,day"), 2, 4, "unknown shift 'day 06:00-10:00'"),
        (BY_SHIFT.replace("Ivy + Al", "Ivy + Temp"), 2, 5, "unknown worker 'Temp'"),
        (BY_SHIFT.replace("late,Al", "late,Do"), 3, 2, "unknown worker 'Do'"),
        (BY_SHIFT + "twilight,,,Ivy,\n", 4, 1, "unknown shift 'twilight'"),
        (BY_STAFF.replace("2027-05-12", "2027-15-12"), 3, 4, "'late' has the heading '2027-15-12'"),
        (BY_SHIFT.replace("2027-05-12", "2027-15-12"), 3, 4, "'Roy, Jo' has the heading '2027-15-12'"),
        (BY_STAFF.replace("2027-05-12", "2027-05-11"), 1, 4, "duplicate date 2027-05-11"),
        (
            replace_dates(BY_STAFF, "Tue 1", "Wed 2", "Thu 3", "Fri 4"),
            1,
            2,
            "'Tue 1' is read as 2027-05-10, which is a Monday",
        ),
        (BY_SHIFT.replace("2027-05-11", "Mon 11 May"), 1, 3, "'Mon 11 May' is read as 2027-05-11, which is a Tuesday"),
        (BY_STAFF.replace("\nIvy", "\n,Sun,Mon,Tue,Wed\nIvy"), 2, 2, "'Sun' is read as 2027-05-10"),
    ],
    ids=range(17),
)
def test_error_position(project, text, row, column, cause):
    """The position is that of the file, in both orientations."""
    for table, position in ((text, (row, column)), (transpose_csv(text), (column, row))):
        result = run_check(project, table)
        assert result.status != 0
        assert "row {}, column {}: ".format(*position) + cause in result.out + result.err


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        (LIST + "2027-05-12,Temp,X\n", 1, "row 10, column 2: unknown worker 'Temp'"),
        ("date,staff,shift\n2027-05-12,Temp,X\n", 1, "row 2, column 2: unknown worker 'Temp'"),
        (LIST + "2027-05-12,Ivy,erly\n", 1, "row 10, column 3: unknown shift 'erly'"),
        (LIST + "2027-05-32,Ivy,day\n", 2, "row 10, column 1: '2027-05-32' is not a date"),
        (LIST + "soon,Temp,X\n", 2, "row 10, column 1: 'soon' is not a date"),
        (LIST + "2027-05-12,,day\n", 2, "row 10 has a shift, but no name"),
        (add_column(LIST.partition("\n")[2], *["Ivy"] * 8), 2, "columns 2 and 4 both hold workers"),
        (transpose_csv(BY_STAFF.replace("Ivy", "")), 2, "column 2 has shifts, but no name"),
        ("date,day,late\n2027-05-10,Ivy,Al,Ivy\n", 2, "column 4 has names, but no shift"),
        (BY_STAFF.replace('Jo"', "Jo"), 2, 'row 3, column 1: the opening quote (") is never closed'),
        (select_columns(BY_STAFF, 0, 1, 2, 3), 1, "leaves out 2027-05-13"),
        (select_columns(LIST, 0, 1), 2, "row 1: no column holds shifts"),
        (LIST.replace(",day", ",").replace(",late", ","), 2, "no assignment was found"),
        (f"name,{DATES}\n", 2, "no assignment was found"),
        (f"name,{DATES}\nIvy,,,,\nAl,,,,\n", 2, "no assignment was found"),
        (f"name,{DATES}\nTeam,1,2,1,1\n", 2, "no assignment was found"),
        ("date,staff,shift\n", 2, "no assignment was found"),
        (LIST.replace("2027", "2026"), 2, "the dates 2026-05-10 to 2026-05-13 are outside it"),
        (",Mon,Tue,Wed,Thu\n" + BY_STAFF.replace("-05-1", "-06-1"), 2, "2027-06-10 to 2027-06-13 are outside it"),
        (",Mon,Tue,Wed,Thu\n" + replace_dates(BY_STAFF, "17", "18", "19", "20"), 2, "no row names the days"),
        (f"name,{','.join(map(str, range(1, 15)))}\n{STAFF_ROWS}", 2, "2027-05-10 could be day 1 or day 10"),
        (
            LIST + "Tue 12 May,Ivy,day\n",
            2,
            "row 10, column 1: 'Tue 12 May' is read as 2027-05-12, which is a Wednesday",
        ),
        ("date,shift,staff\n2027-05-10,day,Ivy\n,,Al\n", 2, "row 3 has a name, but no shift"),
        ("shift,date,staff\nday,2027-05-10,Ivy\n,2027-05-11,Al\n", 2, "row 3 has a name, but no shift"),
        ("date,shift,staff\n2027-05-10,day,Ivy, Al\n", 2, "row 2, column 4: 'Al' has no heading"),
        ("date,staff,shift 1,shift 2\n2027-05-10,Ivy,day,late\n", 2, "columns 3 and 4 both hold shifts"),
        (
            "date,staff,shift,date,staff,shift\n2027-05-10,Ivy,day,2027-05-12,Al,late\n",
            2,
            "columns 1 and 4 both hold dates",
        ),
    ],
    ids=range(27),
)
def test_unreadable_table_message(project, text, status, message):
    result = run_check(project, text)
    assert result.status == status
    assert message in result.out + result.err


def test_ambiguous_date_rejected(project):
    text, task = "date,staff,shift\n06/07/2027,Ivy,day\n", TASK | {"days": 90}
    assert "row 2, column 1: '06/07/2027' could be 2027-07-06 or 2027-06-07" in run_check(project, text, task).err
    assert parse_csv_roster(text + "06/13/2027,Al,day\n", parse_task(task))["2027-06-07"] == {"day": ["Ivy"]}


@pytest.mark.parametrize(
    "text", [BY_STAFF + "Temp,off,AL,,\n", BY_STAFF + "Temp,,,,\n", LIST + "2027-05-12,Temp,off\n"]
)
def test_skipped_name_warning(project, text):
    result = run_check(project, text)
    assert_expected_measures(result)
    assert f"roster.csv: row {len(text.splitlines())}: skipped 'Temp'" in result.err


@pytest.mark.parametrize("seed", range(40))
def test_random_round_trip(seed):
    """The id sets include numbers, weekdays, absence codes, and staff ids that are also shift ids."""
    rng = random.Random(seed)
    staff = rng.choice([list("ABCDEFGH"), list("12345"), ["Mo", "Sun", "Al", "Do"], ["A/B", "A", "Lee, K", "May"]])
    shifts = rng.choice([["E", "D", "L"], ["1", "2", "3"], ["day", "long day", "SL"], ["7-15", "15-23"]])
    start = dt.date(2027, 1, 1) + dt.timedelta(days=rng.randrange(730))
    fields = {"start": str(start), "days": rng.choice([1, 3, 7, 40]), "demand": []}
    fields["staff"] = [{"id": name, "wage": 1} for name in staff]
    task = parse_task(TASK | fields | {"shifts": [{"id": shift, "minutes": 60} for shift in shifts]})
    dates = [start + dt.timedelta(days=day) for day in range(-rng.randrange(3), task.days + rng.randrange(3))]
    cells = {(date, name): rng.choice([*shifts, ""]) for date in dates for name in staff}
    cells[start, staff[-1]] = shifts[0]
    date_format = rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%a %d %b", "%b %d %Y"])

    def list_names(date, shift):
        return [name for name in staff if cells[date, name] == shift]

    header = [date.strftime(date_format) for date in dates]
    by_staff = [["name", *header], *([name, *(cells[date, name] for date in dates)] for name in staff)]
    by_shift = [
        ["shift", *header],
        *([shift, *("; ".join(list_names(date, shift)) for date in dates)] for shift in shifts),
    ]
    entries = [
        ["date", "staff", "shift"],
        *([date.strftime(date_format), name, shift] for (date, name), shift in cells.items() if shift),
    ]
    texts = [format_rows(by_staff), format_rows(by_shift)]
    texts += [*map(transpose_csv, texts), select_columns(format_rows(entries), *rng.sample(range(3), 3))]
    expected = {str(date): {shift: list_names(date, shift) for shift in shifts} for date in task.dates}
    for text in texts:
        assert hash_roster(parse_csv_roster(text, task)) == hash_roster(expected), text
