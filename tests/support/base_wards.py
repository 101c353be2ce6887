"""A small ward as an author would write it, with private text in every field that can hold some."""

import datetime as dt

NAMES = ["Abernathy", "Brzezinski", "Castellanos", "Drummond", "Ekwueme", "Fairweather"]
PRIVATE_TEXTS = [*NAMES, "Nightingale", "Larkspur", "lumbago", "divorce", "refurbishment"]
BASE_PATH = "wards/Larkspur.json"
BASE_SPEC = f'family = "roster-repair"\nsalt = ""\n[splits]\ntrain = 6\ntest = 3\n[generator]\nbase = "{BASE_PATH}"\n'


def build_base(day_count=7, **overrides):
    """Return the task file's fields. Each person works two earlies and two lates in six days."""

    def build_day(day):
        return {
            "early": [NAMES[(day + 5) % 6], NAMES[(day + 4) % 6]],
            "late": [NAMES[(day + 3) % 6], NAMES[(day + 2) % 6]],
        }

    def build_roster(days):
        return {(dt.date(2027, 3, 1) + dt.timedelta(days=day)).isoformat(): build_day(day) for day in days}

    staff = [
        {"id": name, "wage": 1800 + 70 * index, "contract_minutes": 300 * day_count, "overtime_wage": 2900 + 90 * index}
        for index, name in enumerate(NAMES)
    ]
    staff[0] |= {"notes": "has lumbago"}
    for person in staff[::2]:
        person["skills"] = ["senior"]
    return {
        "id": "Larkspur",
        "notes": "closed for refurbishment soon",
        "start": "2027-03-01",
        "days": day_count,
        "shifts": [{"id": "early", "start": "07:00", "end": "14:00"}, {"id": "late", "start": "14:00", "end": "21:00"}],
        "staff": staff,
        "demand": [{"shift": "early", "count": 2, "at_least": {"senior": 1}}, {"shift": "late", "count": 2}],
        "rules": [
            {"kind": "min_rest", "minutes": 660},
            {"kind": "not_together", "staff": [NAMES[0], NAMES[3]], "name": "since the divorce"},
        ],
        "wishes": [{"kind": "against", "staff": NAMES[1], "date": "2027-03-01", "shift": "late", "weight": 100}],
        "history": build_roster(range(-3, 0)),
        "repair": {
            "published": build_roster(range(day_count)),
            "now": "2027-03-01T00:00",
            "call_in_premium": 4000,
            "call_within_minutes": 2880,
            "agency": [{"id": "Nightingale", "price": 40_000, "per_day": 3}],
        },
    } | overrides
