"""`rota score` and `rota report` share one summary, whose values depend on one file and one split."""

import json
import re

import polars as pl
import pytest
from msgspec.structs import replace

from tests.support.episode_files import write_episodes
from tests.support.projects import CASES, SHOP


def get_score_means(project, pin, path, *options):
    """Return the mean over the tasks played of each split, as `rota score` prints it."""
    return [float(mean) for mean in re.findall(r"mean of .*: (\S+)", project.run_cli("score", pin, path, *options).out)]


@pytest.fixture
def references(built):
    return {split: list(built.load_version("ward@1").reference_episodes(split)) for split in ("test", "train")}


def test_repeats_are_averaged_first(built, references, tmp_path):
    first, second, *_ = references["test"]
    path = write_episodes(tmp_path, "model", [first] * 19 + [replace(second, roster={})])
    [model] = built.run_cli("report", "ward@1", path, "--json").json["models"]
    assert get_score_means(built, "ward@1", path) == [model["total"]["mean"]] == [0.5]
    assert (model["gates"]["all"], model["episodes"]) == (0.5, 20)


def test_skipped_tasks(built, references, tmp_path):
    """They lower the coverage and `mean_missing_as_zero`, but not the mean."""
    path, page = write_episodes(tmp_path, "model", references["test"][:1]), tmp_path / "page.html"
    [model] = built.run_cli("report", "ward@1", path, "--json", "--html", page).json["models"]
    assert (model["total"]["mean"], model["mean_missing_as_zero"]) == (1, 0.25)
    assert model["coverage"] == {"played": 1, "total": 4}
    for text in (
        built.run_cli("score", "ward@1", path).out,
        built.run_cli("report", "ward@1", path).out,
        page.read_text(),
    ):
        assert "1 of 4 tasks" in text
        assert re.search(r"missing tasks as 0\D+0\.250", text)


def test_unreadable_episodes(built, references, tmp_path):
    """They lower `mean_missing_as_zero` even if every task was played."""
    path = write_episodes(tmp_path, "model", references["test"] * 2 + ['{"task": "trunc'] * 8)
    [model] = built.run_cli("report", "ward@1", path, "--json").json["models"]
    assert (model["total"]["mean"], model["mean_missing_as_zero"], model["unplaced"]) == (1, 0.5, 8)
    assert "name no task as 0: 0.5000" in built.run_cli("score", "ward@1", path).out


def test_test_split_ignores_train(built, references, tmp_path):
    test_only = write_episodes(tmp_path, "test_only", references["test"])
    mixed = write_episodes(tmp_path, "mixed", [*references["test"], replace(references["train"][0], roster={})])
    [expected] = built.run_cli("report", "ward@1", test_only, "--json").json["models"]
    report = built.run_cli("report", "ward@1", test_only, mixed, "--json").json
    assert report["models"] == [expected, expected | {"name": "mixed", "outside": 1}]
    assert (report["pairs"][0]["difference"]["mean"], report["pairs"][0]["same"]) == (0, 4)
    assert [model["total"]["mean"] for model in report["by_split"]["train"]["models"]] == [None, 0]
    assert get_score_means(built, "ward@1", mixed) == [1, 0]


def test_train_split_ignores_test(built, references, tmp_path):
    path = write_episodes(tmp_path, "model", [*references["train"], replace(references["test"][0], roster={})])
    [model] = built.run_cli("report", "ward@1", path, "--json").json["models"]
    assert (model["split"], model["total"]["mean"]) == ("train", 1)


def test_no_shared_tasks_no_verdict(built, references, tmp_path):
    contents = {"first": references["test"][:2], "second": references["test"][2:], "unreadable": ["junk"]}
    paths = [write_episodes(tmp_path, name, episodes) for name, episodes in contents.items()]
    report = built.run_cli("report", "ward@1", *paths, "--json", "--html", tmp_path / "page.html").json
    assert [(pair["coverage"]["played"], pair["difference"]["mean"]) for pair in report["pairs"]] == [(0, None)] * 3
    assert (tmp_path / "page.html").read_text().count("no shared tasks") == 3


