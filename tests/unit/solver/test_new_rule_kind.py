"""A rule kind that the formulation does not know needs only an encoder, and a row function in the textbook model."""

import pytest
from msgspec.structs import replace

from rota_assets.parsing.task_file import parse_task
from rota_assets.solver.formulation import rules as formulation
from rota_assets.solver.solve import solve
from rota_assets.textbook import rules as textbook
from rota_assets.textbook.confirmation import CONFIRMED, iter_verdicts
from rota_assets.world.rules import BaseRule
from rota_assets.world.task import TaskKind
from tests.support.irregular_tasks import generate_irregular_task
from tests.support.projects import load_case


class MaxMinutesInThreeDays(BaseRule, tag="max_minutes_in_three_days", frozen=True):
    limit: int


@pytest.fixture
def registered_kind(monkeypatch):
    monkeypatch.setattr(formulation, "ENCODERS", dict(formulation.ENCODERS))
    monkeypatch.setattr(textbook, "ROW_BUILDERS", dict(textbook.ROW_BUILDERS))

    @formulation.register_staff_encoder(MaxMinutesInThreeDays)
    def encode_rule(model, person, rule):
        for day in range(model.timetable.day_count):
            pairs = [
                (person.cells[slot], model.timetable.worked_minutes[slot]) for slot in model.timetable.get_slots(day, 3)
            ]
            model.program.add_inequality(pairs, rule.limit)

    @textbook.register_rows(MaxMinutesInThreeDays)
    def add_rule_rows(program, schedule, rule):
        for day in range(schedule.task.days):
            terms = {variable: slot.worked_minutes for slot, variable in schedule.cells if day <= slot.day < day + 3}
            program.add_row(terms, upper=rule.limit)


@pytest.mark.usefixtures("registered_kind")
def test_one_encoder_is_sufficient():
    """The tasks cover every kind and search method, started shifts, and the other rules."""
    affected_kinds = set()
    irregular_tasks = [generate_irregular_task(seed, priced=seed % 4 == 0) for seed in range(16)]
    for original in [parse_task(load_case("shop")), *irregular_tasks]:
        rule = MaxMinutesInThreeDays(limit=700, staff=tuple(person.id for person in original.staff[:-1]))
        task = replace(original, rules=(*original.rules, rule))
        record = solve(task, 10)
        assert list(iter_verdicts(task, record, 60))[-1] == CONFIRMED
        if record.objective_value != solve(original, 10).objective_value:
            affected_kinds.add(task.kind)
    assert affected_kinds == set(TaskKind)
