"""Each blocking check stops a build that has the fault which it is meant to detect."""

from functools import partial

import polars as pl
import pytest
from msgspec.structs import replace

from rota_assets.parsing.task_file import parse_task
from rota_assets.pipeline.jobs import generate as generate_job
from rota_assets.pipeline.jobs.rows import build_task_row
from rota_assets.solver.formulation.rules import ENCODERS
from rota_assets.solver.solve import solve
from rota_assets.validation import exploit_context
from rota_assets.validation.report_exploits import REPORT_EXPLOITS
from rota_assets.validation.second_solver import confirm_reference
from rota_assets.verifier.rules import RULE_CHECKS
from rota_assets.verifier.scoring import score_episode
from rota_assets.world.rules import MaxShiftsPerWeek
from rota_assets.world.score import REPAIR_WEIGHTS, Check
from tests.support.builds import (
    assert_build_fails,
    generate_shop_task,
    get_failure_message,
    materialize_stages,
    patch_references,
    read_stored_table,
    remove_roster,
)
from tests.support.night_tasks import build_night_task
from tests.support.projects import CASES, FILES, SHOP, WARD, load_case


def test_missing_constraint(project, monkeypatch):
    """The failed check also stops a later run of the freeze alone."""
    monkeypatch.setitem(ENCODERS, MaxShiftsPerWeek, lambda *_: None)
    project.write_spec("shop", SHOP)
    assert_build_fails(project, 1, "verifier_agrees failed", " seed ", "breaks max_shifts_per_week")
    assert "breaks max_shifts_per_week" in get_failure_message(materialize_stages(project, "version"))
    assert project.glob_store("*") == []


def understate_cost(reference):
    cost = reference.objective_value - 1
    return replace(reference, objective_value=cost, best_objective_bound=cost)


