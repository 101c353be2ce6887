"""Commands that take one task file: `solve` and `check`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from ..core.errors import RotaError
from ..reports.terminal import render_block
from .interrupts import disable_cleanup
from .options import JsonOption
from .output import print_result, print_to_stderr, require_distinct_paths

if TYPE_CHECKING:
    from ..verifier.cost_items import CostItem
    from ..verifier.inspection import Inspector
    from ..world.reference import Reference


def solve_task_file(
    task: Path,
    /,
    *,
    effort: Annotated[float, Parameter(validator=validators.Number(gt=0, lte=1_000_000))] = 10.0,
    out: Path | None = None,
    as_json: JsonOption = False,
) -> int:
    """Find one task file's reference and baseline, and a repair's direct fix.

    Parameters
    ----------
    effort
        The limit in deterministic seconds, for each of those rosters.
    out
        Also write the reference roster to this .csv, .xlsx or .json file, which `rota check` reads.
    """
    from ..validation.reference_check import find_disagreements
    from ..verifier.inspection import Inspector
    from ..verifier.task_validation import read_valid_task
    from ..verifier.unmet_demand import find_unknown_skills, find_unmet_demand
    from ..world.score import Scoring
    from .roster_output import check_roster_path, write_roster

    inspector = Inspector(read_valid_task(task))
    if out:
        require_distinct_paths([task], [out])
        check_roster_path(out)

    from ..solver.solve import solve  # after validation, so that invalid input is reported without loading OR-Tools

    with disable_cleanup():
        reference = solve(inspector.task, effort)
    if reference.roster:
        for disagreement in find_disagreements(inspector, reference, Scoring()):
            raise RotaError(f"{task}: the solver and the verifier disagree, which is a bug: {disagreement}")
        # A repair or a priced plan is feasible even with a misspelled skill, because the affected places stay open.
        warnings, lines = find_unknown_skills(inspector.task), _format_reference(inspector, reference)
    else:
        causes = find_unmet_demand(inspector.task)
        warnings, lines = causes if as_json else [], _format_failure(inspector.task.id, reference, causes)
    for warning in warnings:
        print_to_stderr(f"{task}: {warning}")
    print_result(reference, lines, as_json)
    if out and reference.roster:
        write_roster(out, inspector.task, reference.roster)
        print_to_stderr(f"wrote {out}")
    return 0 if reference.roster else 1


def _format_failure(task_id: str, reference: Reference, causes: list[str]) -> Iterator[str]:
    meaning = "no valid roster exists" if reference.status == "INFEASIBLE" else "no roster was found; increase --effort"
    yield from (f"{task_id}: {reference.status}: {meaning}", *(f"  {cause}" for cause in causes))


def _format_reference(inspector: Inspector, reference: Reference) -> Iterator[str]:
    from ..reports.grid import build_grid, format_legend
    from ..world.task import TaskKind

    task = inspector.task
    values = f"cost {reference.objective_value} (bound {reference.best_objective_bound})"
    baseline_values = f"cost {reference.baseline_cost}"
    if task.kind is TaskKind.REPAIR:
        values = f"open {reference.open}, {values}, changes {reference.changes}"
        baseline_values += f", changes {reference.baseline_changes}"
    yield from render_block([build_grid("", inspector, reference.roster)])
    yield from (format_legend(task), "", f"{task.id}: {reference.status}, {values}")
    if reference.baseline_status:
        yield f"baseline: {reference.baseline_status}, {baseline_values}"
    if reference.direct_status:
        yield f"direct fix: {reference.direct_status}, cost {reference.direct_cost}"


def check_roster_file(task: Path, roster: Path, /, *, as_json: JsonOption = False) -> int:
    """Check a roster against a task file's rules, with no solver.

    Parameters
    ----------
    roster
        JSON, or a table as CSV or .xlsx: people by days, shifts by days, or a list of date, staff and shift.
    """
    from ..parsing.roster_file import read_roster
    from ..parsing.tables.roster_table import Diagnostics
    from ..verifier.inspection import Inspection, Inspector
    from ..verifier.task_validation import read_valid_task
    from ..world.roster import Measures

    inspector, diagnostics = Inspector(read_valid_task(task)), Diagnostics()
    inspection = inspector.inspect_roster(read_roster(roster, inspector.task, diagnostics))
    for warning in diagnostics.warnings:
        print_to_stderr(f"{roster}: {warning}")
    findings = [*diagnostics.findings, *inspection.findings]
    measures = inspection.measures._asdict() if isinstance(inspection, Inspection) else dict.fromkeys(Measures._fields)
    shortfalls = inspection.shortfalls if isinstance(inspection, Inspection) else []
    open_shifts = [
        {"date": shortfall.slot.date, "shift": shortfall.slot.shift, "places": shortfall.open_count}
        for shortfall in shortfalls
    ]
    cost_items = inspection.cost_items if isinstance(inspection, Inspection) else []
    values = [f"{name} {value}" for name, value in measures.items() if value is not None]
    lines = [
        ", ".join(["invalid" if findings else "valid", *values]),
        *(f"  {finding.code}: {finding.message}" for finding in findings),
        *(f"  open: {shortfall}." for shortfall in shortfalls),
        *map(_format_cost_item, cost_items),
    ]
    result = {"valid": not findings, **measures, "findings": findings, "open_shifts": open_shifts}
    print_result(result | {"cost_items": list(map(_encode_cost_item, cost_items))}, lines, as_json)
    return 1 if findings else 0


def _format_cost_item(item: CostItem) -> str:
    units = f" (rules[{item.rule_index}], {item.units} × {item.rule.weight})" if item.rule else ""
    return f"  cost: {item.cost} for {item.label}{units}"


def _encode_cost_item(item: CostItem) -> dict[str, object]:
    fields: dict[str, object] = {"kind": item.kind, "cost": item.cost, "staff": list(dict.fromkeys(item.staff_ids))}
    return fields | ({"rule": item.rule, "rule_index": item.rule_index, "units": item.units} if item.rule else {})
