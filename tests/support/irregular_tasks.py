"""Random tasks with unusual shift times, calendars and prices."""

import datetime as dt
import random
from typing import Any

from rota_assets.parsing.task_file import parse_task
from rota_assets.world.task import Task

# Each start is some days before a clock change; Nuuk's skips the hour before midnight, and Lord Howe's is 30 minutes.
CALENDARS = [
    ("UTC", "2027-02-01"),
    ("Europe/Vienna", "2027-03-22"),
    ("Europe/London", "2027-10-25"),
    ("America/Nuuk", "2025-03-24"),
    ("Australia/Lord_Howe", "2025-09-29"),
]


def generate_irregular_task(seed: int, *, priced: bool = False) -> Task:
    generator = random.Random(seed)
    timezone, monday = generator.choice(CALENDARS)
    start = dt.date.fromisoformat(monday) + dt.timedelta(days=generator.choice((0, 0, 0, -2, 3)))
    dates = [str(start + dt.timedelta(days=day)) for day in range(generator.choice((1, 4, 7, 9, 14)))]
    staff_ids = [f"p{number}" for number in range(generator.randint(2, 4))]
    is_repair = generator.random() < 0.6 and not priced

    shifts = []
    for shift in "abc"[: generator.randint(1, 3)]:
        start_minute = generator.choice((0, 360, 840, 1320, 1410, generator.randrange(1440)))
        end_minute = (start_minute + generator.choice((240, 480, 480, 720, 1440, generator.randint(130, 900)))) % 1440
        clocks = [f"{minute // 60:02}:{minute % 60:02}" for minute in (start_minute, end_minute)]
        shifts.append(
            {"id": shift, "start": clocks[0], "end": clocks[1], "break_minutes": generator.choice((0, 30, 47))}
        )
    shift_ids = [shift["id"] for shift in shifts]

    def sample_items(items: list[Any], probability: float) -> list[Any]:
        return [item for item in items if generator.random() < probability]

    rules: list[dict[str, Any]] = [
        {"kind": "min_rest", "minutes": generator.choice((0, 480, 660, 1000, 2000))},
        {"kind": "forbidden_succession", "first": generator.choice(shift_ids), "then": generator.choice(shift_ids)},
        {"kind": "forbidden_succession", "first": generator.choice(shift_ids), "then": generator.choice(shift_ids)},
        {"kind": "max_shifts_per_week", "limit": generator.randint(0, 6)},
        {"kind": "max_minutes_per_week", "limit": generator.randint(400, 3000)},
        {"kind": "max_consecutive_days", "limit": generator.randint(1, 8)},
        {"kind": "max_consecutive_days", "limit": generator.randint(0, 3), "shifts": [generator.choice(shift_ids)]},
        {"kind": "weekly_rest", "minutes": generator.choice((600, 1440, 2100, 2880, 4000)), "whole_day": seed % 2 == 1},
        {"kind": "max_weekends", "limit": generator.randint(0, 1)},
    ]
    contract_rules: list[dict[str, Any]] = [
        {"kind": "min_consecutive_days", "limit": generator.randint(0, 4)},
        {"kind": "min_consecutive_days_off", "limit": generator.randint(0, 4)},
        {"kind": "min_total_minutes", "limit": generator.randint(0, 150 * len(dates))},
        {"kind": "max_total_minutes", "limit": generator.randint(100 * len(dates), 400 * len(dates))},
        {"kind": "max_shifts_of_type", "shift": generator.choice(shift_ids), "limit": generator.randint(0, 4)},
    ]
    rules += sample_items(contract_rules, 1 if priced else 0.5)
    task: dict[str, Any] = {
        "id": f"irregular-{seed}",
        "start": dates[0],
        "days": len(dates),
        "timezone": timezone,
        "shifts": shifts,
        "staff": [
            {
                "id": name,
                "wage": generator.randint(0, 3000),
                "skills": sample_items(["x"], 0.7),
                "unavailable": sample_items(dates, 0.1),
            }
            for name in staff_ids
        ],
        "demand": [
            {
                "shift": shift,
                "date": date,
                "count": generator.choice((0, 1, 1, 2)) if is_repair or priced else 1,
                "requires": sample_items(["x"], 0.1),
                "at_least": dict.fromkeys(sample_items(["x"], 0.15), 1),
            }
            for shift in shift_ids
            for date in sample_items(dates, 0.9 if is_repair or priced else 0.8 / len(shift_ids))
        ],
        "rules": [rule | {"staff": sample_items(staff_ids, 0.7) or staff_ids} for rule in sample_items(rules, 0.5)],
        "wishes": [
            {
                "kind": kind,
                "staff": name,
                "date": date,
                "shift": generator.choice(shift_ids),
                "weight": generator.randint(0, 5000),
            }
            for kind in ("for", "against")
            for name in staff_ids
            for date in sample_items(dates, 0.1)
        ],
    }
    if priced:
        task["cover_prices"] = {"under": generator.choice((9000, 40_000)), "over": generator.choice((0, 300))}
    if is_repair:
        for person in task["staff"]:
            person |= {
                "contract_minutes": generator.randint(0, 300 * len(dates)),
                "overtime_wage": generator.randint(0, 4000),
            }
        published: dict[str, dict[str, list[str]]] = {date: {shift: [] for shift in shift_ids} for date in dates}
        for date in dates:
            for name in sample_items(staff_ids, 0.5):
                published[date][generator.choice(shift_ids)].append(name)
        task["repair"] = {
            "published": published,
            "now": f"{start + dt.timedelta(days=generator.choice((-1, 0, 0, 1, 2)))}T{generator.randrange(24):02}:00",
            "call_in_premium": generator.choice((0, 500, 5001)),
            "call_within_minutes": 0,
            "agency": sample_items(
                [{"id": "temps", "price": 20_000, "per_day": generator.randint(0, 2), "skills": ["x"]}], 0.6
            ),
        }
    return parse_task(task)