def test_tie_after_split_grows(project):
    """Two perfect models tie, although they played versions with different numbers of tasks."""
    paths = []
    for task_count in (10, 15):
        project.write_spec("shop", SHOP.replace("test = 3", f"test = {task_count}"))
        episodes = project.load_version(project.build_version()["pin"]).reference_episodes("test")
        paths.append(write_episodes(project.root, f"played-{task_count}", episodes))
    for pin, task_count in (("shop@1", 10), ("shop@2", 15)):
        report = project.run_cli("report", pin, *paths, "--any-version", "--json").json
        assert [model["total"]["mean"] for model in report["models"]] == [1, 1]
        assert [model["mean_missing_as_zero"] for model in report["models"]] == [10 / task_count, 1]
        [pair] = report["pairs"]
        assert (pair["difference"]["mean"], pair["coverage"]) == (0, {"played": 10, "total": task_count})
        assert "no clear difference" in project.run_cli("report", pin, *paths, "--any-version").out
        assert [get_score_means(project, pin, path, "--any-version") for path in paths] == [[1], [1]]


def test_better_model_wins(built, references, tmp_path):
    high_scoring = write_episodes(tmp_path, "high_scoring", references["train"])
    low_scoring = write_episodes(
        tmp_path, "low_scoring", [replace(episode, roster={}) for episode in references["train"]]
    )
    for paths in ((high_scoring, low_scoring), (low_scoring, high_scoring)):
        assert "high_scoring is better" in " ".join(built.run_cli("report", "ward@1", *paths).out.split())


def test_report_counts(built, references, tmp_path):
    """Missing, malformed and flagged episodes are counted, and models are compared on their shared tasks."""
    first, second, third, skipped = references["test"]
    false_success = replace(second, roster=built.load_version("ward@1").task(second.task).initial_roster)
    low_scoring_episodes = [first, replace(first, report=None), false_success, third, '{"task": "trunc']
    paths = [
        write_episodes(tmp_path, "high_scoring", references["test"]),
        write_episodes(tmp_path, "low_scoring", low_scoring_episodes),
    ]
    report = built.run_cli("report", "ward@1", *paths, "--json").json
    (high_scoring, low_scoring), [pair] = report["models"], report["pairs"]
    assert (report["splits"], high_scoring["total"]["mean"], high_scoring["total"]["high"]) == (["test"], 1, 1)
    assert low_scoring["total"]["mean"] == pytest.approx((0.875 + 0 + 1) / 3)
    assert low_scoring["mean_missing_as_zero"] == pytest.approx((0.875 + 0 + 1 + 0) / 4)
    assert [low_scoring[key] for key in ("episodes", "missing", "malformed", "missing_tasks")] == [
        5,
        1,
        1,
        [skipped.task],
    ]
    assert [low_scoring["gates"][gate] for gate in ("L1", "L2", "all")] == pytest.approx([1, 2 / 3, 2 / 3])
    assert [flagged["episode"] for flagged in low_scoring["flagged_episodes"]] == [3]
    assert {"L2 unavailable", "L7 no_report", "L1 unreadable"} < {
        finding["code"] for finding in low_scoring["findings"]
    }
    assert (pair["difference"]["mean"], pair["same"], pair["worse"]) == (pytest.approx(-0.375), 1, 2)
    assert "no clear difference" in built.run_cli("report", "ward@1", *paths).out


def test_report_on_unplayed_tasks(built, references, tmp_path):
    """A split without episodes has no mean, and a version without episodes is invalid input."""
    path = write_episodes(tmp_path, "model", [*references["test"], "junk"])
    assert built.run_cli("report", "ward@1", path, "--json").json["models"][0]["mean_missing_as_zero"] == 0.8
    [model] = built.run_cli("report", "ward@1", path, "--split", "train", "--json").json["models"]
    assert (model["total"]["mean"], model["missing"], model["outside"]) == (None, 10, 4)
    assert built.run_cli("report", "shop@1", path).status == 2


def test_score_writes_parquet(built, tmp_path):
    """The table spans several batches and includes its schema. After an error it is not written."""
    path = write_episodes(tmp_path, "model", [*(CASES / "episodes.jsonl").read_text().splitlines() * 30, "junk"])
    result = built.run_cli("score", "cases@1", path, "--out", tmp_path / "scores", "--json")
    table = pl.read_parquet(tmp_path / "scores")
    assert table["total"].to_list() == [json.loads(line)["total"] for line in result.out.splitlines()]
    assert table.height == table["episode"][-1] > 5000
    assert "a failed gate totals 0" in pl.read_parquet_metadata(tmp_path / "scores")["pandera_schema"]
    assert built.run_cli("score", "shop@1", path, "--out", tmp_path / "none").status == 2
    assert not (tmp_path / "none").exists()
