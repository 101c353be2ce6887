"""`rota import inrc2` gives a task in which a roster has the competition's cost and hard constraints."""

import csv
import random
from itertools import groupby, pairwise

import pytest

from rota_assets.parsing.inrc2.reading import read_instance
from rota_assets.verifier.inspection import Inspector
from rota_assets.world.units import WEEKDAYS
from tests.support.projects import CHECKOUT

BENCHMARK = CHECKOUT.parent / "shared" / "inrc2"
FILES = {
    "scenario": """SCENARIO = tiny
WEEKS = 1
SKILLS = 2
Head
Nurse
SHIFT_TYPES = 2
Early (2,3)
Night (1,2)
FORBIDDEN_SHIFT_TYPES_SUCCESSIONS
Early 0
Night 1 Early
CONTRACTS = 1
Full (4,5) (2,4) (2,3) 1 1
NURSES = 2
Ana Full 2 Head Nurse
Ben Full 1 Nurse
""",
    "history": "HISTORY\n0 tiny\n\nNURSE_HISTORY\nAna 0 0 Early 1 3 0\nBen 0 0 Night 1 1 0\n",
    "week": """WEEK_DATA
tiny
REQUIREMENTS
Early Head (1,1) (0,1) (0,0) (0,0) (0,0) (0,0) (0,0)
Night Nurse (0,0) (0,0) (0,0) (0,0) (0,0) (0,1) (0,1)
SHIFT_OFF_REQUESTS = 2
Ana Any Tue
Ana Early Tue
""",
    "solution": """SOLUTION
0 tiny
ASSIGNMENTS = 4
Ana Mon Early Head
Ana Tue Early Head
Ben Fri Night Nurse
Ben Sat Night Nurse

Cost: 0
""",
}
ARGUMENTS = ["import", "inrc2", "scenario", "history", "week", "--out", "task.json"]
SOLUTION_OPTIONS = ["--solution", "solution", "--roster-out", "roster.json"]


def run_import(project, name="week", old="", new=""):
    assert old in FILES[name]
    for file_name, text in (FILES | {name: FILES[name].replace(old, new, 1)}).items():
        project.write_file(file_name, text)
    return project.run_cli(*ARGUMENTS, *SOLUTION_OPTIONS)


def test_tiny_instance(project):
    assert run_import(project).status == 0
    result = project.run_cli("check", "task.json", "roster.json", "--json")
    costs = {item.get("rule", item)["kind"]: item["cost"] for item in result.json["cost_items"]}
    assert (result.status, result.json["cost"]) == (0, sum(costs.values()))
    assert costs == {
        "wishes": 10,  # Ana's Tuesday, although two requests name it
        "cover": 30,  # Sunday night
        "min_consecutive_days": 30,  # Ben's single day, with which the history ends
        "max_consecutive_days": 30,  # Ana's fifth day
        "max_consecutive_days_off": 90,  # Ana has five, and Ben four
        "min_total_shifts": 80,
        "complete_weekends": 30,
    }
    lines = project.run_cli("check", "task.json", "roster.json").out.splitlines()
    assert "  cost: 30 for cover" in lines
    assert "  cost: 80 for the soft rule min_total_shifts (rules[9], 4 × 20)" in lines


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("Ana Mon Early Head", "Ana Mon Early Nurse", "below_minimum"),
        ("Ben Fri Night Nurse", "Ben Mon Early Nurse", "forbidden_succession"),
        ("Ben Fri Night Nurse", "Ben Fri Night Head", "missing_skill"),
        ("Ben Fri Night Nurse", "Ana Tue Early Nurse", "two_shifts"),
        ("Ben Fri Night Nurse", "Ben Sat Night Nurse", "listed_twice"),
    ],
)
def test_hard_constraint(project, old, new, code):
    """An infeasible solution imports, and `rota check` rejects it."""
    assert run_import(project, "solution", old, new).status == 0
    result = project.run_cli("check", "task.json", "roster.json", "--json")
    assert (result.status, result.json["valid"]) == (1, False)
    assert code in [finding["code"] for finding in result.json["findings"]]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("scenario", "SCENARIO", "HISTORY", "scenario: line 1: expected SCENARIO, but found 'HISTORY'"),
        ("scenario", "WEEKS = 1", "WEEKS = 2", "so expected 2 week files, not 1"),
        ("scenario", "(2,3)\n", "(2,x)\n", "scenario: line 7: expected an integer from 0 to 1000, but found 'x'"),
        ("scenario", "Ben Full", "Ben Fool", "scenario: line 16: unknown contract 'Fool'"),
        ("scenario", "Ben Full", "Ana Full", "scenario: line 16: duplicate entry 'Ana'"),
        ("scenario", "NURSES = 2", "NURSES = 3", "scenario: line 16: the file ends, but entry 3 of 3 in NURSES"),
        ("scenario", "NURSES = 2", "NURSES = 1", "scenario: line 16: more entries than the count of NURSES"),
        ("history", "0 tiny", "0 huge", "history: line 2: this belongs to the scenario 'huge'"),
        ("history", "Early 1 3", "Early 4 3", "history: line 5: the run lengths of 'Ana' are inconsistent"),
        ("history", "Ben 0 0 Night 1 1 0", "", "history: line 4: NURSE_HISTORY has no entry for 'Ben'"),
        ("week", " (0,1)\nSHIFT", "\nSHIFT", "week: line 5: expected 16 values"),
        ("week", "Any Tue", "Any Day", "week: line 7: expected one of Mon"),
        ("solution", "0 tiny", "1 tiny", "solution: line 2: this solves week 1, but is given for week 0"),
        ("solution", "= 4", "= 3", "solution: line 7: more entries than the count of ASSIGNMENTS"),
        ("solution", "Ben Fri", "Bob Fri", "solution: line 6: unknown nurse 'Bob'"),
    ],
)
def test_error_has_line(project, name, old, new, message):
    result = run_import(project, name, old, new)
    assert (result.status, (project.root / "task.json").exists()) == (2, False)
    assert message in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--solution", "solution"], "--solution and --roster-out require each other"),
        (["--solution", "solution", *SOLUTION_OPTIONS], "--solution: expected 1 files"),
        (["--solution", "solution", "--roster-out", "solution"], "this would overwrite solution"),
        (["--solution", "solution", "--roster-out", "task.json"], "this would overwrite task.json"),
    ],
)
def test_invalid_options(project, options, message):
    run_import(project)
    assert message in project.run_cli(*ARGUMENTS, *options).err


