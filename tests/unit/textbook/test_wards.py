"""The textbook model alone gives the recorded values of tests/cases/wards."""

import json

import pytest

from benchmarks.peers import solve_with_peer
from rota_assets.parsing.task_file import read_task
from rota_assets.textbook.highs import minimize_with_highs
from tests.support.evaluators import build_textbook_evaluator
from tests.support.projects import CASES

WARDS = CASES / "wards"
REFERENCES = json.loads((WARDS / "references.json").read_text())


@pytest.mark.parametrize("name", REFERENCES)
def test_recorded_rosters(name):
    evaluate_roster = build_textbook_evaluator(read_task(WARDS / "tasks" / f"{name}.json"))
    cases = [json.loads(line) for line in (WARDS / "rosters.jsonl").read_text().splitlines()]
    cases = [case for case in cases if case["task"] == name]
    expected = [(case["open"], case["cost"], case["changes"]) if case["valid"] else None for case in cases]
    assert cases
    assert [evaluate_roster(case["roster"]) for case in cases] == expected


@pytest.mark.parametrize("name", REFERENCES)
def test_recorded_references(name):
    task, expected = read_task(WARDS / "tasks" / f"{name}.json"), REFERENCES[name]
    assert solve_with_peer(minimize_with_highs, task, 600, weighted=False) == (
        (expected["open"], expected["objective_value"], expected["changes"]),
        (expected["open"], expected["baseline_cost"], expected["baseline_changes"]),
        expected["direct_cost"],
    )
