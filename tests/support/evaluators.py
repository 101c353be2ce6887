"""Evaluate fixed rosters on each of the three sides that implement the rules.

A factory takes a task and returns a function from a roster to its measures, or to None if that side forbids it.
"""

from unittest.mock import patch

from rota_assets.solver.formulation.model import Model
from rota_assets.solver.solve import evaluate_roster
from rota_assets.textbook.highs import minimize_with_highs
from rota_assets.textbook.model import TextbookModel
from rota_assets.textbook.program import sum_expressions
from rota_assets.verifier.inspection import Inspector


class DisagreementError(AssertionError):
    """The `results` of the sides, by name, differ for `roster` of `task`."""

    def __init__(self, results, task, roster):
        super().__init__(results, task.to_file_fields(), roster)
        self.results = results


def collect_violation_codes(task, inspection):
    """Return the codes of what makes the roster of `inspection` invalid. Only a repair may leave demand open."""
    codes = {finding.code for finding in inspection.findings}
    return codes | {"open"} if inspection.measures.open and not task.repair else codes


def build_verifier_evaluator(task):
    inspector = Inspector(task)

    def evaluate_with_verifier(roster):
        inspection = inspector.inspect_roster(roster)
        return None if collect_violation_codes(task, inspection) else inspection.measures

    return evaluate_with_verifier


def build_solver_evaluator(task):
    model = Model(task)

    def evaluate_with_solver(roster):
        with patch(f"{evaluate_roster.__module__}.Model", lambda _: model):  # instead of a new model for each roster
            return evaluate_roster(task, roster)

    return evaluate_with_solver


def build_textbook_evaluator(task):
    model = TextbookModel(task)
    objective = sum_expressions([model.open, model.cost]).terms

    def evaluate_with_textbook(roster):
        program = model.fix_roster(roster)
        values = program and minimize_with_highs(program, objective, 60)
        return None if values is None else model.compute_measures(values)

    return evaluate_with_textbook


EVALUATOR_FACTORIES = {
    "verifier": build_verifier_evaluator,
    "solver": build_solver_evaluator,
    "textbook": build_textbook_evaluator,
}


def assert_sides_agree(task, rosters):
    """Raise `DisagreementError` unless all sides agree on each of `rosters`. Each side prepares `task` only once."""
    evaluators = {side: build_evaluator(task) for side, build_evaluator in EVALUATOR_FACTORIES.items()}
    for roster in rosters:
        results = {side: evaluate(roster) for side, evaluate in evaluators.items()}
        if len(set(results.values())) > 1:
            raise DisagreementError(results, task, roster)
