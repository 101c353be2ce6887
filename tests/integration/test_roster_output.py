"""`rota solve --out` writes a roster that `rota check` reads back, with names that stay text."""

import csv
import random
import zipfile

import pytest

from rota_assets.cli.roster_output import write_roster
from rota_assets.parsing.roster_file import read_roster
from rota_assets.parsing.tables.roster_table import Diagnostics
from rota_assets.parsing.task_file import parse_task
from rota_assets.world.roster import hash_roster
from tests.support.projects import CASES

CONVERTIBLE_NAMES = ["=1+1", "@x", "-", "+44", "007", "7", "1/2", "1e5", "2027-01-05", "Jan 5", "TRUE", "9:30", "#N/A"]
NAMES = [
    *CONVERTIBLE_NAMES,
    *("off", "AL", "Ana, Jr", "Ana", "Jr", "A and B", "A", "B", "'=1+1", "'x", "x", 'Jo "J"', "a;=b", "a|b", "{x}"),
    *("Mon", "Total", "name", "date", "shift", "open", "early", "Zoë", "ana", "<r>x</r>", "_x0041_", "Notes:", "46392"),
]
SHIFT_NAMES = ["early", "late", "off", "N", "1", "2", "A/L", "=x", "9-5", "Mon", "-", "a, b"]


def draw_case(rng):
    """Return a repair task with roles and an agency, and a random roster for it."""
    *staff_ids, agency_id = rng.sample(NAMES, rng.randint(2, 9))
    roles = rng.choice([[None], ["nurse", "lead"]])
    shifts = [
        {"id": name, "role": role, "start": "07:00", "end": "15:00"}
        for name in rng.sample(SHIFT_NAMES, rng.randint(1, 3))
        for role in roles
    ]
    dates = [f"2027-01-{day:02}" for day in range(4, 4 + rng.choice([1, 2, 7, 10]))]
    repair = {"now": "2027-01-04T00:00", "call_in_premium": 0, "call_within_minutes": 0}
    repair |= {"published": {date: {} for date in dates}, "agency": [{"id": agency_id, "price": 1, "per_day": 3}]}
    staff = [{"id": name, "wage": 1, "contract_minutes": 0, "overtime_wage": 1} for name in staff_ids]
    fields = {"id": "t", "start": dates[0], "days": len(dates), "shifts": shifts, "staff": staff, "demand": []}
    task, density = parse_task(fields | {"repair": repair}), rng.choice([0, 0.3, 0.7, 1])
    roster = {date: {} for date in dates}
    for day in roster.values():
        for worker_id in (*staff_ids, *[agency_id] * 3):
            if rng.random() < density:
                day.setdefault(rng.choice(task.shifts).id, []).append(worker_id)
    return task, roster


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_round_trip(tmp_path, suffix):
    path = tmp_path / f"roster.{suffix}"
    for seed in range(100):
        task, roster = draw_case(random.Random(seed))
        write_roster(path, task, roster)
        diagnostics = Diagnostics()
        assert hash_roster(read_roster(path, task, diagnostics)) == hash_roster(roster), seed
        assert not diagnostics.findings, seed


def write_convertible_names(path):
    staff = [{"id": name, "wage": 1} for name in ("Ana", *CONVERTIBLE_NAMES)]
    shifts = [{"id": "day", "minutes": 60}]
    task = parse_task({"id": "t", "start": "2027-01-04", "days": 2, "shifts": shifts, "staff": staff, "demand": []})
    write_roster(path, task, {date.isoformat(): {"day": ["Ana", *CONVERTIBLE_NAMES]} for date in task.dates})
    return path


def test_csv_names_are_escaped(tmp_path):
    lines = write_convertible_names(tmp_path / "roster.csv").read_text(encoding="utf-8-sig").splitlines()
    assert [row[0] for row in csv.reader(lines)] == ["name", "Ana", *(f"'{name}" for name in CONVERTIBLE_NAMES)]


def test_workbook_names_are_strings(tmp_path):
    """Only the two dates of the header are cells of another type."""
    with zipfile.ZipFile(write_convertible_names(tmp_path / "roster.xlsx")) as archive:
        sheet, strings = (archive.read(f"xl/{name}.xml").decode() for name in ("worksheets/sheet1", "sharedStrings"))
    assert ("<f>" in sheet, sheet.count("<c ") - sheet.count('t="s"')) == (False, 2)
    assert [name for name in CONVERTIBLE_NAMES if f"<t>{name}</t>" not in strings] == []


@pytest.mark.parametrize("name", ["roster.csv", "roster.XLSX", "roster.json"])
def test_solve_then_check(project, name):
    """The cost items add up to the reference's cost. A second run replaces the file."""
    task_path = CASES / "tasks" / "repair-week.json"
    for _ in range(2):
        reference = project.run_cli("solve", task_path, "--out", name, "--json").json
    result = project.run_cli("check", task_path, name, "--json").json
    assert (result["valid"], result["changes"]) == (True, reference["changes"])
    assert sum(item["cost"] for item in result["cost_items"]) == result["cost"] == reference["objective_value"] > 0


def test_refused_output_paths(project):
    task_path = project.write_file("task.json", (CASES / "tasks" / "shop.json").read_text())
    project.run_cli("init", "--ward", "elm")
    for path, message in (
        ("task.json", "this would overwrite"),
        ("roster.txt", "--out must end in .csv, .xlsx or .json"),
        ("wards/elm.xlsx", "it has other sheets than 'Roster'"),
    ):
        result = project.run_cli("solve", task_path, "--out", path)
        assert (result.status, result.out, message in result.err) == (2, "", True)
