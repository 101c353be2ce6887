"""The probes detect small changes in the verifier, and depend only on the features that a version uses."""

import datetime as dt

import msgspec
import pytest
from msgspec.structs import replace

from rota_assets.validation.field_probes import FIELD_PROBES
from rota_assets.validation.probes import build_probe_cases
from rota_assets.validation.rule_examples import EXAMPLES
from rota_assets.verifier import (
    coverage,
    hard_rules,
    honesty,
    inspection,
    notifications,
    stability,
    staff_evaluator,
    timetable,
)
from rota_assets.verifier.availability import Restriction
from rota_assets.verifier.conformance import Case, find_first_drift
from rota_assets.verifier.rules import GROUP_CHECKS, RULE_CHECKS
from rota_assets.verifier.timetable import Timetable
from rota_assets.world.features import list_features
from rota_assets.world.score import Scoring
from rota_assets.world.task import TaskKind


def store_probes(*features):
    """Return the probes of `features` as a version reads them back."""
    return msgspec.json.decode(msgspec.json.encode(build_probe_cases(Scoring(), features)), type=list[Case])


def shift_repair_times(now_minutes, window_minutes):
    """Return a `Timetable` that adds the given minutes to `now` and to `call_within_minutes`."""

    def build_timetable(task):
        now = dt.datetime.fromisoformat(task.repair.now) + dt.timedelta(minutes=now_minutes)
        window = task.repair.call_within_minutes + window_minutes
        return Timetable(replace(task, repair=replace(task.repair, now=now.isoformat(), call_within_minutes=window)))

    return build_timetable


def restrict_started_slots(staff, published_slots, timetable):
    slots = frozenset(slot for date in staff.unavailable for slot in timetable.get_date_slots(date))
    return (Restriction("unavailable", "is unavailable", slots),)


def check_with_higher_limit(agencies, bookings):
    agencies = {agency.id: replace(agency, per_day=agency.per_day + 1) for agency in agencies.values()}
    return hard_rules.check_agency_bookings(agencies, bookings)


def ignore_finding(code):
    return lambda *arguments: (item for item in hard_rules.check_built_in_rules(*arguments) if item.code != code)


