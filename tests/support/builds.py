"""Run builds in this process, inject faults into them, and inspect their results."""

import dagster as dg
import polars as pl

from rota_assets.defs.assemble import build_definitions
from rota_assets.families.registry import load_family
from rota_assets.pipeline.jobs import solve as solve_job
from rota_assets.pipeline.plan import STAGES
from rota_assets.pipeline.project import Project
from rota_assets.solver.solve import solve
from rota_assets.world.reference import Reference

# Appended to the shop family's module: other tasks under the same declared version.
FIVE_STAFF_EDIT = """
import dataclasses, msgspec

def _generate_with_five_staff(knobs, draws, generate=WEEKLY_ROTA.generate):
    return generate(msgspec.structs.replace(knobs, staff=5), draws)

WEEKLY_ROTA = dataclasses.replace(WEEKLY_ROTA, generate=_generate_with_five_staff)
"""


def generate_shop_task(split, seed):
    """Return the task that the `SHOP` spec generates for `seed` of `split`."""
    family = load_family("weekly-rota")
    return family.generate_task(family.parse_knobs({"preset": "easy"}), split, seed)


def patch_references(monkeypatch, split, transforms_by_seed):
    """Pass the solver's references for some `SHOP` seeds of `split` through the functions in `transforms_by_seed`."""
    transforms = {generate_shop_task(split, seed).id: transform for seed, transform in transforms_by_seed.items()}

    def solve_and_transform(task, *arguments):
        reference = solve(task, *arguments)
        return transforms[task.id](reference) if task.id in transforms else reference

    monkeypatch.setattr(solve_job, "solve", solve_and_transform)


def remove_roster(reference, status="UNKNOWN"):
    """Return the record that the solver of `reference` would give if it had ended with `status` and no roster."""
    return Reference(status=status, objective="cost", solver=reference.solver, model_version="1")


def read_stored_table(project, name, table):
    """Read `table` from the only version of the environment `name` in `project`."""
    [path] = project.glob_store(f"{name}/data/*/{table}.parquet")
    return pl.read_parquet(path)


def assert_build_fails(project, status, *expected_messages):
    """Assert that building `project` exits with `status`, prints `expected_messages` and publishes nothing."""
    assert expected_messages
    assert all(expected_messages), "an empty message matches any output"
    result = project.try_build()
    assert (result.status, result.json, project.glob_store("*/versions/*")) == (status, [], []), result.err
    assert [message for message in expected_messages if message not in result.err] == [], result.err
    assert "Traceback" not in result.err


def materialize_stages(project, *stages, tags=None, shard_size=0):
    """Materialise `stages`, by default all, of the environment `shop` in one run, as the UI or a sensor does."""
    job = build_definitions(Project(project.root)).resolve_job_def("build_shop")
    return job.execute_in_process(
        {"resources": {"compute": {"config": {"workers": 1, "shard_size": shard_size}}}},
        asset_selection=[dg.AssetKey(["shop", stage]) for stage in stages or STAGES],
        tags=tags,
        raise_on_error=False,
    )


def get_failure_message(run_result):
    """Return the message of the only failed step in `run_result`."""
    [event] = run_result.get_step_failure_events()
    return event.step_failure_data.user_failure_data.description


def append_to_source(project, relative_path, text):
    """Append `text` to a file in the copied package of `project`, and return a function that reverts the edit."""
    path = project.root / "source/rota_assets" / relative_path
    original = path.read_bytes()
    path.write_bytes(original + f"\n{text}\n".encode())
    return lambda: path.write_bytes(original)
