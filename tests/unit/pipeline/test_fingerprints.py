"""An edit changes the fingerprints of exactly the stages downstream of it."""

import pytest

from rota_assets.core.errors import InputError, RotaError
from rota_assets.pipeline import plan as plan_module
from rota_assets.pipeline.execution.fingerprints import PACKAGE, CodeScope, SourceSnapshot
from rota_assets.pipeline.execution.workers import run_job
from rota_assets.pipeline.plan import SHARED_CODE, SOLVE_CODE, STAGES, Plan
from rota_assets.pipeline.project import Project
from tests.support.projects import FILES, SHOP, load_case


def get_fingerprints(project, name="shop"):
    plan = Plan(Project(project.root), name)
    return {stage: plan.get_fingerprint(stage) for stage in STAGES}


def find_first_changed_stage(before, after):
    changed_stages = tuple(stage for stage in STAGES if before[stage] != after[stage])
    assert changed_stages == STAGES[len(STAGES) - len(changed_stages) :]
    return changed_stages[0] if changed_stages else None


def create_edited_snapshot(module):
    snapshot = SourceSnapshot()
    files = snapshot.load_package(PACKAGE)
    path, content = files[module]
    files[module] = path, content + b"# edited\n"
    return snapshot


@pytest.mark.parametrize(
    ("module", "generated_stage", "files_stage"),
    [
        ("core.canonical", "tasks", "tasks"),
        ("world.task", "tasks", "tasks"),
        ("parsing.task_file", "tasks", "tasks"),
        ("parsing.nrp", "tasks", "tasks"),
        ("pipeline.shards", "tasks", "tasks"),
        ("pipeline.stages.generate", "tasks", "tasks"),
        ("families.weekly_rota", "tasks", None),
        ("families.roster_construction", "tasks", None),
        ("families.roster_repair", None, None),
        ("families.wards.history", None, None),
        ("solver.formulation.rules", "references", "references"),
        ("solver.optimization.cpsat", "references", "references"),
        ("solver.settings", "references", "references"),
        ("pipeline.stages.seed_selection", "references", "references"),
        ("pipeline.manifests", "references", "references"),
        ("textbook.highs", "verification", "verification"),
        ("verifier", "verification", "verification"),
        ("verifier.hard_rules", "verification", "verification"),
        ("verifier.honesty", "verification", "verification"),
        ("validation.neighbours", "verification", "verification"),
        ("pipeline.stages.checks", "verification", "verification"),
        ("validation.probes", "version", "version"),
        ("interaction.wording", "version", "version"),
        ("pipeline.stages.version_content", "version", "version"),
        ("store.publish", "version", "version"),
        ("cli.main", None, None),
    ],
)
def test_code_edit(project, monkeypatch, module, generated_stage, files_stage):
    project.write_spec("shop", SHOP)
    project.write_spec("files", FILES)
    project.write_file("tasks/shop.json", load_case("shop"))
    before = [get_fingerprints(project, name) for name in ("shop", "files")]
    monkeypatch.setattr(plan_module, "LOADED_SOURCES", create_edited_snapshot(f"{PACKAGE}.{module}"))
    after = [get_fingerprints(project, name) for name in ("shop", "files")]
    assert list(map(find_first_changed_stage, before, after, strict=True)) == [generated_stage, files_stage]


def test_no_result_module_is_uncovered():
    """A module that is imported by name, or only in a subprocess, would otherwise escape every fingerprint."""
    snapshot = SourceSnapshot()
    covered_modules = {module for code in SHARED_CODE for module, _ in snapshot._walk_imports(code)}
    prefixes = tuple(f"{PACKAGE}.{name}" for name in ("solver", "validation", "pipeline.stages"))
    assert {
        module for module in snapshot.load_package(PACKAGE) if module.startswith(prefixes)
    } - covered_modules == set()


@pytest.mark.parametrize(
    ("spec", "expected_stage"),
    [
        (SHOP + "# a comment", None),
        (SHOP + '[automation]\non_change = "mark"', None),
        (SHOP.replace('salt = ""', 'salt = "x"'), "tasks"),
        (SHOP + "staff = 5", "tasks"),
        (SHOP + "[solver]\nmax_deterministic_time = 5", "references"),
        (SHOP + '[scoring]\ncost = "ratio"', "verification"),
    ],
    ids=["comment", "automation", "salt", "generator", "solver", "scoring"],
)
def test_spec_edit(project, spec, expected_stage):
    project.write_spec("shop", SHOP)
    before = get_fingerprints(project)
    project.write_spec("shop", spec)
    assert find_first_changed_stage(before, get_fingerprints(project)) == expected_stage


@pytest.mark.parametrize("module", ["rota_assets.pipeline.jobs.absent", "rota_absent_package.family"])
def test_missing_module_is_an_error(module):
    with pytest.raises(InputError, match=f"the module {module} has no source file"):
        SourceSnapshot().hash_code(CodeScope((module,)))


def test_snapshot_of_a_broken_plugin(tmp_path, monkeypatch):
    """A file with a syntax error has a hash, and the hash is of the file as it was first read."""
    path, code = tmp_path / "rota_broken_plugin.py", CodeScope(("rota_broken_plugin",))
    path.write_text("def broken((")
    monkeypatch.syspath_prepend(tmp_path)
    snapshot = SourceSnapshot()
    snapshot.load_package("rota_broken_plugin")
    expected_hash = SourceSnapshot().hash_code(code)
    path.write_text("def fixed(): pass")
    assert snapshot.hash_code(code) == expected_hash != snapshot.read_again().hash_code(code)
    with pytest.raises(RotaError, match="changed after this process started"):
        snapshot.require_unedited(code)


def test_worker_refuses_other_code():
    with pytest.raises(RotaError, match="refused: a worker has other code"):
        run_job(SOLVE_CODE, "another hash", ([], 1.0))
