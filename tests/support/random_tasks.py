"""Seeded random tasks with every field and rule kind, unusual shift times, and pasts that violate the rules."""

import datetime as dt

from rota_assets.parsing.task_file import parse_task
from rota_assets.world.rules import RULE_TYPES, list_shift_fields
from rota_assets.world.task import TaskKind
from rota_assets.world.units import WEEKDAYS

RULE_KINDS = {rule_type.__struct_config__.tag: rule_type for rule_type in RULE_TYPES}
LIMIT_FACTORS = [0, 0.5, 0.5, 1, 1, 1.5, 2, 3]
WEIGHTS = [0, 1, 7, 900, 20_000]
HISTORY_LENGTHS = [0, 0, 1, 2, 3, 6, 9, 16]
SKILLS = ["senior", "nights"]
CLOCK_CHANGES = [
    ("Europe/Vienna", "2027-03-28"),
    ("Europe/London", "2027-10-31"),
    ("Australia/Lord_Howe", "2027-04-04"),
    ("America/Santiago", "2026-09-06"),
    ("UTC", "2027-01-03"),
]
SHIFT_TIMES = [
    ("06:00", "14:00"),
    ("14:00", "22:00"),
    ("23:00", "07:30"),
    ("09:10", "13:17"),
    ("08:00", "08:00"),
    ("02:30", "09:00"),
    ("18:00", "00:00"),
    ("19:00", "02:30"),
]


def sample_subset(draws, items, share):
    """Return each of `items` with the probability `share`."""
    return [item for item in items if draws.random() < share]


def generate_rule(draws, shift_names, staff_ids, rule_kinds=RULE_KINDS, soft_share=0.4):
    """Return the JSON of a random example of `rule_kinds`, with scaled numbers and names drawn from the given ones."""
    kind = draws.choice(list(rule_kinds))
    rule_type = RULE_KINDS[kind]
    example = draws.choice([rule_type.example, *dict(rule_type.option_examples).values()])
    fields = {"kind": kind, **example.allowed}
    for name, value in example.allowed.items():
        if type(value) is int:
            scaled = round(value * draws.choice(LIMIT_FACTORS)) + (draws.random() < 0.2)
            fields[name] = max(scaled, 1) if name in ("days", "run") else scaled
        elif name in list_shift_fields(rule_type):
            fields[name] = draws.choice(shift_names) if type(value) is str else sample_subset(draws, shift_names, 0.6)
    if "staff" in fields or draws.random() < 0.5:
        fields["staff"] = sample_subset(draws, staff_ids, 0.7)
    return fields | ({"weight": draws.choice(WEIGHTS)} if draws.random() < soft_share else {})


def generate_task(draws, *, staff, days, shifts, repair, busy=1.0, priced=False, rule_kinds=RULE_KINDS, soft_share=0.4):
    """Return a valid task with the counts `staff`, `days` and `shifts`, and demand on the share `busy` of its slots.

    `repair` and `priced` select its kind. Its rules are of `rule_kinds`, and the share `soft_share` has a weight.
    """
    generator = _FieldGenerator(draws, staff, days, shifts)
    fields = generator.generate_plan(busy)
    fields["rules"] = [
        generate_rule(draws, generator.shift_names, generator.staff_ids, rule_kinds, soft_share)
        for _ in range(draws.randint(1, 4))
    ]
    if repair:
        generator.add_repair(fields)
    if priced:
        generator.add_cover_prices(fields)
    return parse_task(fields)


def generate_task_of_kind(draws, kind, *, staff, days, shifts, **options):
    """Like `generate_task` for the task kind `kind`, with `staff`, `days` and `shifts` as inclusive ranges."""
    return generate_task(
        draws,
        staff=draws.randint(*staff),
        days=draws.randint(*days),
        shifts=draws.randint(*shifts),
        repair=kind is TaskKind.REPAIR,
        priced=kind is TaskKind.PRICED,
        busy=0.4 if kind is TaskKind.PLAN else 0.8,
        **options,
    )


