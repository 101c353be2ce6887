"""Which seeds and task files a build delivers, drops or refuses."""

import os
from operator import itemgetter

import pytest
from msgspec.structs import replace

from rota_assets.pipeline.jobs import generate as generate_job
from rota_assets.pipeline.jobs import solve as solve_job
from rota_assets.pipeline.jobs.rows import build_task_row
from rota_assets.solver.settings import build_solver_record
from rota_assets.world.reference import Reference
from tests.support.builds import (
    assert_build_fails,
    generate_shop_task,
    get_failure_message,
    materialize_stages,
    patch_references,
    read_stored_table,
    remove_roster,
)
from tests.support.projects import FILES, SHOP, WARD, load_case


def test_dropped_seeds_are_replaced(project, monkeypatch):
    """The seeds table also records the outcome of every seed."""
    time_limits, duplicate_task = [], generate_shop_task("test", 0)

    def fail_first_try(reference):
        time_limits.append(reference.solver["max_deterministic_time"])
        return reference if len(time_limits) > 1 else remove_roster(reference)

    def remove_saving(reference):
        baseline = {"baseline_cost": reference.objective_value, "baseline_roster": reference.roster}
        return replace(reference, baseline_status="FEASIBLE", **baseline)

    def build_duplicate_row(task, *key):
        return build_task_row(duplicate_task if key == ("train", 3) else task, *key)

    patch_references(monkeypatch, "train", {0: remove_roster, 1: fail_first_try, 2: remove_saving})
    monkeypatch.setattr(generate_job, "build_task_row", build_duplicate_row)
    project.write_spec("shop", SHOP)

    assert itemgetter("tasks", "dropped")(project.build_version()) == (9, 3)
    seeds = read_stored_table(project, "shop", "seeds").filter(split="train")
    assert seeds["seed"].to_list() == list(range(9))
    assert seeds["outcome"].to_list() == ["unknown", "delivered", "no_saving", "duplicate", *["delivered"] * 5]
    assert seeds["tries"].to_list()[:4] == [2, 2, 2, 1]
    assert time_limits == [10, 50]
    assert duplicate_task.id in project.load_version("shop@1").task_ids("test")


def test_short_handed_share_is_exact(project):
    project.write_spec("ward", WARD.replace("train = 10", "train = 40").replace("test = 4", "test = 20"))
    assert project.build_version()["dropped"] > 0
    env = project.load_version("ward@1")
    references = {split: [env.reference(task_id) for task_id in env.task_ids(split)] for split in env.splits}
    assert [sum(reference.open > 0 for reference in references[split]) for split in ("test", "train")] == [3, 6]
    for reference in references["train"]:
        assert reference.baseline_cost > reference.objective_value
        assert env.score({"task": reference.task_id, "roster": env.task(reference.task_id).initial_roster}).total == 0


def test_unfillable_split_is_explained(project, monkeypatch):
    def find_no_roster(task, time_limit, *_):
        return Reference(status="UNKNOWN", objective="", solver=build_solver_record(time_limit), model_version="1")

    monkeypatch.setattr(solve_job, "solve", find_no_roster)
    project.write_spec("shop", SHOP)
    assert_build_fails(project, 1, "130 seeds gave only 0 of the 3 tasks requested for test", "130 unknown")


@pytest.mark.parametrize(
    ("second_task", "status", "expected_message"),
    [
        (load_case("shop-infeasible"), 1, "tasks/b.json (task shop-infeasible) gets no reference: it is INFEASIBLE"),
        (load_case("shop") | {"id": "copy"}, 2, "tasks/a.json and tasks/b.json are the same task"),
        (load_case("shop") | {"rules": []}, 2, "both have the id 'shop'"),
        (load_case("shop") | {"dayz": 7}, 2, "tasks/b.json: unknown key 'dayz'"),
    ],
    ids=["infeasible", "same content", "same id", "malformed"],
)
def test_unusable_file_is_named(project, second_task, status, expected_message):
    project.write_file("tasks/a.json", load_case("shop"))
    project.write_file("tasks/b.json", second_task)
    project.write_spec("files", FILES)
    assert_build_fails(project, status, expected_message)


def test_non_utf8_file_name_is_refused(project):
    project.write_file(os.fsdecode(b"tasks/M\xe4rz.json"), load_case("shop"))
    project.write_spec("files", FILES)
    assert_build_fails(project, 2, "has a name that is not UTF-8")


def test_zero_cost_file(project):
    """It is delivered although it has no saving, but `ratio` cannot score it."""
    shop, ratio_spec = load_case("shop"), FILES + '[scoring]\ncost = "ratio"\n'
    project.write_file("tasks/free.json", shop | {"staff": [person | {"wage": 0} for person in shop["staff"]]})
    project.write_spec("shop", ratio_spec)
    assert_build_fails(project, 2, "shop.toml: scoring.cost", "costs nothing")
    project.write_spec("shop", FILES)
    assert project.build_version()["tasks"] == 1
    project.write_file("tasks/another.json", shop | {"id": "paid"})
    assert itemgetter("tasks", "solved")(project.build_version()) == (2, 1)

    # After a change of the scoring, the sensor runs only the last two stages.
    project.write_spec("shop", ratio_spec)
    assert "costs nothing" in get_failure_message(materialize_stages(project, "verification", "version"))


def test_cost_above_the_limit_is_refused(project):
    rules = [{"kind": "min_total_minutes", "limit": 10**7, "weight": 10**9}] * 300
    project.write_file("tasks/shop.json", load_case("shop") | {"rules": rules})
    project.write_spec("own", FILES)
    assert_build_fails(project, 2, "tasks/shop.json: a roster costs more than the limit")
