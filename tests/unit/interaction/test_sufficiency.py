"""Two tasks that an agent cannot tell apart give each roster the same validity, open places and cost."""

import copy
import random
from collections import Counter

import pytest

from rota_assets.core.errors import InputError
from rota_assets.interaction.history_summary import count_listed_days
from rota_assets.interaction.prompt_builder import PromptBuilder
from rota_assets.interaction.roster_editor import RosterEditor
from rota_assets.interaction.sentences import WORDING
from rota_assets.interaction.single_turn import build_prompt
from rota_assets.interaction.views import render_roster
from rota_assets.interaction.wording import Wording
from rota_assets.parsing.task_file import parse_task
from rota_assets.verifier.inspection import Inspector
from rota_assets.world.rules import RULE_TYPES
from rota_assets.world.score import Scoring
from rota_assets.world.units import WEEKDAYS
from tests.support.described_wards import SHIFTS, get_date

STAFF_IDS = ["Ada", "Bo"]
SHIFT_IDS = ["early", "long", "night/lead", "night/nurse"]
SHIFT_NAMES = ["early", "long", "night", "night/lead"]
DATES = [get_date(day) for day in range(-6, 16)]
VALUE_POOLS = [STAFF_IDS, SHIFT_NAMES, DATES, WEEKDAYS, ["lead", "nurse"], ["07:00", "15:00", "19:30", "23:30"]]
WORKLOAD_KINDS = ["max_minutes_in_window", "max_shifts_per_week", "max_minutes_per_week"]
WALK_LENGTH = 25


def draw_rule_fields(draws):
    """Return the fields of one rule of each kind, with limits that rosters come near."""
    shifts, window_days = draws.sample(SHIFT_NAMES, 3), draws.choice([3, 7, 15, 16])
    run = {"limit": draws.randint(1, 5)}
    run_on_shifts = run | draws.choice([{}, {"shifts": shifts}])
    total_minutes, total_count = {"limit": draws.randint(0, 2500)}, {"limit": draws.randint(0, 3)}
    return {
        "min_rest": {"minutes": draws.randint(600, 6000)},
        "rest_after_run": {"shifts": shifts, "run": draws.randint(1, 5), "minutes": draws.randint(900, 4000)},
        "weekly_rest": {"minutes": draws.randint(1400, 3500), "whole_day": draws.random() < 0.5},
        "forbidden_succession": {"first": shifts[0], "then": shifts[1]},
        "max_minutes_per_week": {"limit": draws.randint(900, 3000)},
        "max_minutes_in_window": {"days": window_days, "limit": window_days * draws.randint(200, 500)},
        "complete_weekends": {},
        "not_together": {"staff": STAFF_IDS},
        "max_shifts_of_type": {"shift": shifts[0], "limit": 1},
        **dict.fromkeys(["min_total_minutes", "max_total_minutes"], total_minutes),
        **dict.fromkeys(["max_consecutive_days", "min_consecutive_days", "max_spread"], run_on_shifts),
        **dict.fromkeys(["max_consecutive_days_off", "min_consecutive_days_off", "max_shifts_per_week"], run),
        **dict.fromkeys(["min_total_shifts", "max_total_shifts", "max_weekends"], total_count),
    }


def draw_roster(draws, days):
    density = draws.choice([0.2, 0.6, 0.9])
    roster = {get_date(day): {} for day in days}
    for shifts in roster.values():
        for staff_id in STAFF_IDS:
            if draws.random() < density:
                shifts.setdefault(draws.choice(SHIFT_IDS), []).append(staff_id)
    return roster


def draw_task_fields(draws, history_lengths):
    first_day, day_count, kind = draws.randint(-3, 3), draws.randint(4, 9), draws.choice(["plan", "priced", "repair"])
    dates = [get_date(day) for day in range(first_day, first_day + day_count)]

    def draw_filter():
        options = {"shifts": SHIFT_NAMES, "weekdays": WEEKDAYS, "dates": DATES}
        return {name: draws.sample(options[name], 2) for name in draws.sample(list(options), draws.randint(1, 2))}

    rule_fields = draw_rule_fields(draws)
    kinds = [draws.choice(list(rule_fields)), *draws.choice([[], [], [], WORKLOAD_KINDS[:2], WORKLOAD_KINDS[::2]])]
    weights = [{}, {"weight": 7}]
    minimum = {"min_count": draws.choice([0, 0, 0, 1]), "over_price": 5} if kind == "priced" else {}
    fields = {
        "id": "ward",
        "start": dates[0],
        "days": day_count,
        "timezone": "Europe/London",
        "shifts": SHIFTS,
        "staff": [
            {"id": staff_id, "wage": 600, "contract_minutes": 900, "overtime_wage": 900, "skills": ["lead", "nurse"]}
            | {"leave": [draws.choice(DATES)], "unavailable": [draws.choice(DATES)]}
            | {"declines": [draws.choice(DATES)] * (kind == "repair"), "unavailable_shifts": [draw_filter()]}
            | {"supernumerary": draws.random() < 0.2}
            for staff_id in STAFF_IDS
        ],
        "periods": [{"id": "day", "shifts": ["early", "long"]}],
        "demand": [
            {"shift": "day", "count": 1, "max_count": draws.randint(1, 2), "at_least": {"lead": 1}},
            {"shift": "night/lead", "count": 1},
            {"shift": "night/nurse", "count": 0, "max_count": 1},
            {"shift": "early", "count": 1, "date": draws.choice(dates)} | minimum,
        ],
        "rules": [{"kind": name} | rule_fields[name] | draws.choice(weights) for name in kinds],
        "premiums": [draw_filter() | {"percent": percent} for percent in (20, 50)],
        "wishes": [{"kind": "for", "staff": "Bo", "date": dates[1], "shift": "night", "weight": 3}],
        "history": draw_roster(draws, range(first_day - draws.choice(history_lengths), first_day)),
    }
    if kind == "priced":
        fields["cover_prices"] = {"under": 100, "over": 10}
    if kind == "repair":
        published = draw_roster(draws, range(first_day, first_day + day_count))
        now = f"{draws.choice(dates[:3])}T{draws.choice(['06:00', '12:00'])}"
        fields["repair"] = {"published": published, "now": now, "call_in_premium": 40, "call_within_minutes": 60}
    return fields


