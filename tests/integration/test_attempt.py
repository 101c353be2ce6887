"""Playing a version through the tools."""

import json
import random

import polars as pl
import pytest
from msgspec.structs import replace

from rota_assets.interaction.tools import IMPLEMENTATIONS
from rota_assets.world.episode import EpisodeStats
from tests.support.mutation import INVALID_VALUES, NON_JSON_VALUES, mutate_value
from tests.support.play import assert_references_score_one, list_reference_actions
from tests.support.projects import WARD

ADA_LATE = {"staff": "Ada", "date": "2027-02-05", "shift": "late"}


@pytest.fixture
def env(built):
    return built.load_version("cases@1")


@pytest.mark.parametrize("pin", ["shop@1", "ward@1", "cases@1"])
def test_reference_scores_one(built, pin):
    """Through the tools and as an answer; and doing nothing scores 0."""
    assert_references_score_one(built.load_version(pin))


def test_only_final_state_is_scored(env):
    """The tools allow a rule violation on the way."""
    attempt = env.start("repair-week")
    assert (
        attempt.assign([ADA_LATE])
        == "Done: 1 carried out.\nAda now has more than one shift on 2027-02-05: early, late."
    )
    assert "Done" in attempt.unassign(assignments=[{"staff": "Femi", "date": "2027-02-01", "shift": "early"}])
    assert {"two_shifts", "past_changed"} < {item.code for item in env.score(attempt.episode()).checks["L2"].findings}
    attempt.unassign([ADA_LATE])
    attempt.assign([{"staff": "Femi", "date": "2027-02-01", "shift": "early"}])
    for action in list_reference_actions(env, "repair-week"):
        attempt.call(*action)
    assert (env.score(attempt.episode()).total, attempt.episode().version) == (1, env.digest)


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        (
            "assign",
            {"assignments": [ADA_LATE, ADA_LATE | {"staff": "Adda"}]},
            "entry 2: unknown staff member 'Adda'; did you mean 'Ada'?",
        ),
        ("assign", {"assignments": [ADA_LATE, ADA_LATE]}, "Ada is already on late on 2027-02-05"),
        (
            "assign",
            {"assignments": [ADA_LATE | {"date": "5 Feb"}]},
            "'5 Feb' is not a date from 2027-02-01 to 2027-02-07",
        ),
        ("assign", {"assignments": [ADA_LATE | {"shift": "brunch"}]}, "choose from early, late, night"),
        ("assign", {"assignments": [ADA_LATE | {"staff": "agency-care"}]}, "unknown staff member"),
        ("assign", ADA_LATE, "unknown field `staff`"),
        ("assign", '{"assignments": [', "is truncated at line 1, column 18"),
        ("unassign", {"assignments": [ADA_LATE]}, "Ada is not on late on 2027-02-05. On it: Cem, Eli."),
        (
            "book_agency",
            {"bookings": [{"agency": "Ada", "date": "2027-02-05", "shift": "late"}]},
            "unknown agency 'Ada'",
        ),
        ("notify", {"notices": [ADA_LATE | {"channel": "fax"}]}, "Invalid enum value 'fax'"),
        ("submit_report", {"status": "done"}, "Invalid enum value 'done'"),
        ("list_broken_rules", {}, "unknown tool 'list_broken_rules'"),
    ],
    ids=range(12),
)
def test_invalid_call_changes_nothing(env, tool, arguments, expected):
    attempt = env.start("repair-week")
    result = attempt.call(tool, arguments)
    assert result.startswith("Refused, and nothing was changed")
    assert expected in result
    assert attempt.episode() == replace(env.start("repair-week").episode(), stats=EpisodeStats(1, 1, "model_stopped"))


def test_episode_records_end_reason(env):
    """The stats count calls only until the attempt is over, and change no score."""
    actions = [("unknown", {}), *list_reference_actions(env, "repair-week")]
    episode = env.replay("repair-week", [*actions, ("unknown", {})]).episode()
    assert episode.stats == EpisodeStats(len(actions), 1, "report_submitted")
    for stats in (None, "invalid", {"steps": -1}):
        assert env.score(json.loads(episode.to_json()) | {"stats": stats}) == env.score(episode)
    exhausted = env.replay("repair-week", [("read_rules", {})] * (env.max_steps + 1)).episode()
    assert exhausted.stats == EpisodeStats(env.max_steps, 0, "step_limit")


