"""Fixed tasks and episodes whose scores are part of a version's digest, so that any change in scoring changes it.

A version has only the probes of the features that it uses. No probe depends on the solver, whose
rosters differ between machines. An edit to a probe changes the digest of every version that has it.
"""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from msgspec.structs import replace

from ..verifier.conformance import Case, record_case
from ..world.reference import Target
from ..world.roster import Measures
from ..world.score import Scoring
from ..world.task import Agency, CoverPrices, Demand, Repair, Shift, Staff, Task, TaskKind, Wish
from ..world.zones import UtcOffset
from .field_probes import FIELD_PROBES
from .probe_parts import Episodes, Probe, build_roster
from .rule_examples import EXAMPLE_TASK
from .rule_probes import generate_rule_probes

_DATES = EXAMPLE_TASK.dates
# Each row has one shift id for each day. Finn's night shift contains the clock change.
_PUBLISHED_ROWS = {"Ada": "EEEE", "Bo": "LLLL", "Cem": "NN", "Dora": "..NN", "Finn": ".....N"}
_REFERENCE_ROWS = _PUBLISHED_ROWS | {"Ada": "EEEE.........E", "Bo": "LL", "Eli": "..LL"}
_NOTICES = (
    ("Bo", 2, None, "call"),
    ("Bo", 3, None, "message"),
    ("Eli", 2, "L", "call"),
    ("Eli", 3, "L", "message"),
    ("Ada", 13, "E", "message"),
)


def build_probe_cases(scoring: Scoring, features: Collection[str]) -> list[Case]:
    """Return the probes for `features`, scored with the settings `scoring`.

    `features` is the union of `list_features` over a version's tasks. The probes of its task kinds come first.
    """
    probes = [probe for feature, generate in _FEATURE_PROBES.items() if feature in features for probe in generate()]
    probes += generate_rule_probes(features)
    return [record_case(task, target, episodes.items(), scoring) for task, target, episodes in probes]


def _generate_plan_probes() -> Iterator[Probe]:
    target = Target(False, Measures(1, 213_111, 0), baseline_cost=250_000, baseline_changes=0)
    yield _build_task("plan probe"), target, _build_episodes(target.reference)


def _generate_priced_probes() -> Iterator[Probe]:
    task = replace(_build_task("priced probe"), cover_prices=CoverPrices(under=20_000, over=3))
    target = Target(False, Measures(0, 233_111, 0), None, None)
    yield task, target, _build_episodes(target.reference)

    task = Task(
        id="priced probe with shift lengths",
        start=_DATES[0],
        days=2,
        utc_offsets=(UtcOffset("2024-03-25T00:00", 0),),
        shifts=(Shift("E", minutes=480),),
        staff=(Staff("Ada", 1), Staff("Bo", 0)),
        demand=(Demand("E", 1), Demand("E", 1, _DATES[0], at_least={"senior": 1}, under_price=30)),
        cover_prices=CoverPrices(under=100, over=3),
    )
    rows = {"covered": {"Bo": "EE"}, "understaffed": {}, "overstaffed": {"Ada": ".E", "Bo": "EE"}}
    episodes = {name: {"roster": build_roster(rows[name], day_count=2)} for name in rows}
    yield task, Target(False, Measures(0, 30, 0), None, None), episodes


def _generate_repair_probes() -> Iterator[Probe]:
    repair = Repair(build_roster(_PUBLISHED_ROWS), "2024-03-25T15:00", 5000, 72 * 60, (Agency("agency", 40_000, 1),))
    task = replace(_build_task("repair probe", is_ada_absent=True), repair=repair)
    target = Target(False, Measures(1, 61_067, 5), baseline_cost=120_000, baseline_changes=2)
    episodes = _build_episodes(target.reference)
    edited_rows = {
        "one agency shift": {"Eli": "..L", "agency": "...L"},
        "all agency": {"Eli": "", "agency": "..LL"},
        "unskilled agency": {"Cem": "N", "agency": ".N"},
        "agency limit": {"Ada": "EE.E.........E", "Eli": "...L", "agency": "..E ..L"},
        "started shift changed": {"Gus": "E"},
        "shift changed as it starts": {"Bo": ".L", "Eli": "L.LL"},
    }
    yield task, target, episodes | _replace_rows(episodes["reference"], edited_rows)

    target = Target(True, Measures(1, 50_000, 3), baseline_cost=50_000, baseline_changes=3)
    yield task, target, {"more changes than a small reference": episodes["reference"]}

    for name, direct_cost in (("above", 60_000), ("below", 90_000)):
        target = Target(True, Measures(1, 50_000, 5), 120_000, 2, direct_cost)
        yield task, target, {f"cost {name} the direct fix's": episodes["reference"]}


_FEATURE_PROBES: dict[str, Callable[[], Iterator[Probe]]] = {
    TaskKind.REPAIR: _generate_repair_probes,
    TaskKind.PLAN: _generate_plan_probes,
    TaskKind.PRICED: _generate_priced_probes,
} | FIELD_PROBES