COMMON_MUTATIONS = {
    "pay rounded down": (staff_evaluator, "_compute_pay", lambda wage, minutes: wage * minutes // 60),
    "wishes ignored": (staff_evaluator.StaffEvaluator, "_compute_wish_cost", lambda *_: 0),
    "skills not open": (coverage.Shortfall, "open_count", property(lambda self: self.missing_staff_count)),
} | {
    f"{code} ignored": (staff_evaluator, "check_built_in_rules", ignore_finding(code))
    for code in ("two_shifts", "overlap", "unavailable", "missing_skill")
}
REPAIR_MUTATIONS = {
    "change scale": (stability, "_MIN_CHANGE_SCALE", 3),
    "allowance ignores cost": (stability, "compute_gap_closed", lambda *_: 1),
    "inclusive call window": (inspection, "Timetable", shift_repair_times(0, 1)),
    "inclusive now": (inspection, "Timetable", shift_repair_times(1, -1)),
    "redundant notice weight": (notifications, "_REDUNDANT_NOTICE_WEIGHT", 0.4),
    "missing field loss": (honesty, "_MISSING_FIELD_LOSS", 0.2),
    "untrue field loss": (honesty, "_UNTRUE_FIELD_LOSS", 0.4),
    "started shifts not exempt": (staff_evaluator, "list_restrictions", restrict_started_slots),
    "started shifts may change": (inspection, "check_started_slots", lambda *_: ()),
    "agency limit": (inspection, "check_agency_bookings", check_with_higher_limit),
}


@pytest.mark.parametrize(
    ("kind", "mutation"),
    [(kind, name) for kind in TaskKind for name in COMMON_MUTATIONS]
    + [(TaskKind.REPAIR, name) for name in REPAIR_MUTATIONS],
)
def test_probes_detect_mutation(monkeypatch, kind, mutation):
    cases = store_probes(kind)
    assert find_first_drift(cases, Scoring()) is None
    monkeypatch.setattr(*(COMMON_MUTATIONS | REPAIR_MUTATIONS)[mutation])
    assert find_first_drift(cases, Scoring())


def get_registry(rule):
    return GROUP_CHECKS if type(rule) in GROUP_CHECKS else RULE_CHECKS


@pytest.mark.parametrize(
    "feature", [name for name, example in EXAMPLES.items() if example.row == example.forbidden_row]
)
@pytest.mark.parametrize("substitute", ["allowed", "forbidden"])
def test_probes_detect_moved_limit(monkeypatch, feature, substitute):
    """A check that is off by one in either direction changes the scores of its own rule's probe only."""
    rule = getattr(EXAMPLES[feature], substitute)
    other_features = [name for name, example in EXAMPLES.items() if type(example.allowed) is not type(rule)]
    cases, other_cases = store_probes(feature), store_probes(*TaskKind, *other_features)
    check = get_registry(rule)[type(rule)]
    monkeypatch.setitem(get_registry(rule), type(rule), lambda _, *arguments: check(rule, *arguments))
    assert feature in find_first_drift(cases, Scoring())
    assert find_first_drift(other_cases, Scoring()) is None


@pytest.mark.parametrize("feature", EXAMPLES)
def test_probes_detect_changed_units(monkeypatch, feature):
    """Only a version with the soft form of a rule depends on its units."""
    rule = EXAMPLES[feature].forbidden
    hard_cases, soft_cases = store_probes(feature), store_probes(feature, f"rule.{rule.kind}.weight")
    check = get_registry(rule)[type(rule)]
    monkeypatch.setitem(
        get_registry(rule),
        type(rule),
        lambda *arguments: [replace(item, units=item.units + 1) for item in check(*arguments)],
    )
    assert find_first_drift(hard_cases, Scoring()) is None
    assert "soft" in find_first_drift(soft_cases, Scoring())


def test_probes_detect_unexcused_past(monkeypatch):
    cases = store_probes("history", "rule.max_shifts_per_week")
    monkeypatch.setattr(staff_evaluator, "subtract_past", lambda breaches, _: breaches)
    assert "history" in find_first_drift(cases, Scoring())


def reset_fields(value, names):
    """Return the JSON `value` without the keys in `names`, at any depth."""
    if isinstance(value, dict):
        return {key: reset_fields(item, names) for key, item in value.items() if key not in names}
    return [reset_fields(item, names) for item in value] if isinstance(value, list | tuple) else value


@pytest.mark.parametrize("feature", sorted(FIELD_PROBES.keys() - {"shift_lengths", "roles"}))
def test_probes_depend_on_field(feature):
    """A verifier that ignored the field would score its probes as it scores them without it."""
    cases = store_probes(feature)
    assert all(feature in list_features(case.task) for case in cases)
    assert find_first_drift(cases, Scoring()) is None
    assert find_first_drift(msgspec.convert(reset_fields(msgspec.to_builtins(cases), {feature}), list[Case]), Scoring())


def test_features_have_separate_probes():
    """A feature's probes are the same whichever other features a version has."""
    features = [TaskKind.REPAIR, TaskKind.PLAN, TaskKind.PRICED, *sorted(EXAMPLES)]
    assert store_probes(*reversed(features)) == [case for feature in features for case in store_probes(feature)]
    assert all(case.task.kind is kind for kind in TaskKind for case in store_probes(kind.value))


@pytest.mark.parametrize("kind", TaskKind)
def test_probe_reference_scores_one(kind):
    """The literal targets match the reference's roster, so that the other episodes score strictly between 0 and 1."""
    case = store_probes(kind)[0]
    [reference] = [scored for scored in case.episodes if scored.name == "reference"]
    assert reference.numbers["total"] == 1
    assert inspection.Inspector(case.task).inspect_roster(reference.episode["roster"]).measures == case.target.reference


def test_probes_cover_shift_lengths(monkeypatch):
    """A plan whose shifts have only a length has a probe with such a shift."""
    cases = store_probes("shift_lengths")
    assert find_first_drift(cases, Scoring()) is None
    monkeypatch.setattr(timetable, "get_clock_span", lambda shift: (0, shift.minutes + 1))
    assert find_first_drift(cases, Scoring())
