"""Availability, premiums, cover by range, period and role, and the itemised cost, on a two-day ward."""

import pytest

from rota_assets.parsing.task_file import parse_task
from rota_assets.verifier.inspection import Inspector
from rota_assets.verifier.scoring import score_episode
from rota_assets.world.reference import Target
from rota_assets.world.roster import Measures
from rota_assets.world.score import Scoring

SATURDAY, SUNDAY, MONDAY = "2027-01-09", "2027-01-10", "2027-01-11"
TIMES = {
    "early": ("07:00", "15:00"),
    "late": ("16:00", "00:00"),
    "long": ("07:00", "20:00"),
    "night": ("20:00", "07:00"),
}
PERIODS = [{"id": "morning", "shifts": ["early", "long"]}, {"id": "evening", "shifts": ["late", "long"]}]
PERIOD_DEMAND = [{"shift": period["id"], "date": SATURDAY, "count": 1} for period in PERIODS]


def build_inspector(ana=None, **fields):
    """Return the inspector of a task with `fields`, in which Ana has the fields `ana`."""
    pay = {"wage": 1001, "contract_minutes": 480, "overtime_wage": 600}
    task = {
        "id": "ward",
        "start": SATURDAY,
        "days": 2,
        "shifts": [{"id": name, "start": start, "end": end} for name, (start, end) in TIMES.items()],
        "staff": [{"id": "Ana", **pay, **(ana or {})}, {"id": "Ben", **pay}, {"id": "Cem", **pay}],
        "demand": [{"shift": name, "count": 0, "max_count": 3} for name in TIMES],
    }
    return Inspector(parse_task(task | fields))


def build_repair(now="00:00", **saturday):
    return {
        "published": {SATURDAY: saturday, SUNDAY: {}},
        "now": f"{SATURDAY}T{now}",
        "call_in_premium": 50,
        "call_within_minutes": 0,
        "agency": [{"id": "bank", "price": 7000, "per_day": 1}],
    }


def inspect_days(inspector, saturday, sunday=None):
    return inspector.inspect_roster({SATURDAY: saturday, SUNDAY: sunday or {}})


def list_codes(inspection):
    return [finding.code for finding in inspection.findings]


@pytest.mark.parametrize(
    ("ana", "code", "expected"),
    [
        ({"leave": [SUNDAY]}, "leave", ["Sat night", "Sun early", "Sun late", "Sun long", "Sun night"]),
        ({"leave": [MONDAY, "2027-01-08"]}, "leave", ["Sun night"]),
        ({"unavailable_shifts": [{"weekdays": ["Sun"], "shifts": ["late"]}]}, "unavailable", ["Sun late"]),
        ({"unavailable_shifts": [{"shifts": ["long"]}, {"dates": []}]}, "unavailable", ["Sat long", "Sun long"]),
        ({"declines": [SATURDAY]}, "declines", ["Sat late", "Sat long", "Sat night"]),
    ],
)
def test_forbidden_shifts(ana, code, expected):
    inspector = build_inspector(ana, repair=build_repair(early=["Ana"]))
    codes = {f"Sat {shift}": list_codes(inspect_days(inspector, {shift: ["Ana"]})) for shift in TIMES}
    codes |= {f"Sun {shift}": list_codes(inspect_days(inspector, {}, {shift: ["Ana"]})) for shift in TIMES}
    assert {name: found for name, found in codes.items() if found} == {name: [code] for name in expected}


def test_started_shift_is_exempt_from_leave():
    inspector = build_inspector({"leave": [SUNDAY]}, repair=build_repair("21:00", night=["Ana"]))
    assert list_codes(inspect_days(inspector, {"night": ["Ana"]})) == []


def test_highest_premium_applies():
    premiums = [{"percent": 30, "shifts": ["night"]}, {"percent": 60, "weekdays": ["Sun"]}, {"percent": 10}]
    inspection = inspect_days(build_inspector(premiums=premiums), {"night": ["Ana"]}, {"night": ["Ben"]})
    # 1001 × 660 × 30 / 6000 is 3303.3, and twice that for 60%.
    assert [(item.kind, item.cost) for item in inspection.cost_items] == [("wages", 22022), ("premiums", 3304 + 6607)]


