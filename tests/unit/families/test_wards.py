"""Generated wards are valid and free before their disruption, and use the features that the docs name."""

import datetime as dt
from collections import Counter
from functools import cache

import pytest
from msgspec.structs import replace

from rota_assets.families import Draws
from rota_assets.families.rule_packs import RULE_PACKS
from rota_assets.families.wards.premiums import draw_premiums
from rota_assets.families.wards.shift_patterns import PATTERN_NAMES
from rota_assets.families.wards.ward import generate_ward
from rota_assets.parsing.task_file import validate_task
from rota_assets.verifier.inspection import Inspector
from rota_assets.world.features import list_features
from rota_assets.world.rules import MaxMinutesInWindow

PRESET_SIZES = [(8, 7), (24, 28), (60, 28)]


def draw_ward(seed, size=None):
    draws = Draws("ward", "test", seed)
    staff_count, day_count = size or (draws.integer(6, 33), draws.integer(5, 45))
    pack = draws.choice(list(RULE_PACKS.values()))
    return validate_task(
        generate_ward(staff_count, day_count, draws.between(0.5, 1), PATTERN_NAMES[seed % 3], pack, draws)
    )


@cache
def draw_medium_wards():
    return [draw_ward(seed, (24, 28)) for seed in range(30)]


def inspect_published(ward):
    return Inspector(ward).inspect_roster(ward.repair.published)


def assert_valid_and_free(ward):
    inspection = inspect_published(ward)
    assert (list(inspection.findings), inspection.measures) == ([], (0, 0, 0))


@pytest.mark.parametrize("size", [*PRESET_SIZES, (6, 5), (6, 13), (7, 366), (200, 6)])
def test_published_roster_is_free(size):
    for seed in range(6):
        assert_valid_and_free(draw_ward(seed, size))


def test_odd_sizes_and_clock_changes():
    """The sample includes horizons in which the clocks go forward, and others in which they go back."""
    directions = Counter()
    for seed in range(90):
        assert_valid_and_free(ward := draw_ward(seed))
        before, after = ward.utc_offsets[-2:] if len(ward.utc_offsets) > 1 else ward.utc_offsets * 2
        if after.since > ward.start.isoformat():
            directions[after.minutes - before.minutes] += 1
    assert min(directions[60], directions[-60]) >= 3


def test_history_keeps_the_rules():
    """The past is excused, so this checks the history as part of the horizon."""
    for ward in draw_medium_wards()[:9]:
        assert len(ward.history) == 17 * 7 - 1
        roster = ward.history | ward.repair.published
        kinds = {"min_rest", "weekly_rest", "rest_after_run", "max_consecutive_days", "max_shifts_per_week"}
        task = replace(
            ward,
            start=ward.history_start,
            days=len(roster),
            history={},
            rules=tuple(rule for rule in ward.rules if rule.kind in kinds),
            repair=replace(ward.repair, published=roster, now=f"{ward.history_start}T00:00"),
        )
        assert not kinds & {finding.code for finding in inspect_published(task).findings}


def test_average_hours_can_bind():
    """Where there are 12-hour shifts, somebody is less than one of them below the limit."""
    for ward in draw_medium_wards():
        [rule] = [rule for rule in ward.rules if isinstance(rule, MaxMinutesInWindow)]
        assert (rule.days, rule.limit) == (119, 17 * 48 * 60)
        tighter = replace(ward, rules=(replace(rule, limit=rule.limit - 675 - 60),))
        assert bool(inspect_published(tighter).findings) == (len(ward.shifts) != 3)


def test_features():
    counts = Counter(feature for ward in draw_medium_wards() for feature in list_features(ward))
    for feature in (
        *("history", "leave", "premiums", "rule.rest_after_run", "rule.not_together"),
        *("rule.complete_weekends.weight", "rule.max_spread.weight"),
    ):
        assert counts[feature] == 30, feature
    for feature in ("periods", "unavailable_shifts", "supernumerary", "max_count"):
        assert 3 <= counts[feature] <= 22, feature
    assert not any(person.unavailable for ward in draw_medium_wards() for person in ward.staff)


def test_rules_are_named():
    for ward in draw_medium_wards():
        for rule in ward.rules:
            is_statutory = rule.kind in ("min_rest", "weekly_rest", "max_minutes_in_window")
            is_statutory |= rule.kind == "max_minutes_per_week" and ward.timezone == "Europe/Vienna"
            assert rule.name.startswith("House rule: ") != is_statutory
            assert any(word in rule.name for word in ("Article", "regulation", "§")) == is_statutory


def test_bank_holidays():
    """England's bank holidays of 2024."""
    dates = [dt.date(2024, 1, 1) + dt.timedelta(days=day) for day in range(366)]
    holidays = draw_premiums(dates, "Europe/London", Draws("ward", "test", 0))[-1].dates
    assert [f"{date:%m-%d}" for date in holidays] == "01-01 03-29 04-01 05-06 05-27 08-26 12-25 12-26".split()  # noqa: SIM905