@pytest.mark.skipif(not BENCHMARK.is_dir(), reason="the competition's files are not in ../shared/inrc2")
def test_published_costs():
    with (BENCHMARK / "costs.csv").open() as file:
        expected = {row["instance"]: row["solution_cost"] for row in csv.DictReader(file) if row["solution_cost"]}
    assert expected
    for name, cost in expected.items():
        directory = BENCHMARK / name
        paths = [sorted(directory.glob(f"{stem}*.txt")) for stem in ("week", "solution")]
        task, roster = read_instance(name, directory / "scenario.txt", directory / "history.txt", *paths)
        inspection = Inspector(task).inspect_roster(roster)
        assert (inspection.findings, inspection.measures.cost) == ((), int(cost)), name


def compute_run_cost(days, prior_length, bounds, weight):
    """Return the cost of the runs of true values in `days`, the first of which continues one of `prior_length`."""
    minimum, maximum = bounds
    lengths = [(value, len(list(group))) for value, group in groupby([True] * prior_length + days)]
    units = sum(max(0, length - maximum) for value, length in lengths if value) - max(0, prior_length - maximum)
    return weight * (units + sum(max(0, minimum - length) for value, length in lengths[:-1] if value))


def compute_nurse_cost(shifts, nurse, shift_bounds):
    """The competition's soft constraints on one nurse, whose `shifts` has a shift type or None for each day."""
    (totals, work_bounds, off_bounds, max_weekends, is_complete), history = nurse["contract"], nurse["history"]
    shift_count, weekend_count, last_type, same_days, working_days, days_off = history
    worked = [shift is not None for shift in shifts]
    cost = compute_run_cost(worked, working_days, work_bounds, 30)
    cost += compute_run_cost([not value for value in worked], days_off, off_bounds, 30)
    for shift_type, bounds in shift_bounds.items():
        days = [shift == shift_type for shift in shifts]
        cost += compute_run_cost(days, same_days if shift_type == last_type else 0, bounds, 15)
    total, weekends = shift_count + sum(worked), list(zip(worked[5::7], worked[6::7], strict=True))
    cost += 20 * (max(0, totals[0] - total) + max(0, total - totals[1]))
    cost += 30 * max(0, weekend_count + sum(map(any, weekends)) - max_weekends)
    cost += 30 * is_complete * sum(saturday != sunday for saturday, sunday in weekends)
    requests = nurse["requests"]
    return cost + 10 * sum(bool(shift and {(day, shift), (day, "Any")} & requests) for day, shift in enumerate(shifts))


def draw_bounds(rng, maximum):
    return tuple(sorted((rng.randint(0, maximum), rng.randint(1, maximum))))


