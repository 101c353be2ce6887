"""The generators are deterministic, and their tasks are feasible and distributed as documented."""

import dataclasses
import datetime as dt
import os
import subprocess
import sys
from collections import Counter
from statistics import mean, pstdev

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from rota_assets.core.canonical import hash_content
from rota_assets.core.errors import InputError
from rota_assets.families import Draws
from rota_assets.families.registry import load_family
from rota_assets.families.rule_packs import RULE_PACKS
from rota_assets.parsing.task_file import parse_task
from rota_assets.solver.solve import solve
from rota_assets.verifier.inspection import Inspector
from rota_assets.world.rules import MaxMinutesInWindow, MaxMinutesPerWeek, MinRest, WeeklyRest
from tests.support.projects import WARD

# A family whose tasks change needs a new declared version, and a new entry here.
GOLDEN = {("weekly-rota", "2"): "f3d6717bfc571f10", ("roster-repair", "3"): "fe2fe286503feb26"}
GOLDEN_BY_RULE_PACK = {("weekly-rota", "2"): "a116601a9d40de43", ("roster-repair", "3"): "42c1e59f6f3d15ad"}


def generate_tasks(name, count, split="test", salt="", **table):
    family = load_family(name)
    return [family.generate_task(family.parse_knobs(table), split, seed, salt) for seed in range(count)]


def compute_golden_hash(name):
    presets = [preset for preset in load_family(name).presets if preset != "tight"]
    return hash_content([generate_tasks(name, 5, preset=preset) for preset in presets])[:16]


@pytest.mark.parametrize("name", ["weekly-rota", "roster-repair"])
def test_golden_hash(name):
    """A declared version generates the same tasks in any process and with any hash seed."""
    code = f"from tests.unit.families.test_families import compute_golden_hash; print(compute_golden_hash({name!r}))"
    subprocess_hash = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "4321"}, text=True
    )
    assert compute_golden_hash(name) == subprocess_hash.strip() == GOLDEN[name, load_family(name).version]


@pytest.mark.parametrize("name", ["weekly-rota", "roster-repair"])
def test_golden_hash_by_rule_pack(name):
    generated = [generate_tasks(name, 3, preset="easy", rule_pack=pack) for pack in RULE_PACKS]
    assert hash_content(generated)[:16] == GOLDEN_BY_RULE_PACK[name, load_family(name).version]


def test_golden_hash_of_tight_preset():
    assert hash_content(generate_tasks("weekly-rota", 5, preset="tight"))[:16] == "d9e0826e7fb186af"


def test_streams_are_independent():
    """The split, the salt and the seed each change the task, and the salt does not appear in it."""
    task_sets = [
        generate_tasks("weekly-rota", 30, *stream, preset="easy")
        for stream in (["test"], ["train"], ["test", "secret-salt"])
    ]
    assert len({task.id for tasks in task_sets for task in tasks}) == 90
    assert all(
        "secret-salt" not in str(task) and task.id.endswith(task.compute_content_hash()[:16]) for task in task_sets[2]
    )


@settings(max_examples=60)
@given(
    staff=st.integers(2, 9),
    days=st.integers(1, 13),
    tightness=st.floats(0.3, 1),
    absence=st.floats(0, 0.4),
    agreement=st.booleans(),
    wishes=st.sampled_from([0, 2.5]),
    rule_pack=st.sampled_from(list(RULE_PACKS)),
    salt=st.text("ab", max_size=4),
)
def test_shop_is_feasible(salt, **table):
    """Every shop also round-trips through the task file format."""
    [task] = generate_tasks("weekly-rota", 1, salt=salt, **table)
    assert parse_task(task.to_file_fields()) == task
    assert solve(task, 1).status in ("OPTIMAL", "FEASIBLE")


def test_night_shop_is_feasible():
    for task in generate_tasks("weekly-rota", 3, staff=30, days=8, tightness=1):
        assert (len(task.shifts), solve(task, 1).roster is not None) == (4, True)


@settings(max_examples=60)
@given(
    staff=st.integers(6, 45),
    days=st.integers(5, 35),
    tightness=st.floats(0.5, 1),
    sickness=st.floats(0, 0.5),
    rule_pack=st.sampled_from(list(RULE_PACKS)),
    salt=st.text("ab", max_size=4),
)
def test_published_roster_findings(salt, **table):
    """The published roster is invalid, and only because of the disruptions."""
    [task] = generate_tasks("roster-repair", 1, salt=salt, **table)
    codes = {finding.code for finding in Inspector(task).inspect_roster(task.repair.published).findings}
    assert "unavailable" in codes
    assert codes <= {"unavailable", "missing_skill"}


def test_shop_demand_distribution():
    """Demand varies by weekday and grows with `tightness`."""

    def sum_weekday_demand(tightness):
        totals = Counter()
        for task in generate_tasks("weekly-rota", 20, tightness=tightness):
            for row in task.demand:
                totals[row.date.weekday()] += row.count
        return totals

    low, high = sum_weekday_demand(0.5), sum_weekday_demand(0.9)
    assert low[5] > 1.3 * low[1]
    assert high.total() > 1.5 * low.total()


