"""The views of a version whose tasks use every optional part of a task file."""

import json

import pytest

from rota_assets.interaction.episode_conversion import convert_to_answer
from rota_assets.parsing.task_file import parse_task
from rota_assets.reports.grid import build_grid
from rota_assets.reports.symbols import format_legend
from rota_assets.reports.terminal import render_block
from rota_assets.verifier.inspection import Inspector
from tests.support.described_wards import build_ward, get_date
from tests.support.play import assert_references_score_one
from tests.support.projects import FILES, ProjectDirectory


@pytest.fixture(scope="module")
def wards(tmp_path_factory):
    """In version 2, the repair has other premiums and leave, so that nobody can work its last morning."""
    project = ProjectDirectory(tmp_path_factory.mktemp("wards"), wards=FILES)
    repair = build_ward(is_repair=True)
    project.write_file("tasks/plan.json", build_ward(is_repair=False))
    project.write_file("tasks/repair.json", repair)
    project.build_version()
    repair["premiums"], repair["repair"]["agency"] = [], []
    for person in repair["staff"]:
        person["leave"] = [get_date(4)]
    project.write_file("tasks/repair.json", repair)
    project.build_version()
    return project


def test_grid_shows_history_and_availability(monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")  # a narrower terminal wraps the grid
    task = parse_task(build_ward(is_repair=True))
    roster = task.initial_roster | {get_date(1): {"long": ["Eli"], "night/lead": ["Cem"]}}
    rows = [" ".join(line.split()) for line in render_block([build_grid("", Inspector(task), roster)])]
    assert rows[3:] == [
        "Ada L L L . . . . |. . . . .",
        "Bo E . E . E . E |E * E E# E",
        "Cem . . . N/l . . . |N/l N/l N/l^ N/l N/l",
        "Dev . . . . . . . |. ~ . . .",
        "Eli (supernumerary) . . . . . . . |. L* . . .",
        "bank . . . . . . . |. . . . .",
        "(people in morning) . . . . . . . |1 0 1 1 1",
        "(open) . . . . . . . |. [M] . . .",
    ]
    assert "N/l night/lead (21:00–07:30); N/n night/nurse" in format_legend(task)
    assert "[M] morning (early or long); × unavailable; # on leave" in format_legend(task)


def test_task_view_itemises_costs(wards, tmp_path):
    text = wards.run_cli("show", "wards@1", "--task", "plan", "--html", tmp_path / "page").out
    text += wards.run_cli("show", "wards@1", "--task", "plan").out
    lines, reference = (
        [" ".join(line.split()) for line in text.splitlines()],
        wards.load_version("wards@1").reference("plan"),
    )
    assert f"total {reference.objective_value:,} {reference.baseline_cost:,}" in lines
    assert "morning (early or long) 1 to 2 5" in lines
    for label in ("wages", "premiums", "soft rule 4: Light week (max_total_shifts)", "Ada Prefers <b>days</b>."):
        assert any(line.startswith(label) for line in lines), label
    page = (tmp_path / "page").read_text()
    assert ("Prefers &lt;b&gt;days" in page, "<b>" in page, ">history</th>" in page) == (True, False, True)


def test_card_and_diff_name_the_features(wards):
    card = wards.run_cli("show", "wards@1", "--json").json
    assert card["soft_rules"] == ["max_spread", "max_total_shifts", "min_consecutive_days"]
    assert {"history", "leave", "premiums", "periods", "roles", "supernumerary"} < set(card["features"])
    (example,) = wards.run_cli("diff", "wards@1", "wards@2", "--json").json["examples"]["task_changed"]
    assert example["detail"].startswith("differs in premiums, repair, staff (leave);")


def test_reference_with_open_period_scores_one(wards):
    env = wards.load_version("wards@2")
    answer = json.loads(convert_to_answer(env.task("repair"), env.reference_episode("repair")))
    assert {"date": get_date(4), "shift": "morning"} in answer["report"]["open"]
    assert_references_score_one(env)


def test_transcript_reads_the_whole_task(wards):
    """Each line of the single-turn prompt's rules, staff and demand is in a tool result."""
    wards.run_cli("export", "wards@1", "--format", "sft", "--split", "test", "--out", "sft.jsonl")
    transcripts = list(map(json.loads, (wards.root / "sft.jsonl").read_text().splitlines()))
    assert len(transcripts) == 2
    for transcript in transcripts:
        prompt = wards.load_version("wards@1").prompt(transcript["task"])
        task_text = prompt[prompt.index("Shifts, in") :].split("\n\nThe published roster")[0].split("\n\nEnd your")[0]
        read_lines = {line for message in transcript["messages"] for line in message["content"].splitlines()}
        assert "History: " in task_text
        assert set(task_text.splitlines()) <= read_lines
        assert "leave" in transcript["tools"][2]["function"]["description"]