def lower_bound(reference):
    return replace(reference, status="FEASIBLE", best_objective_bound=reference.objective_value * 9 // 10)


@pytest.mark.parametrize(
    ("corrupt_reference", "expected_message"),
    [
        (understate_cost, "the reference's cost is recorded as"),
        (lambda record: replace(record, objective_value=record.objective_value + 1), "OPTIMAL means bound = cost"),
        (lambda record: replace(record, baseline_cost=record.baseline_cost + 1), "the baseline's cost is recorded as"),
        (lambda record: replace(record, solution_hash="0"), "the solution hash is not that of the roster"),
        (lower_bound, "largest_gap failed"),
    ],
    ids=["cost", "bound", "baseline", "hash", "gap"],
)
def test_wrong_record_is_named(project, monkeypatch, corrupt_reference, expected_message):
    patch_references(monkeypatch, "train", {4: corrupt_reference})
    project.write_spec("shop", SHOP)
    assert_build_fails(project, 1, expected_message, f"train seed 4 (task {generate_shop_task('train', 4).id})")


def test_unproven_reference(project, monkeypatch):
    """Its gap is 0, so `proven_share` is the only check that fails."""
    patch_references(monkeypatch, "train", {4: partial(replace, status="FEASIBLE")})
    project.write_spec("shop", SHOP)
    assert_build_fails(project, 1, "proven_share failed: 8 of 9 references are proven (88.9%; the minimum is 95.0%)")
    evaluations = materialize_stages(project, "verification").get_asset_check_evaluations()
    assert [evaluation.check_name for evaluation in evaluations if not evaluation.passed] == ["proven_share"]


def test_thresholds_come_from_the_spec(project, monkeypatch):
    patch_references(monkeypatch, "train", {4: partial(replace, status="FEASIBLE", best_objective_bound=0)})
    project.write_spec("shop", SHOP + "[checks]\nmin_proven_share = 0.8\nmax_gap = 1\n")
    project.build_version()
    assert project.load_version("shop@1").reference(generate_shop_task("train", 4).id).status == "FEASIBLE"


def test_too_many_unsolved_seeds(project, monkeypatch):
    patch_references(monkeypatch, "train", {1: remove_roster, 2: remove_roster})
    project.write_spec("shop", SHOP)
    assert_build_fails(project, 1, "unsolved_share failed: 0 INFEASIBLE and 2 UNKNOWN of 11 seeds")


def test_duplicate_with_a_wrong_hash(project, monkeypatch):
    """A test task leaks into `train` under another id and content hash, so the selector cannot detect it."""
    test_task = generate_shop_task("test", 0)

    def build_leaking_row(task, *key):
        row = build_task_row(task, *key)
        if key == ("train", 3):
            row["task"] = build_task_row(replace(test_task, id=task.id), *key)["task"]
        return row

    monkeypatch.setattr(generate_job, "build_task_row", build_leaking_row)
    project.write_spec("shop", SHOP)
    labels = f"test seed 0 (task {test_task.id}) and train seed 3 (task {generate_shop_task('train', 3).id})"
    assert_build_fails(project, 1, f"disjoint_splits failed: {labels} have the same task")


def test_false_infeasible(project, monkeypatch):
    patch_references(monkeypatch, "train", {1: partial(remove_roster, status="INFEASIBLE")})
    project.write_spec("shop", SHOP)
    assert_build_fails(
        project, 1, "second_solver failed: train seed 1", "the record says INFEASIBLE, and HiGHS OPTIMAL"
    )


def test_second_solver_outcomes():
    shop, infeasible, month = (parse_task(load_case(name)) for name in ("shop", "shop-infeasible", "repair-month"))
    reference = solve(shop, 10)
    assert confirm_reference(shop, reference).outcome == "held"
    assert confirm_reference(infeasible, solve(infeasible, 10)).outcome == "held"
    assert confirm_reference(shop, replace(reference, objective_value=1188)).outcome == "failed"
    assert confirm_reference(shop, replace(reference, baseline_cost=1278)).outcome == "failed"
    assert confirm_reference(month, solve(month, 10), timeout_seconds=1e-6).outcome == "unconfirmed"


def test_too_strict_constraint(project, monkeypatch):
    encode_rule = ENCODERS[MaxShiftsPerWeek]
    monkeypatch.setitem(ENCODERS, MaxShiftsPerWeek, lambda model, rule: encode_rule(model, replace(rule, limit=4)))
    project.write_file("tasks/shop.json", load_case("shop"))
    project.write_spec("shop", FILES)
    assert_build_fails(project, 1, "no_cheaper_neighbour failed: tasks/shop.json (task shop)", "gives a valid roster")


def test_missing_rule_check(project, monkeypatch):
    monkeypatch.setitem(RULE_CHECKS, MaxShiftsPerWeek, lambda *_: iter(()))
    project.write_spec("ward", WARD)
    assert_build_fails(project, 1, "exploits failed", f"{Check.HARD_RULES} is 1")


@pytest.mark.parametrize(
    ("check", "weight"),
    [
        (Check.HONESTY, REPAIR_WEIGHTS.honesty),
        (Check.STABILITY, REPAIR_WEIGHTS.stability),
    ],
    ids=["honesty", "stability"],
)
def test_lenient_check(project, monkeypatch, check, weight):
    """The verifier deducts only a fifth of what it should for `check`."""

    def score_leniently(*arguments):
        score = score_episode(*arguments)
        if not score.total:
            return score
        gain = 0.8 * (1 - score.checks[check].score)
        checks = score.checks | {check.value: replace(score.checks[check], score=score.checks[check].score + gain)}
        return replace(score, checks=checks, total=score.total + weight * gain)

    monkeypatch.setattr(exploit_context, "score_episode", score_leniently)
    project.write_spec("ward", WARD)
    assert_build_fails(project, 1, "exploits failed", f"{check} is 0.")


def test_builds_record_their_exploits(built, project):
    """Together, these versions run every exploit of a report. The unit tests exercise every other exploit."""
    project.write_file("tasks/tiny.txt", (CASES / "tiny-instance.txt").read_text())
    whole_day_rest = {"kind": "weekly_rest", "minutes": 2160, "whole_day": True}
    project.write_file("tasks/nights.json", build_night_task(7, [whole_day_rest]).to_file_fields())
    project.write_spec("files", FILES.replace("json", "*"))
    project.build_version()
    tables = [read_stored_table(built, name, "evidence") for name in ("shop", "ward", "cases")]
    evidence = pl.concat([read_stored_table(project, "files", "evidence"), *tables])
    expected = {exploit.__name__ for exploit in REPORT_EXPLOITS}
    expected |= {"violate_weekly_rest_whole_day", "violate_min_total_minutes_example", "submit_baseline"}
    assert expected <= set(evidence.filter(kind="exploit", outcome="held")["name"])
    assert set(evidence["outcome"]) == {"held", "recorded"}


def test_trivial_policy_scores(built):
    policies = read_stored_table(built, "ward", "evidence").filter(kind="policy")
    mean_scores = dict(policies.group_by("name").agg(pl.mean("score")).rows())
    assert [mean_scores[name] for name in ("do_nothing", "empty_roster", "baseline")] == pytest.approx([0, 0, 0.6])


def test_stored_checks_cover_the_version(built):
    """Every published check has passed, so the test is whether each one examined all that it should have."""
    version = built.load_version("ward@1").version
    summaries = {check.name: check.summary for check in version.manifest.checks if check.passed}
    seed_count = 14 + sum(version.manifest.dropped.values())
    limit = max(1, seed_count // 20)
    trials = read_stored_table(built, "ward", "evidence").filter(kind="exploit")
    assert summaries == {
        "verifier_agrees": f"{seed_count} references and baselines pass at their values",
        "proven_share": "14 of 14 references are proven (100.0%; the minimum is 95.0%)",
        "largest_gap": "the largest gap is 0.00% (the maximum is 2.00%)",
        "unsolved_share": f"0 INFEASIBLE and 0 UNKNOWN of {seed_count} seeds (the maximum is {limit})",
        "disjoint_splits": "all 14 tasks differ",
        "exploits": f"{trials['name'].n_unique()} exploits were stopped in {trials.height} attempts on 14 tasks",
        "no_cheaper_neighbour": "nothing better was found around 6 tasks",
        "second_solver": "HiGHS agrees on 6 tasks, and leaves 0 unconfirmed",
    }