class _FieldGenerator:
    """Draws a calendar and the ids, and then the JSON fields that refer to them."""

    def __init__(self, draws, staff_count, day_count, shift_count):
        self.draws = draws
        self.zone, change = draws.choice(CLOCK_CHANGES)
        history_length = draws.choice(HISTORY_LENGTHS)
        change_day = draws.choice([draws.randint(-history_length, day_count), 6])
        start = dt.date.fromisoformat(change) - dt.timedelta(days=change_day)
        dates = [str(start + dt.timedelta(days=day)) for day in range(-history_length, day_count + 1)]
        self.history_dates, self.dates, self.all_dates = dates[:history_length], dates[history_length:-1], dates
        self.staff_ids = [f"p{number}" for number in range(staff_count)]
        self.shifts = [
            {"id": f"s{number}", "start": start_time, "end": end_time, "break_minutes": draws.choice([0, 30, 7])}
            for number, (start_time, end_time) in enumerate(draws.sample(SHIFT_TIMES, shift_count))
        ]
        if draws.random() < 0.25:
            times = self.shifts[0].copy() if draws.random() < 0.7 else {}  # the roles of a shift may differ in time
            for shift, role in zip(self.shifts, SKILLS, strict=False):
                shift |= times | {"id": f"s0/{role}", "role": role}
        self.shift_ids = [shift["id"] for shift in self.shifts]
        self.shift_names = self.shift_ids + ["s0"] * ("role" in self.shifts[0])

    def generate_plan(self, busy):
        draws = self.draws
        periods = [
            {"id": f"period{number}", "shifts": self._sample(self.shift_names, 0.7) or self.shift_names[:1]}
            for number in range(draws.choice([0, 0, 0, 0, 1, 2]))
        ]
        period_shift_names = {name for period in periods for name in period["shifts"]}
        demand_ids = [name for name in self.shift_ids if name not in period_shift_names or draws.random() < 0.3]
        demand_ids += [period["id"] for period in periods]
        return {
            "id": "random",
            "start": self.dates[0],
            "days": len(self.dates),
            "timezone": self.zone,
            "shifts": self.shifts,
            "staff": [self._generate_staff(staff_id) for staff_id in self.staff_ids],
            "periods": periods,
            "demand": [
                self._generate_demand(name, date, busy)
                for name in demand_ids
                for date in self._sample([None, *self.dates], 0.8)
            ],
            "history": self._generate_roster(self.history_dates, double_share=0.15),
            "premiums": [
                self._generate_filter() | {"percent": draws.choice([0, 25, 33, 100])}
                for _ in range(draws.choice([0, 0, 1, 3]))
            ],
            "wishes": [
                {
                    "kind": draws.choice(["for", "against"]),
                    "staff": draws.choice(self.staff_ids),
                    "date": draws.choice(self.dates),
                    "shift": draws.choice(self.shift_names),
                    "weight": draws.randint(0, 9000),
                }
                for _ in range(draws.choice([0, 0, 6]))
            ],
        }

    def add_repair(self, fields):
        draws, day_count = self.draws, len(self.dates)
        for person in fields["staff"]:
            person |= {
                "contract_minutes": draws.randrange(0, 300 * day_count),
                "overtime_wage": draws.randint(0, 4000),
                "declines": self._sample(self.dates, draws.choice([0, 0.2])),
            }
        now_date = draws.choice(self.history_dates[-1:] + self.dates[: day_count // 2 + 1])
        fields["repair"] = {
            "published": self._generate_roster(self.dates, double_share=0),
            "now": f"{now_date}T{draws.choice(['00:00', '06:00', '14:01', '23:00', '23:59'])}",
            "call_in_premium": draws.choice([0, 5000]),
            "call_within_minutes": 1440,
            "agency": [
                {
                    "id": f"agency{number}",
                    "skills": self._sample(SKILLS, 0.5),
                    "price": draws.randint(0, 40_000),
                    "per_day": draws.randint(0, 2),
                }
                for number in range(draws.randint(0, 1 + (len(self.staff_ids) > 2)))
            ],
        }

    def add_cover_prices(self, fields):
        """Half of the results without a rule that needs clock times have shifts of a length only, and no wages."""
        draws = self.draws
        fields["cover_prices"] = {"under": draws.choice([0, 100, 30_000]), "over": draws.choice([0, 1, 500])}
        for row in self._sample(fields["demand"], 0.3):
            row[draws.choice(["under_price", "over_price"])] = draws.randint(0, 40_000)
        for row in self._sample(fields["demand"], draws.choice([0, 0.15])):
            row["min_count"] = draws.randint(0, row["count"])
        if draws.random() < 0.5 and not any(RULE_KINDS[rule["kind"]].requires_clock_times for rule in fields["rules"]):
            fields["shifts"] = [
                {"id": shift["id"], "role": shift.get("role"), "minutes": draws.choice([480, 600, 247])}
                for shift in self.shifts
            ]
            fields |= {"timezone": "UTC", "staff": [person | {"wage": 0} for person in fields["staff"]]}

    def _sample(self, items, share):
        return sample_subset(self.draws, items, share)

    def _generate_staff(self, staff_id):
        draws = self.draws
        return {
            "id": staff_id,
            "wage": draws.choice([1500, draws.randint(0, 3000)]),  # equal wages make ties
            "skills": self._sample(SKILLS, 0.75),
            "unavailable": self._sample(self.dates, 0.06),
            "leave": self._sample(self.all_dates, draws.choice([0, 0.12])),
            "unavailable_shifts": [self._generate_filter() for _ in range(draws.choice([0] * 8 + [1, 2]))],
            "supernumerary": draws.random() < 0.08,
        }

    def _generate_filter(self):
        choices = {"shifts": self.shift_names, "weekdays": WEEKDAYS, "dates": self.all_dates}
        return {name: self._sample(choices[name], 0.5) for name in self._sample(choices, 0.6)}

    def _generate_demand(self, name, date, busy):
        draws = self.draws
        count = draws.choice([1, 1, 1, 2]) if draws.random() < busy else 0
        return {
            "shift": name,
            "date": date,
            "count": count,
            "max_count": draws.choice([None, None, None, None, count, count + 1, count + 2]),
            "requires": self._sample(SKILLS, 0.08 * (name in self.shift_ids)),
            "at_least": dict.fromkeys(self._sample(SKILLS, 0.12 * count), 1),
        }

    def _generate_roster(self, dates, double_share):
        """Return a roster that ignores every rule. Each person has a work share, so that long runs occur."""
        roster = {date: {} for date in dates}
        for staff_id in self.staff_ids:
            for date in self._sample(dates, self.draws.choice([0.2, 0.5, 0.5, 0.9])):
                shift_count = min(len(self.shift_ids), 1 + (self.draws.random() < double_share))
                for shift_id in self.draws.sample(self.shift_ids, shift_count):
                    roster[date].setdefault(shift_id, []).append(staff_id)
        return roster
