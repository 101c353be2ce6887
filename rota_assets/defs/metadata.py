"""The metadata that each asset shows in the UI: its schema, counts, statuses, gaps and a sample roster."""

from typing import Any

import dagster as dg
import msgspec
import polars as pl

from ..pipeline.metrics import BASELINE_SAVING, OPTIMALITY_GAP
from ..pipeline.schemas import TableSchema
from ..pipeline.stages.solve import Selection
from ..reports.grid import build_grid, format_legend
from ..reports.terminal import format_cell
from ..verifier.inspection import Inspector
from ..world.task import TaskKind, decode_task

type Metadata = dict[str, Any]

_MAX_STAFF_COUNT, _MAX_DAY_COUNT = 60, 31


def describe_schema(table: TableSchema) -> Metadata:
    """Return the columns and the invariants of `table`."""
    columns = [
        dg.TableColumn(
            name,
            str(table.dtypes[name]),
            column.description,
            dg.TableColumnConstraints(nullable=column.nullable, unique=table.unique == [name]),
        )
        for name, column in table.columns.items()
    ]
    constraints = [f"unique: {', '.join(table.unique)}", *table.invariants]
    return {
        "dagster/column_schema": dg.TableSchema(columns, dg.TableConstraints(other=constraints)),
        "invariants": dg.MetadataValue.md("".join(f"- {constraint}\n" for constraint in constraints)),
    }


def _convert_frame(frame: pl.DataFrame) -> dg.TableMetadataValue:
    """Table cells are shown as plain text, so no user input is interpreted as Markdown."""
    columns = [
        dg.TableColumn(name, "string" if dtype == pl.String else "float") for name, dtype in frame.schema.items()
    ]
    return dg.MetadataValue.table([dg.TableRecord(row) for row in frame.to_dicts()], dg.TableSchema(columns))


def describe_sample(row: dict[str, Any]) -> Metadata:
    """Return the task in `row` as a grid of its reference or, if it is unsolved, of its initial roster."""
    task = decode_task(row["task"])
    roster = (
        msgspec.json.decode(row["roster"])
        if row.get("roster")
        else task.initial_roster
        if task.kind is TaskKind.REPAIR
        else None
    )
    grid = build_grid("", Inspector(task), roster)
    cells = [
        [label, *map(format_cell, row_cells[:_MAX_DAY_COUNT])] for label, _, row_cells in grid.rows[:_MAX_STAFF_COUNT]
    ]
    days = [f"{weekday} {date}" for weekday, date, _ in grid.days[:_MAX_DAY_COUNT]]
    frame = pl.DataFrame(cells, schema=["staff", *days], orient="row")
    return {"sample task": f"{task.id}: {format_legend(task)}", "sample roster": _convert_frame(frame)}


def describe_selection(selection: Selection) -> Metadata:
    """Return the counts, statuses and gaps of the seeds in `selection`."""
    seeds = selection.seeds
    metrics = {
        "tasks": pl.len(),
        "dropped": seeds.height - pl.len(),
        "proven share": (pl.col("status") == "OPTIMAL").mean(),
        "largest gap": OPTIMALITY_GAP.max(),
        "mean gap": OPTIMALITY_GAP.mean(),
        "median saving on the baseline": BASELINE_SAVING.median().round(4),
        "short-handed tasks": (pl.col("open") > 0).sum(),
    }
    keys = ["split", "outcome", "status", "proved_by"]
    counts = seeds.lazy().group_by(keys).len("seeds").sort(keys, nulls_last=True)
    # Without streaming, grouping a million seeds takes more memory than the rest of the build.
    statuses, delivered = pl.collect_all([counts, selection.delivered.select(**metrics)], engine="streaming")
    return {"seeds": seeds.height, "statuses": _convert_frame(statuses)} | delivered.row(0, named=True)


def describe_evidence(evidence: pl.DataFrame) -> Metadata:
    """Return the task count and the mean score of each kind of trial in `evidence`."""
    summary = evidence.group_by("kind", "name", "outcome").agg(
        tasks=pl.len(), mean_score=pl.col("score").mean().round(3)
    )
    return {"evidence": _convert_frame(summary.sort("kind", "name", "outcome"))}
