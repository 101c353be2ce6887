"""The proof methods that a record names, and the rosters and proofs that a retry keeps."""

import shutil
from collections import Counter
from unittest.mock import Mock

import pytest
from msgspec.structs import replace

import rota_assets
from rota_assets.families.registry import load_family
from rota_assets.parsing.task_file import parse_task, read_task
from rota_assets.pipeline.jobs import solve as solve_job
from rota_assets.solver.optimization import cpsat, search
from rota_assets.solver.solve import solve
from rota_assets.store.format import IDENTIFYING_COLUMNS
from rota_assets.validation.reference_check import find_disagreements
from rota_assets.verifier.inspection import Inspector
from rota_assets.world.reference import Reference
from rota_assets.world.roster import hash_roster
from rota_assets.world.score import Scoring
from tests.support.night_tasks import build_night_task, build_roster
from tests.support.projects import CASES, load_case
from tests.support.stored_play import RECORDED, STORED


@pytest.mark.parametrize("family_name", ["weekly-rota", "roster-repair"])
def test_cp_sat_is_named_only_if_run(family_name, monkeypatch):
    spy, family = Mock(wraps=cpsat.solve_with_cpsat), load_family(family_name)
    monkeypatch.setattr(cpsat, "solve_with_cpsat", spy)
    methods = set()
    for seed in range(25):
        spy.reset_mock()
        record = solve(family.generate_task(family.parse_knobs({"preset": "easy"}), "train", seed), 10)
        assert ("cp_sat" in f"{record.proved_by} {record.baseline_proved_by} {record.direct_proved_by}") == spy.called
        assert "CP-SAT" not in record.solver["name"]
        methods.add(record.proved_by)
    assert "lp_bound" in methods
    assert family_name == "weekly-rota" or "cp_sat" in methods


def test_each_method_is_recorded(monkeypatch):
    assert solve(read_task(CASES / "tiny-instance.txt"), 10).proved_by == "branch_and_price"
    assert solve(parse_task(load_case("shop") | {"demand": []}), 10).proved_by == "variable_bounds"
    infeasible = solve(parse_task(load_case("shop-infeasible")), 10)
    assert (infeasible.status, infeasible.proved_by, infeasible.baseline_proved_by) == ("INFEASIBLE", "cp_sat", None)
    unknown = solve(parse_task(load_case("repair-month")), 0)
    assert (unknown.status, unknown.proved_by) == ("UNKNOWN", None)
    monkeypatch.setattr(search, "ROOT_NODE_SHARE", 0)
    record = solve(parse_task(load_case("repair-week")), 10)
    assert (record.proved_by, record.baseline_proved_by) == ("cp_sat", "cp_sat")


def test_card_shows_the_methods(built):
    env, card = built.load_version("ward@1"), built.run_cli("show", "ward@1", "--json").json
    for field in ("proved_by", "baseline_proved_by"):
        assert card[field] == Counter(getattr(env.reference(task_id), field) for task_id in env.task_ids())
        assert field not in IDENTIFYING_COLUMNS
    assert "LP relaxation" in " ".join(built.run_cli("show", "ward@1").out.split())


@pytest.mark.parametrize("pin", RECORDED, ids=lambda pin: pin.partition("@")[0])
def test_old_version_names_no_method(project, pin):
    """A version that was stored without proof methods does not claim any."""
    shutil.copytree(STORED / "store", project.store)
    env = rota_assets.load(pin, project.store)
    assert {env.reference(task_id).proved_by for task_id in env.task_ids()} == {None}
    assert project.run_cli("show", pin, "--json").json["proved_by"] == {"not recorded": len(env)}
    assert "CP-SAT" not in project.run_cli("show", pin).out


TASK = build_night_task(7, [])


def build_record(reference_shifts, baseline_shifts, **fields):
    """Return an unproven record in which Ana, the cheaper person, works the given numbers of the 7 shifts."""
    roster, baseline = (
        build_roster(TASK, [day < count for day in range(7)]) for count in (reference_shifts, baseline_shifts)
    )
    cost, baseline_cost = (Inspector(TASK).inspect_roster(candidate).measures.cost for candidate in (roster, baseline))
    record = replace(
        solve(TASK, 10),
        status="FEASIBLE",
        proved_by=None,
        baseline_proved_by=None,
        objective_value=cost,
        best_objective_bound=0,
        roster=roster,
        solution_hash=hash_roster(roster),
        baseline_status="FEASIBLE",
        baseline_cost=baseline_cost,
        baseline_roster=baseline,
    )
    return replace(record, **fields)


def solve_with_results(monkeypatch, first, retry):
    monkeypatch.setattr(solve_job, "solve", Mock(side_effect=[first, retry]))
    record, try_count = solve_job.solve_with_retry(TASK, 10)
    assert (try_count, list(find_disagreements(Inspector(TASK), record, Scoring()))) == (2, [])
    return record


@pytest.mark.parametrize(
    ("first", "retry"), [((6, 1), (5, 2)), ((6, 2), (5, 1)), ((5, 1), (6, 2)), ((5, 2), (6, 1))], ids=str
)
def test_retry_keeps_best_rosters(monkeypatch, first, retry):
    record = solve_with_results(monkeypatch, build_record(*first, best_objective_bound=100), build_record(*retry))
    expected = build_record(6, 1)
    assert (record.roster, record.baseline_roster) == (expected.roster, expected.baseline_roster)
    assert (record.status, record.baseline_status, record.best_objective_bound) == ("FEASIBLE", "FEASIBLE", 100)


def test_retry_keeps_both_proofs(monkeypatch):
    optimum = solve(TASK, 10)
    first = build_record(7, 2, status="OPTIMAL", proved_by="lp_bound", best_objective_bound=optimum.objective_value)
    retry = build_record(5, 0, baseline_status="OPTIMAL", baseline_proved_by="cp_sat")
    record = solve_with_results(monkeypatch, first, retry)
    assert (record.status, record.proved_by, record.roster) == ("OPTIMAL", "lp_bound", optimum.roster)
    assert (record.baseline_status, record.baseline_proved_by) == ("OPTIMAL", "cp_sat")
    assert record.baseline_cost == optimum.baseline_cost


def test_failed_retry_changes_nothing(monkeypatch):
    first = build_record(6, 1)
    retry = Reference(
        status="UNKNOWN", objective=first.objective, solver=first.solver, model_version=first.model_version
    )
    assert solve_with_results(monkeypatch, first, retry) == first