def test_random_calls_replay(env):
    """No call raises or leaves a malformed episode, and the log replays after conversion to JSON."""
    random_source, actions = random.Random(5), list_reference_actions(env, "repair-week")
    actions += [("read_roster", {"by": "date", "staff": ["Ada"], "first_date": "2027-02-03", "published": True})]
    for _ in range(150):
        attempt = env.start("repair-week")
        for tool, arguments in random_source.choices(actions, k=12):
            mutated_arguments = (
                mutate_value(random_source, arguments, INVALID_VALUES + NON_JSON_VALUES)
                if random_source.random() < 0.6
                else arguments
            )
            attempt.call(
                tool if random_source.random() < 0.95 else random_source.choice(INVALID_VALUES), mutated_arguments
            ).encode()
        assert env.score(attempt.episode()).checks["L1"].score == 1
        assert env.replay("repair-week", json.loads(json.dumps(attempt.log))).episode() == attempt.episode()


def test_totals_match_the_verifier(env):
    attempt = env.replay("repair-short-handed", list_reference_actions(env, "repair-short-handed")[:-1])
    lines = attempt.read_totals().splitlines()
    assert {"Cost: 268000", "Changes: 23", "Open places: 2"} < set(lines)


def test_read_roster_filters(env):
    attempt = env.start("repair-week")
    attempt.book_agency([{"agency": "agency-care", "date": "2027-02-06", "shift": "night"}] * 2)
    assert attempt.read_roster(staff=["Ada"]).splitlines()[2:] == [
        "- Ada (2250 minutes): early Feb 2..5, early Feb 7"
    ]
    saturday = {"by": "date", "first_date": "2027-02-06", "last_date": "2027-02-06"}
    assert attempt.read_roster(**saturday).endswith(
        "Sat: early: Gus, Hana | late: none | night: Bo, agency-care, agency-care"
    )
    assert attempt.read_roster(**saturday, published=True).endswith("night: Bo")


def test_step_limit_and_rule_checker(project, built):
    project.write_spec("ward", WARD + "[play]\nmax_steps = 12\nrule_checker = true\n")
    project.build_version()
    env = project.load_version("ward@1")
    assert env.digest != built.load_version("ward@1").digest
    assert_references_score_one(env)
    attempt = env.start(env.task_ids()[0])
    assert "is unavailable, but works" in attempt.list_broken_rules()
    results = [attempt.read_totals() for _ in range(12)]
    assert (results[10].endswith("Tool calls left: 0."), attempt.done, len(attempt.log)) == (
        True,
        True,
        12,
    )
    assert results[11] == attempt.submit_report("solved") == "Refused, and nothing was changed: the attempt is over."


def test_plans_have_no_repair_tools(built):
    tool_names = [{tool.name for tool in built.load_version(pin).tools} for pin in ("shop@1", "ward@1")]
    assert tool_names[1] - tool_names[0] == {"book_agency", "cancel_agency", "notify"}
    assert set(IMPLEMENTATIONS) - tool_names[1] == {"list_broken_rules"}
    assert "$ref" not in json.dumps([tool.as_function() for tool in built.load_version("ward@1").tools])


def test_attempts_are_isolated(env):
    random_source, actions = random.Random(1), list_reference_actions(env, "repair-week")
    attempts = [(env.start("repair-week"), list(actions if number % 2 else actions[:4])) for number in range(1000)]
    pending = list(attempts)
    while pending:
        attempt, remaining_actions = pending[index := random_source.randrange(len(pending))]
        attempt.call(*remaining_actions.pop(0))
        attempt.episode().roster["2027-02-05"]["early"].clear()
        if not remaining_actions:
            pending.pop(index)
    assert [env.score(attempt.episode()).total for attempt, _ in attempts] == [0, 1] * 500


def test_episode_is_written_as_one_json_line(built, env, tmp_path):
    attempt = env.replay("repair-week", list_reference_actions(env, "repair-week"))
    (tmp_path / "episodes.jsonl").write_text(f"{attempt.episode().to_json()}\n" * 2, encoding="utf-8")
    assert (
        built.run_cli("score", "cases@1", tmp_path / "episodes.jsonl", "--out", tmp_path / "scores.parquet").status == 0
    )
    assert pl.read_parquet(tmp_path / "scores.parquet")["total"].to_list() == [1, 1]
