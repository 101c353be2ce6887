"""The expected results in tests/cases/wards: tasks with a history, leave, premiums and soft rules."""

import json

import pytest

from rota_assets.verifier.inspection import Inspector
from rota_assets.verifier.task_validation import read_valid_task
from tests.support.projects import CASES

WARDS = CASES / "wards"
REFERENCES = json.loads((WARDS / "references.json").read_text())
ROSTER_CASES = [json.loads(line) for line in (WARDS / "rosters.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("name", REFERENCES)
def test_recorded_references(project, name):
    result = project.run_cli("solve", WARDS / "tasks" / f"{name}.json", "--json").json
    assert {field: result[field] for field in REFERENCES[name]} == REFERENCES[name]


@pytest.mark.parametrize("name", REFERENCES)
def test_recorded_rosters(name):
    """Each roster has its recorded findings and measures, and its cost items add up to its cost."""
    inspector = Inspector(read_valid_task(WARDS / "tasks" / f"{name}.json"))
    cases = [case for case in ROSTER_CASES if case["task"] == name]
    assert {case["valid"] for case in cases} == {True, False}
    for case in cases:
        inspection = inspector.inspect_roster(case["roster"])
        assert {finding.code for finding in inspection.findings} == set(case["broken"])
        assert inspection.measures == (case["open"], case["cost"], case["changes"])
        assert sum(item.cost for item in inspection.cost_items) == case["cost"]
