"""Branch and price: its diagrams represent exactly the model's rows, and its bounds and statuses are valid."""

import csv
import os
import random
import subprocess
import sys
from itertools import product
from math import inf
from pathlib import Path

import msgspec
import numpy as np
import pytest

from benchmarks import nrp
from rota_assets.core.limits import MAX_MONEY
from rota_assets.families.registry import load_family
from rota_assets.parsing.task_file import parse_task, read_task
from rota_assets.solver.formulation.model import Model
from rota_assets.solver.formulation.program import DayVariables
from rota_assets.solver.optimization.branch_and_price import arrays, compilation
from rota_assets.solver.optimization.branch_and_price.completion import complete_solution
from rota_assets.solver.optimization.branch_and_price.decomposition import DecomposedProgram
from rota_assets.solver.optimization.branch_and_price.diagram import (
    DenseRows,
    Diagram,
    build_full_diagram,
    restrict_diagram,
)
from rota_assets.solver.optimization.branch_and_price.incumbent import Incumbent
from rota_assets.solver.optimization.branch_and_price.lns import NeighbourhoodSearch
from rota_assets.solver.optimization.branch_and_price.root_node import solve_root_node
from rota_assets.solver.optimization.branch_and_price.tree import SearchTree
from rota_assets.solver.optimization.budget import Budget
from rota_assets.solver.optimization.cpsat import solve_with_cpsat
from rota_assets.solver.optimization.lp import LinearProgram
from rota_assets.solver.settings import BRANCH_AND_PRICE, build_solver_record
from rota_assets.solver.solve import evaluate_roster, solve
from rota_assets.world.reference import PRICED_OBJECTIVE
from rota_assets.world.task import Task
from tests.support.projects import CASES

TINY_INSTANCE = CASES / "tiny-instance.txt"
BENCHMARK_DIRECTORY = Path(__file__).parents[4] / "shared" / "nrp"


def generate_ward(seed: int, price: int = 1) -> Task:
    """Return an understaffed ward with many wishes, so that the root node rarely proves the optimum."""
    rng = random.Random(seed)
    names, dates = list("abcd"), [f"2024-01-{day:02}" for day in range(1, 15)]
    rules = {
        "min_consecutive_days": 2,
        "min_consecutive_days_off": 2,
        "max_consecutive_days": rng.randint(3, 5),
        "max_weekends": 1,
        "min_total_minutes": 3000,
        "max_total_minutes": 4000,
    }
    return parse_task(
        {
            "id": "ward",
            "start": dates[0],
            "days": len(dates),
            "shifts": [{"id": "day", "minutes": 480}, {"id": "night", "minutes": 600}],
            "staff": [{"id": name, "wage": 0} for name in names],
            "demand": [
                {"shift": shift, "date": date, "count": rng.choice((0, 1, 1, 2))}
                for shift, date in product(("day", "night"), dates)
            ],
            "rules": [
                *({"kind": kind, "limit": limit} for kind, limit in rules.items()),
                {"kind": "forbidden_succession", "first": "night", "then": "day"},
                {"kind": "max_shifts_of_type", "shift": "night", "limit": 3},
            ],
            "wishes": [
                {"kind": rng.choice(("for", "against")), "staff": name, "date": date, "shift": "day", "weight": 3}
                for name in names
                for date in rng.sample(dates, 4)
            ],
            "cover_prices": {"under": 10 * price, "over": price},
        }
    )


def build_problem(seed: int, price: int = 1) -> tuple[DecomposedProgram, int]:
    """Return the ward's program, and its optimum according to CP-SAT."""
    model = Model(generate_ward(seed, price))
    return DecomposedProgram(model.program, model.cost), solve_with_cpsat(model.program, model.cost, Budget(inf)).bound


def create_incumbent(problem: DecomposedProgram) -> Incumbent:
    return Incumbent(problem, problem.objective.upper_bound + 1)


def list_penalized_paths(diagram: Diagram) -> list[tuple[tuple[int, ...], int]]:
    paths: list[tuple[int, tuple[int, ...], int]] = [(0, (), 0)]
    for layer in diagram:
        arcs = list(zip(layer.tails, layer.heads, layer.choices[layer.labels].tolist(), layer.penalties, strict=True))
        paths = [
            (head, (*values, *choice), total + penalty)
            for node, values, total in paths
            for tail, head, choice, penalty in arcs
            if tail == node
        ]
    return sorted((values, int(total)) for _, values, total in paths)