def test_cost_finding_is_itemised():
    """Ana's published shift pays no premium, and an agency's worker pays none either."""
    inspector = build_inspector(
        repair=build_repair(early=["Ana"]),
        premiums=[{"percent": 100}],
        rules=[{"kind": "complete_weekends", "weight": 9, "name": "Whole weekends"}],
    )
    roster = {SATURDAY: {"early": ["Ana", "bank"], "long": ["Ben"]}, SUNDAY: {}}
    score = score_episode({"roster": roster}, inspector, Target(True, Measures(0, 0, 0), 10**6, 0), Scoring())
    assert (
        score.checks["L4"]
        .findings[0]
        .message.endswith(
            "It pays 3000 for overtime, 13013 for premiums, 50 for call-ins, 7000 for agency, "
            "18 for the soft rule 'Whole weekends'."
        )
    )


@pytest.mark.parametrize(
    ("saturday", "open_periods", "codes"),
    [
        ({"long": ["Ana"]}, [], []),
        ({"early": ["Ana"], "late": ["Ben"]}, [], []),
        ({"early": ["Ana"]}, ["evening"], []),
        ({"early": ["Ana"], "long": ["Ben"]}, [], ["overstaffed"]),
    ],
)
def test_early_and_late_fill_long_day(saturday, open_periods, codes):
    inspection = inspect_days(build_inspector(periods=PERIODS, demand=PERIOD_DEMAND), saturday)
    assert ([item.slot.shift for item in inspection.shortfalls], list_codes(inspection)) == (open_periods, codes)


@pytest.mark.parametrize(("late_ids", "codes"), [([], []), (["Cem"], ["overstaffed"])])
def test_started_shift_never_overstaffs_period(late_ids, codes):
    inspector = build_inspector(
        periods=PERIODS, demand=PERIOD_DEMAND, repair=build_repair("08:00", long=["Ana", "Ben"])
    )
    assert list_codes(inspect_days(inspector, {"long": ["Ana", "Ben"], "late": late_ids})) == codes


@pytest.mark.parametrize(
    ("staff_ids", "open_count"), [(["Ana"], 2), (["Ana", "Ben"], 1), (["Ana", "Ben", "Cem"], 1), ([], 2)]
)
def test_supernumerary_is_not_counted(staff_ids, open_count):
    demand = [{"shift": "early", "date": SATURDAY, "count": 1, "max_count": 2, "at_least": {"nurse": 1}}]
    inspector = build_inspector({"supernumerary": True, "skills": ["nurse"]}, demand=demand)
    inspection = inspect_days(inspector, {"early": staff_ids})
    assert (inspection.measures.open, inspection.findings) == (open_count, ())


@pytest.mark.parametrize(("count", "cover_cost", "codes"), [(0, 60, ["below_minimum"]), (1, 30, []), (3, 4, [])])
def test_minimum_and_preferred_cover(count, cover_cost, codes):
    demand = [{"shift": "early", "date": SATURDAY, "count": 2, "min_count": 1}]
    inspector = build_inspector(demand=demand, cover_prices={"under": 30, "over": 4})
    inspection = inspect_days(inspector, {"early": ["Ana", "Ben", "Cem"][:count]})
    assert (inspection.cost_items[-1].cost, list_codes(inspection)) == (cover_cost, codes)


@pytest.mark.parametrize(
    ("saturday", "codes"),
    [
        ({"early/lead": ["Ana"]}, []),
        ({"early/lead": ["Ben"]}, ["missing_skill"]),
        ({"early/lead": ["Ana"], "early/nurse": ["Cem"]}, ["missing_skill", "not_together"]),
    ],
)
def test_roles_share_their_shift(saturday, codes):
    inspector = build_inspector(
        {"skills": ["lead"]},
        shifts=[{"id": "early", "role": role, "minutes": 480} for role in ("lead", "nurse")],
        demand=[{"shift": f"early/{role}", "count": 1} for role in ("lead", "nurse")],
        rules=[{"kind": "not_together", "staff": ["Ana", "Cem"]}],
    )
    assert list_codes(inspect_days(inspector, saturday)) == codes