def draw_nurse(rng, shift_types, day_count):
    working_days = rng.randint(1, 7)
    runs = rng.choice(
        [
            (rng.choice(shift_types), rng.randint(1, working_days), working_days, 0),
            ("None", 0, 0, rng.choice([0, 1, 1, 2, 3, 6])),
        ]
    )
    bounds = draw_bounds(rng, day_count), draw_bounds(rng, 5), draw_bounds(rng, 4)
    shifts = [None]
    for _ in range(day_count):
        shifts.append(shifts[-1] if rng.random() < 0.5 else rng.choice([None, None, *shift_types]))
    return {
        "contract": (*bounds, rng.randint(0, 2), rng.randint(0, 1)),
        "history": (rng.choice([0, 3, 20]), rng.choice([0, 1, 3]), *runs),
        "requests": {(rng.randrange(day_count), rng.choice(["Any", *shift_types])) for _ in range(5)},
        "shifts": shifts[1:],
        "skills": [rng.choice(["Head", "Nurse"]) for _ in range(day_count)],
    }


def format_section(keyword, rows):
    return f"{keyword} = {len(rows)}\n" + format_rows(rows)


def format_rows(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("seed", range(60))
def test_cost_matches_direct_implementation(project, seed):
    """Histories have counters above their limits, runs that are too long or too short, and no run at all."""
    rng = random.Random(seed)
    first_week, week_count, shift_types = rng.randint(0, 1), rng.randint(1, 2), ["Early", "Late", "Night"]
    shift_bounds = {shift_type: draw_bounds(rng, 4) for shift_type in shift_types}
    nurses = {name: draw_nurse(rng, shift_types, 7 * week_count) for name in ("Ana", "Ben", "Cleo")}
    forbidden = tuple(rng.sample(shift_types, 2))
    cover = {
        (shift_type, skill): [(int(rng.random() < 0.01), rng.randint(1, 2)) for _ in range(7 * week_count)]
        for shift_type in shift_types
        for skill in ("Head", "Nurse")
    }
    scenario = f"SCENARIO = s\nWEEKS = {first_week + week_count}\nSKILLS = 2\nHead\nNurse\n"
    scenario += format_section("SHIFT_TYPES", list(shift_bounds.items()))
    scenario += f"FORBIDDEN_SHIFT_TYPES_SUCCESSIONS\n{forbidden[0]} 1 {forbidden[1]}\n"
    scenario += format_section("CONTRACTS", [(name, *nurse["contract"]) for name, nurse in nurses.items()])
    scenario += format_section("NURSES", [(name, name, 2, "Head", "Nurse") for name in nurses])
    history = f"HISTORY\n{first_week} s\nNURSE_HISTORY\n"
    history += format_rows((name, *nurse["history"]) for name, nurse in nurses.items())
    week_paths, solution_paths = [], []
    for week in range(week_count):
        days = [(name, nurse, 7 * week + day) for name, nurse in nurses.items() for day in range(7)]
        requests = [
            (name, shift, WEEKDAYS[day % 7])
            for name, nurse, day in days
            for shift in ("Any", *shift_types)
            if (day, shift) in nurse["requests"]
        ]
        assignments = [
            (name, WEEKDAYS[day % 7], nurse["shifts"][day], nurse["skills"][day])
            for name, nurse, day in days
            if nurse["shifts"][day]
        ]
        text = format_rows((*key, *counts[7 * week : 7 * week + 7]) for key, counts in cover.items())
        text = f"WEEK_DATA\ns\nREQUIREMENTS\n{text}{format_section('SHIFT_OFF_REQUESTS', requests)}"
        week_paths.append(project.write_file(f"week{week}", text))
        text = f"SOLUTION\n{first_week + week} s\n{format_section('ASSIGNMENTS', assignments)}"
        solution_paths.append(project.write_file(f"solution{week}", text))

    expected_cost = sum(compute_nurse_cost(nurse["shifts"], nurse, shift_bounds) for nurse in nurses.values())
    schedules = [[nurse["history"][2], *nurse["shifts"]] for nurse in nurses.values()]
    is_valid = not any(forbidden in pairwise(schedule) for schedule in schedules)
    for key, counts in cover.items():
        for day, (minimum, optimal) in enumerate(counts):
            count = sum((nurse["shifts"][day], nurse["skills"][day]) == key for nurse in nurses.values())
            expected_cost += 30 * max(0, optimal - count)
            is_valid &= count >= minimum

    paths = project.write_file("scenario", scenario), project.write_file("history", history)
    task, roster = read_instance("s", *paths, week_paths, solution_paths)
    inspection = Inspector(task).inspect_roster(roster)
    assert (inspection.measures.cost, not inspection.findings) == (expected_cost, is_valid)
