"""The expected results in tests/cases, checked through the commands and a frozen version."""

import json

import pytest

from tests.support.cases import SCORES, load_episode
from tests.support.projects import CASES, FILES, load_case

REFERENCES = json.loads((CASES / "references.json").read_text())


@pytest.mark.parametrize("name", REFERENCES)
def test_recorded_references(project, name):
    result = project.run_cli("solve", CASES / "tasks" / f"{name}.json", "--json")
    assert {key: result.json[key] for key in REFERENCES[name]} == REFERENCES[name]
    assert result.status == (REFERENCES[name]["status"] == "INFEASIBLE")


def test_recorded_scores(copy):
    """Each episode gets its recorded score, and findings account for every lost point."""
    copy.write_spec("cases", FILES + '[scoring]\ncost = "gap"\n')
    copy.build_version("cases")
    result = copy.run_cli("score", "cases@2", CASES / "episodes.jsonl", "--json")
    assert result.status == 0
    for line, expected in zip(result.out.splitlines(), SCORES, strict=True):
        score = json.loads(line)
        actual = {name: check["score"] for name, check in score["checks"].items()} | score
        assert {key: actual[key] for key in expected if key != "case"} | {"case": expected["case"]} == pytest.approx(
            expected, abs=1e-6
        )
        for name, check in score["checks"].items():
            losses = [finding["points_lost"] for finding in check["findings"]]
            if check["score"] is None:
                assert not losses
            elif name >= "L4":
                assert sum(losses) == pytest.approx(1 - check["score"])
            else:
                assert bool(losses) == (check["score"] == 0)


def test_shop_by_gap_and_ratio(project, built):
    project.write_file("tasks/shop.json", load_case("shop"))
    project.write_spec("ratio", FILES + '[scoring]\ncost = "ratio"\n')
    project.build_version()
    by_gap, by_ratio = built.load_version("cases@1"), project.load_version("ratio@1")
    reference = by_gap.reference("shop")
    assert (reference.status, reference.objective_value, reference.baseline_cost) == ("OPTIMAL", 1182, 1284)
    assert [round(env.score(load_episode("shop", "costs 1230")).total, 2) for env in (by_gap, by_ratio)] == [0.53, 0.96]
    violation = by_gap.score(load_episode("shop", "costs 1170, Dev works six shifts"))
    assert violation.total == 0
    assert [finding.message for finding in violation.checks["L2"].findings] == [
        "Dev works 6 shifts in the week of 2027-01-04; the most allowed is 5 a week."
    ]
