"""Reading specs, and creating them with `rota init`."""

import dagster as dg
import pytest

from rota_assets.defs.assemble import build_definitions
from rota_assets.pipeline.project import Project
from tests.support.builds import assert_build_fails
from tests.support.projects import FILES, SHOP, ProjectDirectory

INVALID_SPECS = [
    (SHOP.replace("[splits]", "[split]"), "unknown key 'split'; did you mean 'splits'?"),
    (SHOP + "staf = 5", "generator: unknown key 'staf'; did you mean 'staff'?"),
    (SHOP + "staff = 0", "generator.staff: expected `int` >= 2"),
    (SHOP.replace("easy", "eazy"), "unknown preset 'eazy'"),
    (SHOP.replace("weekly-rota", "weekly"), "unknown family 'weekly'"),
    (SHOP.replace("= 6", "= 6 000"), "line 4"),
    (SHOP.replace("train", '"../up"'), "'../up' must be"),
    (SHOP + '[scoring]\ncost = "gaps"', "scoring.cost: unknown value 'gaps'"),
    (SHOP + "[scoring.weights]\ncost = 0.5", "the weights add up to 0.5"),
    (SHOP + "[solver]\nmax_deterministic_time = nan", "solver.max_deterministic_time"),
    (SHOP + '[automation]\nrebuild_cron = "nightly"', "automation.rebuild_cron: 'nightly'"),
    ('family = "weekly-rota"', "no tasks are requested"),
    (FILES, "'tasks/*.json' matches no file"),
]


@pytest.mark.parametrize(("spec", "expected_message"), INVALID_SPECS, ids=range(len(INVALID_SPECS)))
def test_invalid_spec_is_explained(project, spec, expected_message):
    project.write_spec("bad", spec)
    assert_build_fails(project, 2, "bad.toml: ", expected_message)


def test_invalid_spec_is_isolated(project, built):
    """The valid spec has a byte order mark, CRLF line endings and other letter cases."""
    project.write_spec("a-bad", "family =")
    project.write_spec("a_bad", SHOP)
    project.write_spec(
        "shop",
        '\ufeffFamily = "Weekly Rota"\r\nSalt = ""\r\n[Splits]\r\nTest = "3"\r\nTRAIN = 6\r\n'
        '[Generator]\r\nPreset = "Easy"\r\n',
    )
    result = project.try_build()
    assert (result.status, [version["digest"] for version in result.json]) == (2, [built.load_version("shop@1").digest])
    assert "collides with 'a-bad'" in result.err
    dg.Definitions.validate_loadable(build_definitions(Project(project.root)))
    assert project.try_build("shop").status == 0
    assert "unknown environment 'shoop'; did you mean 'shop'?" in project.try_build("shoop").err


def test_project_without_specs(tmp_path):
    result = ProjectDirectory(tmp_path).run_cli("build")
    expected_error = (
        f"rota: {tmp_path / 'environments'} holds no NAME.toml spec; run `rota init`, or change directory\n"
    )
    assert (result.status, result.err) == (2, expected_error)


def test_init_overwrites_nothing(tmp_path):
    """It also gives each project its own salt."""
    first, second = ProjectDirectory(tmp_path / "first"), ProjectDirectory(tmp_path / "second")
    existing_spec = first.write_spec("shop-rota", SHOP)
    first_paths, second_paths = (set(project.run_cli("init", "--json").json["written"]) for project in (first, second))
    assert second_paths - first_paths == {"environments/shop-rota.toml"}
    assert {"workspace.yaml", "dagster_home/dagster.yaml"} < first_paths
    assert existing_spec.read_text() == SHOP
    assert len({(project.root / "environments/ward-repair-small.toml").read_text() for project in (first, second)}) == 2
    assert first.run_cli("init", "--json").json["written"] == []