def list_leaves(node):
    """Yield the container and the key of each scalar in `node`."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield from list_leaves(value) if isinstance(value, dict | list) else [(node, key)]


def change_one_scalar(draws, fields):
    """Return a copy of `fields` with another value in one scalar outside the history."""
    fields = copy.deepcopy(fields)
    container, key = draws.choice(
        list(list_leaves({name: [value] for name, value in fields.items()} | {"history": []}))
    )
    if isinstance(value := container[key], bool):
        container[key] = not value
    elif isinstance(value, int):
        container[key] = value + draws.choice([-1, 1]) * max(1, value // 3)
    else:
        container[key] = draws.choice(next((pool for pool in VALUE_POOLS if value in pool), [value]))
    return fields


def redraw_unlisted_history(draws, fields):
    """Return `fields` with other shifts on each date of the history that the prompt does not list."""
    dates = list(fields["history"])
    unlisted_count = len(dates) - count_listed_days(parse_task(fields))
    rosters = draw_roster(draws, range(unlisted_count)).values()
    return fields | {"history": fields["history"] | dict(zip(dates, rosters, strict=False))}


def read_texts(inspector):
    """Return the single-turn prompt, and what the reading tools return."""
    prompts = PromptBuilder(inspector, Scoring(), Wording(WORDING))
    parts = [prompts.brief, prompts.rules, prompts.describe_staff(), prompts.describe_demand(prompts.dates)]
    return build_prompt(prompts), [*parts, render_roster(prompts, None, "person", prompts.dates)]


def compare_on_random_walk(draws, first, second):
    """Assert equal results on rosters that tend to be valid and full. Return the number of valid ones."""
    roster, fewest_findings, valid_count = first.task.initial_roster, float("inf"), 0
    for _ in range(WALK_LENGTH):
        editor, slot, staff_id = (
            RosterEditor(roster),
            draws.choice(first.timetable.future_slots),
            draws.choice(STAFF_IDS),
        )
        for shift in editor.list_shifts(slot.date, staff_id):
            editor.remove_worker(slot.date, shift, staff_id)
        if draws.random() < 0.8:
            editor.add_worker(slot.date, slot.shift, staff_id)
        inspections = [inspector.inspect_roster(editor.roster) for inspector in (first, second)]
        expected, actual = (None if inspection.findings else inspection.measures for inspection in inspections)
        assert expected == actual, (first.task, second.task, editor.roster)
        valid_count += expected is not None
        if len(inspections[0].findings) <= fewest_findings:
            roster, fewest_findings = editor.roster, len(inspections[0].findings)
    return valid_count


def test_every_rule_kind_is_drawn():
    assert draw_rule_fields(random.Random(0)).keys() == {rule_type.__struct_config__.tag for rule_type in RULE_TYPES}


@pytest.mark.parametrize(
    ("change_task", "history_lengths", "task_count", "change_count"),
    [(change_one_scalar, [0, 3, 16], 100, 12), (redraw_unlisted_history, [16], 900, 1)],
    ids=["scalar", "history"],
)
def test_equal_texts_imply_equal_results(change_task, history_lengths, task_count, change_count):
    draws, counts = random.Random(0), Counter()
    for _ in range(task_count):
        fields = draw_task_fields(draws, history_lengths)
        first = Inspector(parse_task(fields))
        first_texts = read_texts(first)
        for _ in range(change_count):
            try:
                second = Inspector(parse_task(change_task(draws, fields)))
            except InputError:
                continue
            if second.task == first.task:
                continue
            if any(old == new for old, new in zip(first_texts, read_texts(second), strict=True)):
                counts["valid rosters"] += compare_on_random_walk(draws, first, second)
                counts["equal texts"] += 1
            else:
                counts["other texts"] += 1
    assert min(counts["equal texts"], counts["other texts"], counts["valid rosters"] // 10) > 30, counts
