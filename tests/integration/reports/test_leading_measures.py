"""Gate pass rate, optimal rate, pass^k, levels, ties and stats in `rota report` and `rota score`, computed by hand."""

import json
import re

import pytest
from msgspec.structs import replace

from rota_assets.adapters.metrics import METRIC_NAMES, get_metrics
from rota_assets.world.episode import EpisodeStats
from tests.support.episode_files import write_episodes
from tests.support.projects import FILES, ProjectDirectory, load_case


@pytest.fixture(scope="module")
def levelled(tmp_path_factory):
    """A version with the shops `a` and `b` at level 2, and the repair `c` at level 10."""
    project = ProjectDirectory(tmp_path_factory.mktemp("levelled"), own=FILES)
    for task_id, case, level in (("a", "shop", 2), ("b", "shop", 2), ("c", "repair-week", 10)):
        fields = load_case(case) | {"id": task_id, "level": level}
        fields["staff"][0]["wage"] += task_id == "b"  # a version has no duplicate tasks
        project.write_file(f"tasks/{task_id}.json", fields)
    project.build_version()
    return project


@pytest.fixture
def paths(levelled, tmp_path):
    """In `model`, `a` totals 1, 1, 0 and 0; `b` totals 0 twice; and `c` totals 1, 1 and, without a report, 0.75."""
    env = levelled.load_version("own@1")
    a, b, c = map(env.reference_episode, "abc")
    dearest = replace(a, roster=env.reference("a").baseline_roster)  # it passes the gates, and is not optimal
    episodes = [
        replace(c, stats=EpisodeStats(10, 0, "report_submitted", 1000, 50)),
        *(a, a, dearest, replace(a, roster={})),
        replace(b, roster={}, stats=EpisodeStats(100, 7, "step_limit")),
        replace(b, roster={}, stats={"steps": "many", "refused_calls": 2, "ended_by": ["<b>"]}),
        replace(c, stats=EpisodeStats(13, 3, "report_submitted", 3000, 150)),
        replace(c, report=None, stats="none"),
    ]
    return write_episodes(tmp_path, "model", episodes), write_episodes(tmp_path, "perfect", [a, b, c])


def list_means(summary):
    return [summary[key]["mean"] for key in ("gate_pass_rate", "optimal_rate", "total")]


def test_report_values(levelled, paths):
    model, perfect = levelled.run_cli("report", "own@1", *paths, "--json").json["models"]
    assert list(model)[:3] == ["gate_pass_rate", "optimal_rate", "total"]
    assert list_means(model) == pytest.approx([(3 / 4 + 1) / 3, (2 / 4 + 1) / 3, (2 / 4 + 2.75 / 3) / 3])
    assert model["gates"]["all"] == pytest.approx(model["gate_pass_rate"]["mean"])
    assert model["pass_k"] == pytest.approx({"1": (2 / 4 + 2 / 3) / 3, "2": (1 / 6 + 1 / 3) / 3})
    assert model["ties"] == {"share": 1 / 3, "tied": 1, "tasks": 3}
    assert list(model["by_level"]) == ["2", "10"]
    assert list_means(model["by_level"]["2"]) == [3 / 8, 1 / 4, 1 / 4]
    assert list_means(model["by_level"]["10"]) == pytest.approx([1, 1, 2.75 / 3])
    # The Clopper-Pearson limit for 3 of 3 is 0.025 ** (1 / 3).
    assert perfect["optimal_rate"] == pytest.approx({"mean": 1, "low": 0.292, "high": 1}, abs=0.03)


def test_report_stats(levelled, paths):
    model, perfect = levelled.run_cli("report", "own@1", *paths, "--json").json["models"]
    assert model["stats"] == {
        "steps": {"episodes": 3, "mean": 41, "max": 100},
        "refused_calls": {"episodes": 4, "mean": 3, "max": 7},
        "input_tokens": {"episodes": 2, "mean": 2000, "max": 3000},
        "output_tokens": {"episodes": 2, "mean": 100, "max": 150},
        "ended_by": {"report_submitted": 2, "step_limit": 1},
    }
    assert perfect["stats"]["input_tokens"] == {"episodes": 0, "mean": None, "max": None}


def test_paired_optimal_rate(levelled, paths):
    [pair] = levelled.run_cli("report", "own@1", *paths, "--json").json["pairs"]
    optimal = pair["optimal_rate"]
    assert [optimal[key] for key in ("first_mean", "second_mean", "better", "same", "worse")] == [0.5, 1, 2, 1, 0]
    assert optimal["difference"]["low"] < 0 < optimal["difference"]["mean"] == 0.5
    assert pair["better"] == 3


def test_every_output_has_the_same_order(levelled, paths, tmp_path):
    report = levelled.run_cli("report", "own@1", *paths, "--html", tmp_path / "page.html").out
    page = (tmp_path / "page.html").read_text()
    for text in (report, page, levelled.run_cli("score", "own@1", paths[0]).out):
        assert re.search(r"(?s)gate pass rate\D+0\.583.*optimal rate\D+0\.500.*mean.*0\.472.*pass\^2\D+0\.16", text)
        assert "0.333 (1 of 3 tasks)" in text
    for text in (report, page):
        assert "By level" in text
        assert "33.3% (1 of 3)" in text


def test_task_view_has_level_and_direct_fix(levelled):
    reference = levelled.load_version("own@1").reference("c")
    text = levelled.run_cli("show", "own@1", "--task", "c").out
    assert "Level 10." in " ".join(text.split())
    assert re.search(rf"\nreference .*\ndirect fix +OPTIMAL +0 +{reference.direct_cost} .*\nbaseline ", text)
    assert "direct fix" not in levelled.run_cli("show", "own@1", "--task", "a").out


def test_metrics_have_optimal(levelled, paths):
    env = levelled.load_version("own@1")
    metrics = [get_metrics(env.score(json.loads(line))) for line in paths[0].read_text().splitlines()]
    assert [row["optimal"] for row in metrics] == [1, 1, 1, 0, 0, 0, 0, 1, 1]
    assert tuple(metrics[0]) == METRIC_NAMES
