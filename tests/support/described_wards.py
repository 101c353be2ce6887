"""A small ward that uses every optional part of a task file, and the texts that an agent reads about a task."""

import datetime as dt

from rota_assets.interaction.attempt import Attempt
from rota_assets.interaction.play_config import build_play
from rota_assets.interaction.prompt_builder import PromptBuilder
from rota_assets.interaction.single_turn import build_prompt
from rota_assets.interaction.wording import Wording
from rota_assets.parsing.task_file import parse_task
from rota_assets.verifier.inspection import Inspector
from rota_assets.world.play import PlaySettings
from rota_assets.world.score import Scoring

START = dt.date(2027, 3, 31)  # a Wednesday, three days after London's clocks went forward
SHIFTS = [
    {"id": "early", "start": "07:00", "end": "15:00", "break_minutes": 30},
    {"id": "long", "start": "07:00", "end": "19:30", "break_minutes": 30},
    {"id": "night", "role": "lead", "start": "21:00", "end": "07:30"},
    {"id": "night", "role": "nurse", "start": "21:00", "end": "07:30"},
]


def get_date(day):
    return (START + dt.timedelta(days=day)).isoformat()


def build_ward(*, is_repair):
    """Return the fields of a task file with 5 dates and 30 dates of history."""
    pay = {"contract_minutes": 1500, "overtime_wage": 3000}
    history = {get_date(day): {"long": ["Ada"] * (day < -4), "early": ["Bo"] * (day % 2)} for day in range(-30, 0)}
    history[get_date(-4)]["night/lead"] = ["Cem"]
    ward = {
        "id": "repair" if is_repair else "plan",
        "start": get_date(0),
        "days": 5,
        "timezone": "Europe/London",
        "shifts": SHIFTS,
        "staff": [
            {"id": "Ada", "wage": 2000, "skills": ["lead"], "notes": "Prefers <b>days</b>."} | pay,
            {"id": "Bo", "wage": 1800, "skills": ["nurse"], "leave": [get_date(3), get_date(5), get_date(9)]} | pay,
            {"id": "Cem", "wage": 1900, "skills": ["lead", "nurse"], "declines": [get_date(2)] * is_repair} | pay,
            {"id": "Dev", "wage": 1700, "unavailable_shifts": [{"weekdays": ["Thu"], "shifts": ["long"]}]} | pay,
            {"id": "Eli", "wage": 900, "supernumerary": True} | pay,
        ],
        "periods": [{"id": "morning", "shifts": ["early", "long"]}],
        "demand": [{"shift": "morning", "count": 1, "max_count": 2}, {"shift": "night/lead", "count": 1}],
        "rules": [
            {"kind": "min_rest", "minutes": 660, "name": "Article 3"},
            {"kind": "max_minutes_in_window", "days": 21, "limit": 13000},
            {"kind": "min_consecutive_days", "limit": 2, "shifts": ["night"], "weight": 700},
            {"kind": "max_total_shifts", "limit": 1, "weight": 50, "name": "Light week"},
            {"kind": "max_spread", "limit": 0, "shifts": ["night"], "staff": ["Ada", "Cem"], "weight": 11},
        ],
        "premiums": [{"percent": 30, "shifts": ["night"]}, {"percent": 60, "weekdays": ["Sun", "Sat"]}],
        "history": history,
        "notes": "Ward 7",
    }
    if is_repair:
        ward["repair"] = {
            "published": {get_date(day): {"early": ["Bo"], "night/lead": ["Cem"]} for day in range(5)},
            "now": f"{get_date(0)}T12:00",
            "call_in_premium": 4000,
            "call_within_minutes": 1440,
            "agency": [{"id": "bank", "price": 50000, "per_day": 1, "skills": ["lead"]}],
        }
    return ward


def start_attempt(fields, wording=None):
    """Return the single-turn prompt and an attempt for the task file `fields`, in a version of only that task."""
    task = parse_task(fields)
    play = build_play(PlaySettings(), Scoring(), [task])
    prompts = PromptBuilder(Inspector(task), Scoring(), Wording(wording or play.wording))
    return build_prompt(prompts), Attempt(prompts, play, None)
