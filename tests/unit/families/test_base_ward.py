"""Tasks that are derived from an author's own ward."""

import pytest

from rota_assets.families.base_ward import BaseWardKnobs, create_base_family, prepare_base
from rota_assets.parsing.task_file import parse_task
from rota_assets.solver.solve import solve
from rota_assets.verifier.inspection import Inspector
from tests.support.base_wards import NAMES, build_base


def derive_tasks(fields, count, **table):
    knobs = BaseWardKnobs(base="ward.json", **table)
    family = create_base_family(prepare_base(parse_task(fields), knobs, ""))
    return [family.generate_task(knobs, "test", seed) for seed in range(count)]


def build_bare_base():
    fields = build_base(history={}, rules=[], demand=[{"shift": "early", "count": 2}, {"shift": "late", "count": 2}])
    fields["repair"]["agency"] = []
    return fields


def build_role_base():
    fields = build_base(history={}, wishes=[])
    fields["shifts"][0]["role"] = "senior"
    fields["periods"] = [{"id": "day", "shifts": ["early", "late"]}]
    fields["demand"] = [{"shift": "early/senior", "count": 1}, {"shift": "day", "count": 3, "max_count": 4}]
    for day in fields["repair"]["published"].values():
        day["early/senior"] = [name for name in day.pop("early") if name in NAMES[::2]]
    return fields


def build_first_day_base():
    fields = build_base()
    published = fields["repair"]["published"]
    published |= {date: {} for date in list(published)[1:]}
    return fields


@pytest.mark.parametrize(
    "fields",
    [build_base(), build_base(1), build_bare_base(), build_role_base(), build_first_day_base()],
    ids=["full", "one day", "bare", "roles and periods", "gaps"],
)
def test_every_task_needs_repair(fields):
    tasks = derive_tasks(fields, 40)
    assert len({task.id for task in tasks}) >= 38
    for task in tasks:
        findings = Inspector(task).inspect_roster(task.repair.published).findings
        assert "unavailable" in {finding.code for finding in findings}
    assert {solve(task, 1).status for task in tasks[:4]} == {"OPTIMAL"}


def test_each_disruption_occurs():
    tasks = derive_tasks(build_base(14), 60)
    for is_affected in (
        lambda task: len(task.demand) > 2,
        lambda task: sum(len(person.skills) for person in task.staff) < 3,
        lambda task: any(person.declines for person in task.staff),
        lambda task: not task.repair.agency,
    ):
        assert 0 < sum(map(is_affected, tasks)) < 40
    assert len({task.repair.now[:10] for task in tasks}) == 10


def test_short_handed_share():
    assert all(solve(task, 1).to_row()["open"] for task in derive_tasks(build_base(), 6, short_handed=1))
    assert not all(solve(task, 1).to_row()["open"] for task in derive_tasks(build_base(), 6, short_handed=0))


def test_sickness_waives_hard_minimums():
    """A sick person could not reach the minimum, so every seed would be infeasible."""
    rules = [{"kind": "min_total_shifts", "limit": 4}, {"kind": "min_total_shifts", "limit": 5, "weight": 1}]
    for task in derive_tasks(build_base(rules=rules), 5):
        hard, soft = sorted(task.rules, key=lambda rule: rule.limit)
        assert (hard.staff, soft.staff) == (tuple(person.id for person in task.staff if not person.unavailable), None)


def test_pseudonyms_keep_the_ward():
    """The published roster has the same cost and findings under either set of names."""
    ward = parse_task(build_base(rules=[{"kind": "not_together", "staff": NAMES[:2]}]))
    renamed = prepare_base(ward, BaseWardKnobs(base="ward.json"), "")
    before, after = (Inspector(task).inspect_roster(task.repair.published) for task in (ward, renamed))
    assert before.measures == after.measures
    assert len(before.findings) == len(after.findings) > 0
    assert [person.id for person in renamed.staff] == [f"staff-{number}" for number in range(1, 7)]


def test_pseudonym_order_is_secret():
    """Wages rise in the file's order. Their new order depends on the original's text, which a version does not have."""
    wards = [parse_task(build_base(notes=f"note {index}")) for index in range(8)]
    renamed = [prepare_base(ward, BaseWardKnobs(base="ward.json"), "") for ward in wards]
    assert len({tuple(person.wage for person in ward.staff) for ward in renamed}) >= 7


def test_pseudonyms_avoid_original_ids():
    knobs = BaseWardKnobs(base="ward.json")
    once = prepare_base(parse_task(build_base()), knobs, "")
    assert [person.id for person in prepare_base(once, knobs, "").staff][:2] == ["staff-01", "staff-02"]
