"""Weekly rest, with and without `whole_day`: the verifier and the model against an oracle that uses `zoneinfo`."""

import datetime as dt
import random
from collections import Counter
from itertools import pairwise, product
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from rota_assets.core.canonical import encode_canonical_json
from rota_assets.solver.solve import evaluate_roster, solve
from rota_assets.validation.exploit_context import ExploitContext
from rota_assets.validation.exploits import run_exploits
from rota_assets.verifier.inspection import Inspector
from rota_assets.verifier.rules import RULE_CHECKS
from rota_assets.world.rules import WeeklyRest
from rota_assets.world.score import Scoring
from tests.support.night_tasks import build_night_task, build_roster
from tests.support.random_tasks import CLOCK_CHANGES, SHIFT_TIMES


def has_required_rests(task, ana_works):
    """Return whether `ana_works` satisfies the rules of `task`, whose horizon must start on a Monday."""
    [shift], zone = task.shifts, ZoneInfo(task.timezone)

    def get_instant(day, clock="00:00"):
        date = task.start + dt.timedelta(days=day)
        return dt.datetime.combine(date, dt.time.fromisoformat(clock), zone).timestamp() / 60

    worked = [
        (get_instant(day, shift.start), get_instant(day + (shift.end <= shift.start), shift.end))
        for day, works in enumerate(ana_works)
        if works
    ]
    for monday, rule in product(range(0, task.days - 6, 7), task.rules):
        midnights = [get_instant(monday + day) for day in range(8)]
        rests = [
            (max(before[1], midnights[0]), min(after[0], midnights[-1]))
            for before, after in pairwise([(0, 0), *worked, (midnights[-1], None)])
        ]
        if rule.whole_day:
            rests = [rest for rest in rests if any(rest[0] <= a and b <= rest[1] for a, b in pairwise(midnights))]
        if not any(end - start >= rule.minutes for start, end in rests):
            return False
    return True


@pytest.mark.parametrize(("timezone", "clock_change"), CLOCK_CHANGES)
def test_both_sides_match_the_oracle(timezone, clock_change):
    """Two weeks with a clock change in one of them. In Santiago it removes a midnight."""
    draws, verdict_counts = random.Random(timezone), Counter()
    for times in SHIFT_TIMES * 2:
        start = dt.date.fromisoformat(clock_change) - dt.timedelta(days=draws.choice([6, 13]))
        rules = [{"kind": "weekly_rest", "minutes": draws.choice([0, 1440, 2160, 2500]), "whole_day": True}]
        rules += [{"kind": "weekly_rest", "minutes": draws.choice([1900, 2400, 3000])}] * draws.randint(0, 1)
        task = build_night_task(14, rules, times, str(start), timezone)
        inspector = Inspector(task)
        for _ in range(12):
            ana_works = [draws.random() < 0.7 for _ in range(14)]
            roster, expected = build_roster(task, ana_works), has_required_rests(task, ana_works)
            assert (not inspector.inspect_roster(roster).findings) == expected, (task, ana_works)
            assert (evaluate_roster(task, roster) is not None) == expected, (task, ana_works)
            verdict_counts[expected] += 1
    assert min(verdict_counts[True], verdict_counts[False]) > 30


@pytest.mark.parametrize("times", SHIFT_TIMES, ids="-".join)
@pytest.mark.parametrize("other_rules", [[], [{"kind": "max_shifts_per_week", "limit": 5}]], ids=["alone", "capped"])
def test_solver_matches_brute_force(times, other_rules):
    """Under the cap, the model omits the rest variables if it finds that no permitted week lacks the rest."""
    rules = [{"kind": "weekly_rest", "minutes": 2160, "whole_day": True}, *other_rules]
    task = build_night_task(8, rules, times, "2027-03-21", "Europe/Vienna")
    inspector = Inspector(task)
    inspections = [inspector.inspect_roster(build_roster(task, works)) for works in product([False, True], repeat=8)]
    reference = solve(task, 10)
    assert reference.status == "OPTIMAL"
    assert reference.objective_value == min(result.measures.cost for result in inspections if not result.findings)
    assert not inspector.inspect_roster(reference.roster).findings


def test_adjacent_rests_share_a_shift():
    """The Sunday night overlaps the only rest of the first week and the only rest of the second."""
    task = build_night_task(14, [{"kind": "weekly_rest", "minutes": 2400}])
    roster = build_roster(task, [mark == "N" for mark in "NNNNN...NNNNNN"])
    inspection = Inspector(task).inspect_roster(roster)
    assert (inspection.findings, evaluate_roster(task, roster)) == ((), inspection.measures)


def test_default_is_not_serialised():
    assert encode_canonical_json(WeeklyRest(2100)) == b'{"kind":"weekly_rest","minutes":2100}'


def test_exploit_detects_ignored_option(monkeypatch):
    """The exploits fail for a verifier that ignores `whole_day`."""
    task = build_night_task(7, [{"kind": "weekly_rest", "minutes": 2160, "whole_day": True}])

    def list_failed_exploits():
        return [
            trial.name
            for trial in run_exploits(ExploitContext(task, solve(task, 10), Scoring()))
            if trial.outcome == "failed"
        ]

    assert list_failed_exploits() == []
    check = RULE_CHECKS[WeeklyRest]
    monkeypatch.setitem(
        RULE_CHECKS, WeeklyRest, lambda rule, *arguments: check(replace(rule, whole_day=False), *arguments)
    )
    assert list_failed_exploits() == ["violate_weekly_rest_whole_day_example"]