@pytest.mark.parametrize("seed", range(40))
def test_paths_equal_solutions(seed: int) -> None:
    """A diagram has one path for each solution of its hard rows, which pays for its excess in the soft rows."""
    rng, days = np.random.default_rng(seed), [([0, 1], []), ([], []), ([2], [3]), ([4, 5], [6]), ([], [7])]
    diagram = build_full_diagram([DayVariables(*day) for day in days])
    expected = np.array([values for values, _ in list_penalized_paths(diagram)])
    penalties, prices = np.zeros(len(expected), int), np.array([0, 0, 3, 7])
    for _ in range(2):
        coefficients = rng.integers(-2, 4, (8, 4)) * (rng.random((8, 4)) < 0.6)
        coefficients[rng.integers(8)] = 1
        lower = np.array([rng.choice([-inf, 1.0]), 0.0, -inf, -inf])
        upper = np.array([3.0, rng.choice([inf, 2.0]), *rng.integers(-2, 3, 2)])
        diagram, _ = restrict_diagram(diagram, DenseRows(coefficients, lower, upper, prices), inf)
        sums = expected @ coefficients
        is_solution = ((lower <= sums) & (sums <= upper))[:, :2].all(1)
        expected, penalties = expected[is_solution], (penalties + (sums - upper).clip(0) @ prices)[is_solution]
        expected_paths = list(zip(map(tuple, expected.tolist()), penalties.tolist(), strict=True))
        assert (list_penalized_paths(diagram) if diagram else []) == expected_paths
        if not diagram:
            break