def test_ward_distribution():
    """Wards have runs of one shift, part-time staff, clock changes and each kind of disruption."""
    wards = generate_tasks("roster-repair", 60)
    run_count = assignment_count = 0
    for task in wards:
        days = list(task.repair.published.values())
        for previous_day, day in zip([{}, *days], days, strict=False):
            run_count += sum(
                staff_id not in previous_day.get(shift, ()) for shift, ids in day.items() for staff_id in ids
            )
            assignment_count += sum(map(len, day.values()))
    inspections = [Inspector(task).inspect_roster(task.repair.published) for task in wards]
    assert assignment_count / run_count > 2.3
    assert all(min(person.contract_minutes for person in task.staff) <= 0.8 * 9000 for task in wards)
    assert any(len(task.utc_offsets) > 1 for task in wards)
    assert 0 < sum(not task.repair.agency for task in wards) < 30
    assert 0 < sum(any(shortfall.missing_staff_count for shortfall in result.shortfalls) for result in inspections) < 40
    assert 0 < sum(any(finding.code == "missing_skill" for finding in result.findings) for result in inspections) < 30


@pytest.mark.parametrize(
    ("pack", "weekly_rest"),
    [("eu", {"minutes": 35 * 60}), ("UK", {"minutes": 35 * 60}), ("Austria", {"minutes": 36 * 60, "whole_day": True})],
)
def test_rule_pack_is_copied(pack, weekly_rest):
    [task] = generate_tasks("roster-repair", 1, rule_pack=pack)
    [shop] = generate_tasks("weekly-rota", 1, rule_pack=pack)
    rest_rules = {MinRest(660), WeeklyRest(**weekly_rest)}
    assert rest_rules | {MaxMinutesPerWeek(2880)} <= set(shop.rules)
    assert rest_rules | {MaxMinutesInWindow(119, 17 * 2880)} <= {replace(rule, name=None) for rule in task.rules}
    description = RULE_PACKS[pack.lower()].describe_ward_rules()
    assert all(rule.name in description or rule.name.startswith("House rule") for rule in task.rules)


def test_austrian_card_legal_notes(project):
    project.write_spec("ward", WARD.replace("train = 10", "train = 1") + 'rule_pack = "austria"\n')
    project.build_version()
    description = project.run_cli("show", "ward@1", "--json").json["world"]
    for expected in ("36 h of weekly rest that contains a whole calendar day", "KA-AZG", "requires Sunday"):
        assert expected in description


@pytest.mark.parametrize("preset", ["easy", "medium"])
def test_short_handed_does_not_leak(preset):
    """No simple statistic of a task distinguishes the short-handed wards."""
    features = {
        "unavailable days": lambda task: sum(len(person.unavailable) for person in task.staff),
        "unavailable staff": lambda task: sum(bool(person.unavailable) for person in task.staff),
        "agencies": lambda task: len(task.repair.agency),
        "declining staff": lambda task: sum(bool(person.declines) for person in task.staff),
        "demand rows": lambda task: len(task.demand),
    }
    short, full = (generate_tasks("roster-repair", 80, preset=preset, short_handed=share) for share in (1, 0))
    for name, feature in features.items():
        values = [[feature(task) for task in tasks] for tasks in (short, full)]
        assert abs(mean(values[0]) - mean(values[1])) <= 0.25 * pstdev(values[1]), name


def test_even_share_of_seeds():
    selected = [Draws("family", "test", seed).evenly(0.15) for seed in range(400)]
    assert {sum(selected[start : start + 20]) for start in range(380)} <= {2, 3, 4}
    assert sum(selected) == 60


def test_plugin_adds_history_with_replace():
    """`replace` copies the `utc_offsets` of the task without a history."""
    family = load_family("weekly-rota")

    def generate_with_history(knobs, draws):
        task = family.generate(knobs, draws)
        return replace(task, history={(task.start - dt.timedelta(days=1)).isoformat(): {}})

    plugin = dataclasses.replace(family, generate=generate_with_history)
    task = plugin.generate_task(plugin.parse_knobs({"preset": "easy"}), "test", 0)
    assert task.utc_offsets[0].since == f"{task.start - dt.timedelta(days=1)}T00:00"


def test_preset_name_normalization():
    names = ["Medium", "Night-Shift", "very_hard", "XL", "xl"]
    presets = {name: {"staff": count, "days": 7, "tightness": 0.5} for count, name in enumerate(names, 2)}
    plugin = dataclasses.replace(load_family("weekly-rota"), presets=presets)
    requested = [*names, "night shift", "Very-Hard"]
    assert [plugin.parse_knobs({"preset": name}).staff for name in requested] == [2, 3, 4, 5, 6, 3, 4]
    assert plugin.parse_knobs({}).staff == 2
    with pytest.raises(InputError, match="unknown preset 'Xl'"):
        plugin.parse_knobs({"preset": "Xl"})
