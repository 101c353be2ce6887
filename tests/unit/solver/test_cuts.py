"""A cut removes the LP solution and no integer solution, so a bound that depends on cuts is valid."""

import random
from itertools import product
from unittest.mock import Mock

import pytest

from rota_assets.families.registry import load_family
from rota_assets.solver.formulation.expressions import Expression
from rota_assets.solver.formulation.model import Model
from rota_assets.solver.formulation.program import Program
from rota_assets.solver.optimization import cpsat, lattice
from rota_assets.solver.optimization.budget import Budget
from rota_assets.solver.optimization.cuts import separate_cut
from rota_assets.solver.optimization.relaxation import Relaxation
from rota_assets.solver.optimization.root_node import solve_root_node
from rota_assets.solver.optimization.search import minimize_objective
from rota_assets.solver.settings import PLAIN_SEARCH, SearchSettings

MODULUS = 12  # small enough to enumerate the lattice, with a square and two primes as factors


def drop_zeros(vector):
    return {index: entry for index, entry in enumerate(vector) if entry}


def compute_product(witness, vector):
    return sum(entry * vector[index] for index, entry in witness.items()) % MODULUS


def test_lattice_excludes_target(monkeypatch):
    """It rejects exactly the vectors that would generate the target, and its witness proves that."""
    monkeypatch.setattr(lattice, "MODULUS", MODULUS)
    monkeypatch.setattr(lattice, "_find_unit", lattice._find_unit.__wrapped__)
    rng, rejected_count = random.Random(0), 0
    for _ in range(150):
        target = (rng.randrange(MODULUS), rng.randrange(MODULUS), rng.randrange(1, MODULUS))
        echelon_form, points, accepted = lattice.Lattice(drop_zeros(target)), {(0, 0, 0)}, []
        for _ in range(5):
            vector = [rng.choice((0, 0, 1, 2, 3, 4, 6, 8, 9, 11)) for _ in target]
            extended_points = {
                tuple((coordinate + factor * entry) % MODULUS for coordinate, entry in zip(point, vector, strict=True))
                for point in points
                for factor in range(MODULUS)
            }
            assert echelon_form.try_add_vector(drop_zeros(vector)) == (target not in extended_points)
            if target in extended_points:
                rejected_count += 1
            else:
                points, accepted = extended_points, [*accepted, vector]
        witness = echelon_form.compute_witness()
        assert [compute_product(witness, vector) for vector in accepted] == [0] * len(accepted)
        assert compute_product(witness, target) >= MODULUS / 2
    assert rejected_count > 100


def generate_program(rng):
    """Return a program with every kind of row and variable bound, an objective, and all integer solutions."""
    program = Program(search_settings=PLAIN_SEARCH)
    variables = [program.add_variable(rng.choice((1, 1, 2, 3))) for _ in range(6)]
    program.lower[variables[0]] = rng.randint(0, 1)
    planted = [rng.randint(lower, upper) for lower, upper in zip(program.lower, program.upper, strict=True)]
    for _ in range(rng.randint(2, 5)):
        terms = {variable: rng.choice((-3, -2, -1, 1, 2, 3, 4, 5)) for variable in rng.sample([1, *variables], 4)}
        activity = sum(coefficient * planted[variable] for variable, coefficient in terms.items())
        lower, upper = activity - rng.randint(0, 2), activity + rng.randint(0, 2)
        program.add_row(terms, *rng.choice(((lower, None), (None, upper), (lower, upper), (activity, activity))))
    program.local_row_count = rng.randint(0, len(program.rows))
    points = product(*(range(lower, upper + 1) for lower, upper in zip(program.lower, program.upper, strict=True)))
    objective = Expression({variable: rng.randint(-50, 50) or 1 for variable in variables}, 7, -1000, 1000)
    return program, objective, list(filter(program.is_feasible, map(list, points)))


def test_cuts_are_valid_and_violated():
    rng, cut_count = random.Random(1), 0
    for _ in range(200):
        program, objective, solutions = generate_program(rng)
        relaxation = Relaxation(program, objective, Budget(10))
        for _ in range(4):
            solution = relaxation.solve_lp()
            cuts = separate_cut(relaxation.program, range(len(relaxation.program.rows)), solution, Budget(10))
            if not cuts:
                break
            cut_count += 1
            activity = sum(coefficient * solution.dense_values[index] for index, coefficient in cuts[0].iter_terms())
            assert activity > cuts[0].upper + 0.4
            relaxation.add_rows(cuts)
            assert all(map(relaxation.program.is_feasible, solutions))
    assert cut_count > 100


@pytest.mark.parametrize("overrides", [{}, {"cut_rounds": 1, "global_cut_rounds": 1}, {"cut_rounds": 0}])
def test_root_bound_is_valid(overrides):
    """The bound and reduced-cost fixing hold wherever the cut loop ends and the dive starts."""
    rng = random.Random(2)
    for _ in range(200):
        program, objective, solutions = generate_program(rng)
        program.search_settings, optimum = (
            PLAIN_SEARCH._replace(**overrides),
            min(map(objective.compute_value, solutions)),
        )
        incumbent, dual_bound = solve_root_node(program, objective, Budget(10))
        assert dual_bound.value <= optimum
        assert incumbent is None or incumbent in solutions
        assert all(
            dual_bound.fix_variables(objective.compute_value(values)).is_feasible(values) for values in solutions
        )
        assert minimize_objective(program, objective, Budget(10)).bound == optimum


def test_cuts_avoid_cp_sat_calls(monkeypatch):
    """Cuts at least halve the number of CP-SAT searches, and change no optimum."""
    family, spy = load_family("weekly-rota"), Mock(wraps=cpsat.solve_with_cpsat)
    models = [Model(family.generate_task(family.parse_knobs({"preset": "medium"}), "cuts", seed)) for seed in range(20)]
    monkeypatch.setattr(cpsat, "solve_with_cpsat", spy)

    def iter_optima(settings):
        for model in models:
            model.program.search_settings = settings
            for objective in (model.cost, model.cost.negate_terms()):
                values, bound, _ = minimize_objective(model.program, objective, Budget(10))
                assert objective.compute_value(values) == bound
                yield bound

    optima, calls_with_cuts = list(iter_optima(PLAIN_SEARCH)), spy.call_count
    spy.reset_mock()
    assert list(iter_optima(SearchSettings(max_dive_degradations=PLAIN_SEARCH.max_dive_degradations))) == optima
    assert 2 * calls_with_cuts < spy.call_count


def test_glop_error_gives_no_solution():
    """After an error in Glop, every later solve returns None and no update raises."""
    program, objective, _ = generate_program(random.Random(3))
    relaxation = Relaxation(program, objective, Budget(10))
    solution = relaxation.solve_lp()
    relaxation.set_bounds(2, 1, 0)
    assert relaxation.solve_lp() is None
    relaxation.set_bounds(2, 0, 1)
    relaxation.add_rows(program.rows)
    assert (relaxation.solve_perturbed(solution), relaxation.solve_unperturbed(solution)) == (None, None)
