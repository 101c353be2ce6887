"""An INFEASIBLE task's cause is named, and a cause is named only for an infeasible task."""

import random

import pytest

from rota_assets.parsing.task_file import parse_task
from rota_assets.solver.solve import solve
from rota_assets.verifier.unmet_demand import find_unmet_demand
from tests.support.projects import FILES
from tests.support.random_tasks import generate_task

TASK = {
    "id": "store",
    "start": "2027-05-10",
    "days": 2,
    "shifts": [{"id": "early", "start": "06:00", "end": "14:00"}, {"id": "late", "start": "14:00", "end": "20:00"}],
    "staff": [
        {"id": "Ivy", "wage": 1, "skills": ["forklift", "first aid"], "unavailable": ["2027-05-11"]},
        {"id": "Roy", "wage": 1, "skills": ["frist aid"]},
        {"id": "Kim", "wage": 1},
    ],
}
MISTYPED = TASK | {"demand": [{"shift": "late", "count": 1, "requires": ["forklfit"]}]}
MISTYPED_CAUSE = (
    "2027-05-10 and 1 more date: the late shift needs 1 person with the skill 'forklfit', but nobody is available "
    "and qualified (unknown skill 'forklfit'; did you mean 'forklift'?)"
)


@pytest.mark.parametrize(
    ("demand", "expected"),
    [
        (MISTYPED["demand"], MISTYPED_CAUSE),
        ([{"shift": "late", "count": 2, "at_least": {"forklfit": 1}}], MISTYPED_CAUSE),
        (
            [{"shift": "early", "count": 1, "at_least": {"first aid": 1}}],
            "2027-05-11: the early shift needs 1 person with the skill 'first aid', but nobody is available and "
            "qualified (some staff have 'frist aid'; did you mean 'first aid'?)",
        ),
        ([{"shift": "early", "count": 3}], "2027-05-11: the early shift needs 3 people, but only 2 are available"),
        ([{"shift": "late", "count": 1, "at_least": {"forklift": 2}}], "has a count of 1, but needs 2 with 'forklift'"),
        (
            [{"shift": "early", "count": 2}, {"shift": "late", "count": 1}],
            "2027-05-11: the shifts early, late together need 3 people, but only 2 are available",
        ),
        (
            [
                {"shift": shift, "date": "2027-05-10", "count": 1, "requires": ["forklift"]}
                for shift in ("early", "late")
            ],
            "2027-05-10: the shifts early, late together need 2 people with the skill 'forklift', but only 1 is",
        ),
    ],
    ids=range(7),
)
def test_solve_names_the_cause(project, demand, expected):
    result = project.run_cli("solve", project.write_file("task.json", TASK | {"demand": demand}))
    assert result.status == 1
    assert expected in result.out


def test_json_keeps_cause_on_stderr(project):
    result = project.run_cli("solve", project.write_file("task.json", MISTYPED), "--json")
    assert result.json["status"] == "INFEASIBLE"
    assert MISTYPED_CAUSE in result.err


def test_files_build_names_the_cause(project):
    project.write_file("tasks/store.json", MISTYPED)
    project.write_spec("own", FILES)
    result = project.try_build()
    assert result.status == 1
    assert MISTYPED_CAUSE in result.err


def test_priced_task_names_bad_skill(project):
    result = project.run_cli(
        "solve", project.write_file("task.json", MISTYPED | {"cover_prices": {"under": 99, "over": 9}})
    )
    assert result.status == 0
    assert "the late shift needs the unknown skill 'forklfit'; did you mean 'forklift'?" in result.err


def test_solver_confirms_each_cause():
    draws, cause_count = random.Random(0), 0
    for _ in range(150):
        staff = [{"id": name, "wage": 1, "skills": draws.sample("xyz", draws.randint(1, 3))} for name in "ABCD"]
        staff[0]["unavailable"] = ["2027-05-11"]
        demand = [
            {"shift": shift, "count": draws.randint(0, 2), "requires": draws.sample("xyz", draws.randint(0, 1))}
            | {"at_least": {skill: draws.randint(0, 1) for skill in draws.sample("xyz", draws.randint(0, 2))}}
            for shift in ("early", "late")
        ]
        task = parse_task(TASK | {"staff": staff, "demand": demand})
        if find_unmet_demand(task):
            cause_count += 1
            assert solve(task, 10).status == "INFEASIBLE", task
    assert 30 < cause_count < 120


def test_causes_on_random_tasks():
    """Leave, periods, ranges, minimums and supernumerary staff give no cause for a task that has a roster."""
    draws, cause_count = random.Random(1), 0
    for index in range(200):
        task = generate_task(draws, staff=3, days=3, shifts=2, repair=False, priced=index % 2 == 0)
        if find_unmet_demand(task):
            cause_count += 1
            assert solve(task, 10).status == "INFEASIBLE", task
    assert 30 < cause_count < 170
