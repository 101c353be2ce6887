"""Builds with levels and with knobs for one split, and what their versions record."""

from collections import Counter

import polars as pl
import pytest

from rota_assets import InputError
from rota_assets.families.levels.knobs import LevelKnobs
from rota_assets.pipeline.streams import divide_split
from tests.support.builds import assert_build_fails, read_stored_table
from tests.support.projects import FILES, SHOP, ProjectDirectory

CURRICULUM = 'family = "roster-repair"\nsalt = ""\n[splits]\ntrain = 5\ntest = 4\n[generator]\nlevel = [2, 1]\n'


@pytest.fixture(scope="module")
def curriculum(tmp_path_factory):
    project = ProjectDirectory(tmp_path_factory.mktemp("levels"), mixed=CURRICULUM)
    project.build_version()
    return project


def test_levels_are_mixed_evenly(curriculum):
    env = curriculum.load_version("mixed@1")
    assert env.levels == [1, 2]
    counts = {split: Counter(task.level for task in env.tasks(split)) for split in env.splits}
    assert counts == {"test": {1: 2, 2: 2}, "train": {1: 3, 2: 2}}
    assert env.task_ids("train", level=2) == [task.id for task in env.tasks("train") if task.level == 2]
    assert env.task_ids(level=1) == [task.id for task in env.tasks() if task.level == 1]
    with pytest.raises(InputError, match="no task of level 7; its levels are 1, 2"):
        env.task_ids("test", level=7)


def test_version_without_levels(built):
    env = built.load_version("shop@1")
    assert env.levels == []
    with pytest.raises(InputError, match="its tasks have no levels"):
        env.task_ids(level=1)


def test_card_has_policies_by_level(curriculum):
    card = curriculum.run_cli("show", "mixed@1", "--json").json
    results = {(result["level"], result["policy"]): result for result in card["policy_results"]}
    assert card["levels"] == {"1": 5, "2": 4}
    assert [results[level, "local_search"]["tasks"] for level in (None, 1, 2)] == [9, 5, 4]
    assert {name for level, name in results if level == 2} == {"baseline", "direct_fix", "greedy", "local_search"}
    quick_fix = results[1, "baseline"]
    assert [quick_fix[name] for name in ("gate_pass_rate", "optimal_rate", "mean")] == pytest.approx([1, 0, 0.6])
    assert "greedy with local search" in curriculum.run_cli("show", "mixed@1").out


def test_seeds_are_selected_by_measures(project, monkeypatch):
    """The selection sees each policy's result, and does not depend on the shard size."""
    seen_policies = set()

    def accepts_seed(knobs, measures):
        seen_policies.update(name for name, result in measures.policies.items() if result)
        assert all(result is None or result >= measures.reference for result in measures.policies.values())
        return measures.direct_cost % 3 > 0

    monkeypatch.setattr(LevelKnobs, "accepts_seed", accepts_seed)
    project.write_spec("mixed", CURRICULUM)
    pin = project.build_version()["pin"]
    seeds = read_stored_table(project, "mixed", "seeds")
    remainders = dict(seeds.group_by("outcome").agg((pl.col("direct_cost") % 3).unique().sort()).iter_rows())
    assert (remainders["difficulty"], 0 in remainders["delivered"]) == ([0], False)
    assert seen_policies == {"greedy", "local_search"}
    assert project.build_version("--shard-size", 3)["pin"] == pin


@pytest.mark.parametrize("task_count", [1, 7, 10, 33, 200])
def test_streams_share_the_split(task_count):
    streams = list(divide_split("test", task_count, LevelKnobs(level=tuple(range(1, 11)), short_handed=0.15)))
    counts = [stream.task_count for stream in streams]
    assert (sum(counts), max(counts) - min(counts) <= 1) == (task_count, True)
    assert sum(stream.short_handed_count for stream in streams) == int(task_count * 0.15 + 0.5)


def test_override_keeps_test_split(copy):
    copy.write_spec("shop", SHOP + "[overrides.Train]\nSTAFF = 5\n")
    copy.build_version("shop")
    before, after = copy.load_version("shop@1"), copy.load_version("shop@2")
    assert after.task_ids("test") == before.task_ids("test")
    assert {len(task.staff) for task in after.tasks("train")} == {5}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (SHOP + "[overrides.trian]\nstaff = 5\n", "overrides: unknown split 'trian'; did you mean 'train'?"),
        (SHOP + "[overrides.train]\nstaf = 5\n", "overrides.train: generator: unknown key 'staf'"),
        (SHOP + "[overrides.train]\nbase = 5\n", "overrides.train: generator: unknown key 'base'"),
        (CURRICULUM + '[overrides.train]\nbase = "ward.json"\n', "apply to all splits"),
        (FILES + "[overrides.test]\nstaff = 5\n", "the files family has no knobs"),
    ],
    ids=range(5),
)
def test_invalid_override(project, spec, message):
    project.write_spec("bad", spec)
    assert_build_fails(project, 2, message)
