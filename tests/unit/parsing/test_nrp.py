"""Instances of the Curtois and Qu benchmark. Its files have no licence, so they are read from ../shared."""

import csv

import pytest

from rota_assets.parsing.task_file import parse_task, parse_task_text
from rota_assets.verifier.task_validation import read_valid_task
from tests.support.play import assert_references_score_one
from tests.support.projects import CASES, CHECKOUT, FILES

BENCHMARK = CHECKOUT.parent / "shared" / "nrp"
TINY = (CASES / "tiny-instance.txt").read_text()
needs_benchmark = pytest.mark.skipif(not BENCHMARK.is_dir(), reason="the benchmark's files are not in ../shared/nrp")


@needs_benchmark
def test_every_instance_loads():
    with (BENCHMARK / "best_known.csv").open() as file:
        tasks = [read_valid_task(BENCHMARK / f"{row['instance']}.txt") for row in csv.DictReader(file)]
    assert len(tasks) == 24
    assert [(len(task.staff), task.days) for task in tasks[::23]] == [(8, 14), (150, 364)]


@needs_benchmark
def test_published_roster_costs(project):
    """Each published roster is valid, at exactly the cost in its file name."""
    rosters = sorted((BENCHMARK / "rosters").glob("*.csv"))
    assert len(rosters) == 14
    for roster in rosters:
        instance, cost = roster.stem.split(".")
        result = project.run_cli("check", BENCHMARK / f"{instance}.txt", roster, "--json").json
        assert (result["valid"], result["open"], result["cost"]) == (True, 0, int(cost)), instance


def test_cover_and_wish_costs(project):
    table = "id,0,1,2,3,4,5,6\nA,N,N,,,D,D,D\nB,D,D,D,D,,,\nC,,,N,N,N,,\n"
    result = project.run_cli("check", CASES / "tiny-instance.txt", project.write_file("grid.csv", table), "--json").json
    # Day 4 lacks one on D (50) and has one too many on N (5), day 6 lacks N (30), and four wishes fail (1, 3, 2, 1).
    assert (result["valid"], result["open"], result["cost"]) == (True, 0, 92)


@pytest.mark.parametrize(
    "text",
    [
        TINY.replace("\n", "\r\n"),
        "My instance\n\n" + TINY.replace(",", ";").replace("SECTION_", "Section_"),
        TINY.replace(",", " , ").replace("\n", ",,\n"),
        TINY.replace("A,0,N", "a,0,n"),
    ],
    ids=range(4),
)
def test_equivalent_instance(text):
    """Delimiters, line endings and letter case do not change the task, which also round-trips through JSON."""
    task = parse_task_text(text, "tiny")
    assert task == parse_task_text(TINY, "tiny") == parse_task(task.to_file_fields())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("A,0,N,2", "Z,0,N,2", "line 19: unknown staff member 'Z'"),
        ("A,0,N,2", "A,7,N,2", "line 19: day 7 is outside the horizon"),
        ("A,0,N,2", "A,0,N", "line 19: SECTION_SHIFT_ON_REQUESTS has 4 values a line, not 3"),
        ("2640", "26.4", "line 10: '26.4' is not a non-negative integer"),
        ("SECTION_DAYS_OFF", "SECTION_DAY_OFF", "line 14: unknown section 'DAY_OFF'"),
        ("6,N,1,30,1\n", "", "the file may be truncated"),
    ],
)
def test_invalid_instance_message(project, old, new, message):
    result = project.run_cli("solve", project.write_file("instance.txt", TINY.replace(old, new)))
    assert (result.status, message in result.err) == (2, True)


def test_instance_builds_and_scores(project):
    """An instance builds as a `files` environment, and its score is the ratio of costs."""
    project.write_file("tasks/tiny.txt", TINY)
    project.write_spec("benchmark", FILES.replace("json", "txt"))
    project.build_version()
    env = project.load_version("benchmark@1")
    reference = env.reference("tiny")
    assert (reference.status, reference.objective, reference.baseline_cost) == ("OPTIMAL", "penalty_cost", None)
    assert_references_score_one(env)

    rows = {"A": "NN..DDD", "B": "DDDD...", "C": "..NNN.."}
    dates = list(reference.roster)
    attempt = env.start("tiny")
    attempt.assign(
        [
            {"staff": staff_id, "date": dates[day], "shift": shift}
            for staff_id, row in rows.items()
            for day, shift in enumerate(row)
            if shift != "."
        ]
    )
    assert "N on 2024-01-05 has 0 missing and 1 too many, which costs 5" in attempt.read_totals()
    score = env.score(attempt.episode())
    assert (score.checks["L3"].score, score.total) == (1, pytest.approx(reference.objective_value / 92))
    for expected in (
        "N: 600 worked minutes",
        "Wishes not to work: N on Jan 4 (weight 2)",
        "30 for each missing",
        "At least 2 days off",
    ):
        assert expected in env.prompt("tiny")
    assert (
        project.run_cli("show", "benchmark@1").status
        == project.run_cli("show", "benchmark@1", "--task", "tiny").status
        == 0
    )
