"""The rows that tighten a repair's relaxation exclude no valid roster."""

from itertools import product

import pytest

from rota_assets.families.registry import load_family
from rota_assets.solver.formulation import overtime
from rota_assets.solver.formulation.model import Model
from rota_assets.solver.formulation.program import Program
from rota_assets.solver.formulation.variables import StaffVariables
from rota_assets.solver.formulation.weekly_rest import WeeklyRestEncoder
from rota_assets.solver.formulation.workload import Workload
from rota_assets.solver.optimization.budget import Budget
from rota_assets.solver.optimization.relaxation import Relaxation
from rota_assets.solver.solve import solve


def generate_repairs(preset, count):
    family = load_family("roster-repair")
    return [family.generate_task(family.parse_knobs({"preset": preset}), "repairs", seed) for seed in range(count)]


@pytest.mark.parametrize("lengths", [(3, 4), (15, 16), (2, 7), (15, 20, 22)])
def test_overtime_cuts_are_tight(lengths):
    """No assignment violates a rounding cut, and some assignment satisfies each with equality."""
    for threshold in range(-3, 3 * lengths[-1], 2):
        program = Program()
        cells = [program.add_flags(3) for _ in lengths]
        excess, all_cells = program.add_variable(1000), [cell for group in cells for cell in group]
        person = StaffVariables(None, all_cells, {0: 0, 1: 1, 3: 3})
        overtime._add_rounding_cuts(
            program, person, Workload(0, 9, lengths, (3,) * len(lengths), cells), threshold, excess
        )
        slacks = []
        for worked in product((0, 1), repeat=len(all_cells)):
            minutes = sum(lengths[index // 3] * flag for index, flag in enumerate(worked))
            values = [0, 1, *worked, max(minutes - threshold, 0)]
            slacks.append(
                [
                    row.upper - sum(coefficient * values[variable] for variable, coefficient in row.iter_terms())
                    for row in program.rows
                ]
            )
        min_slacks = [min(group) for group in zip(*slacks, strict=True)]
        assert min(min_slacks, default=0) >= 0
        if lengths[-1] <= threshold < 2 * lengths[0] + lengths[1]:
            assert set(min_slacks) == {0}


def test_overtime_cuts_raise_bound(monkeypatch):
    def iter_bounds():
        for model in map(Model, generate_repairs("medium", 6)):
            relaxation = Relaxation(
                model.program.cap_objective(model.open, model.open.lower_bound + 1), model.cost, Budget(10)
            )
            yield relaxation.compute_value(relaxation.solve_lp())

    total_with_cuts = sum(iter_bounds())
    monkeypatch.setattr(overtime, "_add_rounding_cuts", lambda *_: None)
    assert total_with_cuts > sum(iter_bounds()) + 1000


def test_top_priority_counts_call_ins():
    """The variable with the highest branch priority equals the number of call-ins."""
    task = generate_repairs("medium", 1)[0]
    roster, model = solve(task, 10).roster, Model(task)
    staff = {person.id for person in task.staff}
    call_ins = sum(
        len(staff.intersection(workers).difference(task.repair.published[date][shift]))
        for date, shifts in roster.items()
        for shift, workers in shifts.items()
    )
    program = model.program
    for person in model.people:
        assignments = [person.staff.id in workers for shifts in roster.values() for workers in shifts.values()]
        for cell, worked in zip(person.cells, assignments, strict=True):
            program.lower[cell] = program.upper[cell] = int(worked)
    solution = Relaxation(program, model.cost, Budget(10)).solve_lp()
    assert solution.dense_values[max(program.branch_priority, key=program.branch_priority.get)] == pytest.approx(
        call_ins
    )
    assert call_ins > 0


def test_rest_cache_changes_nothing():
    """An encoder that is shared by all people gives each the same rest options as a new encoder."""
    for model in map(Model, generate_repairs("medium", 4)):
        rests = model.people[0].spacing.weekly_rests
        shared_encoder = WeeklyRestEncoder(model.timetable, rests)
        rest_options = [shared_encoder.add_option_flags(Program(), person) for person in model.people]
        assert rest_options == [
            WeeklyRestEncoder(model.timetable, rests).add_option_flags(Program(), person) for person in model.people
        ]
        assert len({tuple(numbers) for numbers in rest_options}) > 2