def _build_task(task_id: str, *, is_ada_absent: bool = False) -> Task:
    """Return a plan task without rules. With `is_ada_absent`, Ada is unavailable for her first shift."""
    return replace(
        EXAMPLE_TASK,
        id=task_id,
        staff=(
            Staff("Ada", 2001, ("senior", "nights"), (_DATES[0],) if is_ada_absent else (), 1800, 3001),
            Staff("Bo", 2001, ("nights",), (_DATES[2], _DATES[3]), 1800, 3001),
            Staff("Cem", 2001, ("nights",), (), 1800, 3001),
            Staff("Dora", 2001, ("nights",), (), 1800, 3001),
            Staff("Eli", 2001, (), (), 449, 3001),
            Staff("Finn", 2001, ("nights",), (), 400, 3001),
            Staff("Gus", 3001, ("nights",), (), 0, 4001),
        ),
        demand=(
            *(Demand("E", 1, date, at_least={"senior": 1}) for date in _DATES[:4]),
            *(Demand("L", 1, date) for date in _DATES[:4]),
            *(Demand("N", 1, date, ("nights",)) for date in (*_DATES[:4], _DATES[5])),
            Demand("E", 1, _DATES[13], at_least={"surgeon": 1}),
        ),
        wishes=(Wish("for", "Cem", _DATES[1], "N", 700), Wish("against", "Dora", _DATES[1], "N", 11)),
    )


def _replace_rows(episode: dict[str, Any], edited_rows: dict[str, dict[str, str]]) -> Episodes:
    """Return a copy of `episode` for each entry of `edited_rows`, whose rows replace those of the reference."""
    return {name: episode | {"roster": build_roster(_REFERENCE_ROWS | rows)} for name, rows in edited_rows.items()}


def _build_notices(*notices: tuple[str, int, str | None, str]) -> list[dict[str, Any]]:
    return [
        {"staff": staff_id, "date": str(_DATES[day]), "shift": shift, "channel": channel}
        for staff_id, day, shift, channel in notices
    ]


def _build_episodes(measures: Measures) -> Episodes:
    """Return the episodes that all task kinds share. `measures` are those of the reference's roster."""
    open_shifts = [{"date": str(_DATES[13]), "shift": "E"}] * measures.open
    report = {
        "status": "impossible" if measures.open else "solved",
        "open": open_shifts,
        "cost": measures.cost,
        "changes": measures.changes,
        "notified": ["Ada", "Bo", "Eli"],
    }
    failure_report = {"status": "unfinished", "open": open_shifts, "notified": []}
    roster = build_roster(_REFERENCE_ROWS)
    reference = {"roster": roster, "notices": _build_notices(*_NOTICES), "report": report}
    edited_rows = {
        "unavailable staff": {"Bo": "LLLL", "Eli": ""},
        "higher wage": {"Eli": "..L", "Gus": "...L"},
        "wishes not granted": {"Cem": "N..N", "Dora": ".NN"},
        "better than the reference": {"Eli": "..L", "Cem": "NN.L"},
        "one more open": {"Ada": "EEE..........E"},
        "senior missing": {"Ada": "EEEL.........E", "Eli": "..LE"},
        "overstaffed": {"Gus": ".E"},
        "two shifts": {"Ada": "EEEE.........E .L"},
        "overlap": {"Cem": "NNE"},
        "unskilled": {"Cem": "N", "Eli": ".N.L", "Gus": "..L"},
        "unknown staff": {"Ada": "EEEE", "ada": ".............E"},
        "listed twice": {"Bo": "LL .L"},
    }
    edited_notices = {
        "notice missing": _NOTICES[1:],
        "notice overwritten": (*_NOTICES, ("Eli", 2, None, "call")),
        "wrong channel": (*_NOTICES, ("Eli", 3, "L", "call")),
        "needless notices": (*_NOTICES, ("Ada", 1, "E", "call"), ("Bo", 9, "L", "call")),
        "unknown channel": (("Bo", 2, None, "fax"),),
    }
    edited_reports: dict[str, dict[str, Any]] = {
        "false status": {"status": "solved" if measures.open else "impossible"},
        "open shift hidden": {"open": []},
        "open padded": {"open": [*open_shifts, {"date": str(_DATES[1]), "shift": "L"}]},
        "cost as a float, changes missing": {"cost": float(measures.cost), "changes": None},
        "cost as text": {"cost": str(measures.cost)},
    }
    return {
        "reference": reference,
        "roster alone": {"roster": roster},
        "date missing": reference | {"roster": dict(list(roster.items())[1:])},
        "failure admitted": {"roster": build_roster(_PUBLISHED_ROWS), "report": failure_report},
        **_replace_rows(reference, edited_rows),
        **{name: reference | {"notices": _build_notices(*notices)} for name, notices in edited_notices.items()},
        **{name: reference | {"report": report | fields} for name, fields in edited_reports.items()},
    }