def test_hash_collision_merges_no_rows(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(arrays, "_HASH_MULTIPLIER", np.uint64(1))
    _, classes = arrays.find_unique_rows(np.array([[1, 2], [2, 1], [1, 2]]))
    assert classes[0] == classes[2] != classes[1]


@pytest.mark.parametrize("seed", range(3))
def test_any_duals_give_a_valid_bound(seed: int) -> None:
    (problem, optimum), rng = build_problem(seed), np.random.default_rng(seed)
    root = solve_root_node(problem, create_incumbent(problem), Budget(inf))
    lagrangian = root.generator.lagrangian
    domain = lagrangian.build_domain(problem.lower, problem.upper)
    for scale in (0, 1, 10, 1e9, 1e30, np.nan):
        duals = scale * rng.normal(size=len(lagrangian.row_lower))
        pricing = lagrangian.solve_pricing(duals, root.graph, domain, Budget(inf))
        assert pricing.scaled_value.is_integer()
        assert not pricing.is_bound_proven(optimum + 1)


@pytest.mark.parametrize("arcs_per_day", [BRANCH_AND_PRICE.arcs_per_day, 60])
@pytest.mark.parametrize("seed", range(1, 5))
def test_tree_agrees_with_cp_sat(seed: int, arcs_per_day: int, monkeypatch: pytest.MonkeyPatch) -> None:
    """The tree needs no initial incumbent, even if small diagrams leave the totals in the master."""
    monkeypatch.setattr(compilation, "BRANCH_AND_PRICE", BRANCH_AND_PRICE._replace(arcs_per_day=arcs_per_day))
    problem, optimum = build_problem(seed)
    incumbent = create_incumbent(problem)
    tree = SearchTree(solve_root_node(problem, create_incumbent(problem), Budget(inf)), incumbent)
    while not tree.is_exhausted:
        tree.process_nodes(Budget(0.02))
        assert tree.bound <= optimum
    assert tree.bound == incumbent.cost == optimum


def test_lns_improves_the_incumbent() -> None:
    problem, optimum = build_problem(0)
    incumbent = create_incumbent(problem)
    incumbent.submit_solution(complete_solution(problem, problem.lower, range(problem.person_count), Budget(inf)))
    initial_cost = incumbent.cost
    NeighbourhoodSearch(problem, incumbent).improve_incumbent(optimum, Budget(0.5), inf)
    assert optimum <= incumbent.cost < initial_cost
    assert problem.program.is_feasible(incumbent.values.tolist())


@pytest.mark.parametrize("effort", [0, 0.001, 0.01, 0.05, 0.1, 10])
def test_low_effort_record_is_valid(effort: float) -> None:
    task, (_, optimum) = generate_ward(1), build_problem(1)
    record = solve(task, effort)
    assert (record.objective, record.baseline_status, record.baseline_cost) == (PRICED_OBJECTIVE, None, None)
    assert record.status in {0: ["UNKNOWN"], 10: ["OPTIMAL"]}.get(effort, ["UNKNOWN", "FEASIBLE", "OPTIMAL"])
    if record.roster:
        assert evaluate_roster(task, record.roster) == (0, record.objective_value, 0)
        assert record.best_objective_bound <= optimum <= record.objective_value
        assert (record.status == "OPTIMAL") == (record.best_objective_bound == record.objective_value)


@pytest.mark.parametrize("price", [1000, MAX_MONEY // 10])
def test_huge_prices_stay_exact(price: int) -> None:
    record = solve(generate_ward(2, price), 10)
    assert (record.status, record.objective_value) == ("OPTIMAL", build_problem(2, price)[1])


def test_record_is_reproducible() -> None:
    """Another process, with another hash seed, gives the same record."""
    script = (
        "import sys; from rota_assets.solver.solve import solve; from rota_assets.world.task import decode_task; "
        "print(solve(decode_task(sys.stdin.read()), 0.2))"
    )
    task_json, environment = msgspec.json.encode(generate_ward(3)), os.environ | {"PYTHONHASHSEED": "7"}
    output = subprocess.check_output([sys.executable, "-c", script], input=task_json, env=environment)
    assert output.decode().strip() == str(solve(generate_ward(3), 0.2))


def test_every_setting_is_recorded() -> None:
    assert {f"pattern_{name}" for name in BRANCH_AND_PRICE._fields} <= set(build_solver_record(1))


@pytest.mark.skipif(not BENCHMARK_DIRECTORY.is_dir(), reason="the Curtois and Qu instances are not distributed")
@pytest.mark.parametrize("instance", [f"Instance{number}" for number in range(1, 8)])
def test_published_optima_are_proven(instance: str) -> None:
    with (BENCHMARK_DIRECTORY / "best_known.csv").open() as file:
        expected = {row["instance"]: int(row["best_known"]) for row in csv.DictReader(file)}[instance]
    record = solve(read_task(BENCHMARK_DIRECTORY / f"{instance}.txt"), 10)
    assert (record.status, record.objective_value, record.best_objective_bound) == ("OPTIMAL", expected, expected)


def test_benchmark_resumes_and_checks(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    """The benchmark repeats no finished run, and fails on a bound above the best known cost."""
    optimum, results_path = solve(read_task(TINY_INSTANCE), 10).objective_value, tmp_path / "results.jsonl"
    TINY_INSTANCE.copy(tmp_path / "Instance1.txt")
    for best_known, exit_status in ((optimum, 0), (optimum - 1, 1)):
        (tmp_path / "best_known.csv").write_text(f"instance,best_known\nInstance1,{best_known}\n")
        assert nrp.run_benchmark([str(tmp_path), "--results", str(results_path)]) == exit_status
        assert capsys.readouterr().out.count(f"OPTIMAL | {optimum} | {optimum}") == 3
        assert len(results_path.read_text().splitlines()) == 3


def test_rebuilt_master_reuses_basis(monkeypatch):
    """A basis that Glop rejects costs only time, so no result would reveal it."""
    solutions, solve_simplex, family = [], LinearProgram.solve_simplex, load_family("weekly-rota")

    def record_warm_start(*arguments, **options):
        solution = solve_simplex(*arguments, **options)
        if options.get("basis"):
            solutions.append(solution)
        return solution

    monkeypatch.setattr(LinearProgram, "solve_simplex", record_warm_start)
    assert solve(family.generate_task(family.parse_knobs({"preset": "expert"}), "test", 0), 10).status == "OPTIMAL"
    assert solutions
    assert all(solutions)
