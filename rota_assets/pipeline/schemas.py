"""Each table's pandera schema: its columns, and the invariants that hold on every shard."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, get_args

import pandera.polars as pa
import polars as pl
from pandera.config import ValidationDepth, config_context
from pandera.errors import SchemaError, SchemaErrors

from ..core.errors import RotaError
from ..store.format import OUTCOMES
from ..world.reference import PRICED_OBJECTIVE, REPAIR_OBJECTIVE, Status
from ..world.score import Check


class TableSchema:
    """The schema of one table.

    Parameters
    ----------
    name
        The table's name in messages and in cache keys.
    columns
        The pandera columns, by name.
    unique
        The columns whose combination is unique.
    invariants
        Boolean expressions, by description. A null result passes, so an invariant must require a value explicitly.
    """

    def __init__(
        self, name: str, columns: dict[str, pa.Column], unique: list[str], invariants: dict[str, pl.Expr]
    ) -> None:
        self.name, self.columns, self.unique = name, columns, unique
        self.invariants = {text: condition.fill_null(True) for text, condition in invariants.items()}
        checks = [
            pa.Check(lambda data, condition=condition: data.lazyframe.select(condition), name=text)
            for text, condition in self.invariants.items()
        ]
        self.schema = pa.DataFrameSchema(columns, checks=checks, unique=unique, strict=True, name=name)
        self.dtypes = {name: column.dtype.type for name, column in columns.items()}

    def encode_json(self) -> str:
        """Return the columns and the descriptions of the invariants as JSON."""
        columns = {
            name: {"dtype": str(self.dtypes[name]), "nullable": column.nullable, "description": column.description}
            for name, column in self.columns.items()
        }
        return json.dumps(
            {"name": self.name, "columns": columns, "unique": self.unique, "checks": list(self.invariants)}
        )

    def build_frame(self, rows: Sequence[Mapping[str, Any]]) -> pl.DataFrame:
        """Return this table's columns of `rows` as a frame, without validating it."""
        return pl.DataFrame({name: [row[name] for row in rows] for name in self.dtypes}, schema=self.dtypes)

    def validate_frame(self, frame: pl.DataFrame, row_count: int | None = None) -> pl.DataFrame:
        """Return `frame` if it is valid and has `row_count` rows, or any if that is None. Else raise `RotaError`."""
        if frame.is_empty() or frame.height != (row_count or frame.height):  # pandera passes an empty frame
            raise RotaError(
                f"a shard of the {self.name} table has {frame.height} rows, not {row_count or 'one or more'}"
            )
        try:
            # Explicit, because an environment variable can disable pandera.
            with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
                self.schema.validate(frame)
        except (SchemaError, SchemaErrors) as error:
            for text, condition in self.invariants.items():
                for row in frame.filter(~condition).head(1).to_dicts():
                    raise RotaError(f"{format_row_label(row)} breaks the {self.name} table's schema: {text}") from error
            raise RotaError(f"a shard breaks the {self.name} table's schema: {str(error)[:500]}") from error
        return frame


LABEL_COLUMNS = ("split", "seed", "task_id", "file")  # the columns that `format_row_label` reads


def format_row_label(row: Mapping[str, Any]) -> str:
    """Return the name that messages use for the seed or the episode in `row`."""
    if "episode" in row:
        return f"episode {row['episode']}"
    return f"{row.get('file') or '{split} seed {seed}'.format_map(row)} (task {row['task_id']})"


def _define_column(dtype: Any, description: str, *, nullable: bool = False) -> pa.Column:
    return pa.Column(dtype, nullable=nullable, description=description)


_define_nullable_integer = partial(_define_column, pl.Int64, nullable=True)
_define_nullable_string = partial(_define_column, pl.String, nullable=True)
_col = pl.col
_KEY = {
    "split": _define_column(pl.String, "the split that the seed belongs to"),
    "seed": _define_column(pl.Int64, "counted from 0 in each split; for a file, a number taken from its name"),
    "task_id": _define_column(pl.String, "a generated task's id contains a hash of its content"),
}
_FILE = {"file": _define_nullable_string("the task's file, in the files family")}
_LEVEL = {"level": _define_nullable_integer("the task's difficulty from 1 to 10, if it has one")}
_TASK = {"task": _define_column(pl.String, "the task file's JSON, with its UTC offsets")}
_PROOFS = {
    "proved_by": _define_nullable_string("the methods that proved an OPTIMAL or INFEASIBLE status, joined by +"),
    "baseline_proved_by": _define_nullable_string("the methods that proved an OPTIMAL baseline, joined by +"),
    "direct_proved_by": _define_nullable_string("the methods that proved an OPTIMAL direct fix, joined by +"),
}
_VALUES = {
    "status": _define_column(pl.String, "OPTIMAL only when every level of the reference's order is proven"),
    "objective_value": _define_nullable_integer("the reference's cost"),
    "best_objective_bound": _define_nullable_integer("no valid roster with the least open places costs less"),
    "open": _define_nullable_integer("the reference's open places"),
    "changes": _define_nullable_integer("the reference's changes to the published roster"),
    "baseline_status": _define_nullable_string("whether the baseline is proven"),
    "baseline_cost": _define_nullable_integer("the baseline's cost"),
    "baseline_changes": _define_nullable_integer("the baseline's changes"),
    "direct_status": _define_nullable_string("whether a repair's direct fix is proven"),
    "direct_cost": _define_nullable_integer("the cost of a repair's direct fix"),
    "deterministic_time": _define_column(pl.Float64, "deterministic seconds spent on all of the rosters"),
    **_PROOFS,
}
_RECORD = _VALUES | {
    "objective": _define_column(pl.String, "the objective's name"),
    "open_bound": _define_nullable_integer("no valid roster has fewer open places"),
    "roster": _define_nullable_string("the reference roster, as JSON"),
    "solution_hash": _define_nullable_string("the SHA-256 of the reference roster"),
    "baseline_roster": _define_nullable_string("the baseline roster, as JSON"),
    "direct_roster": _define_nullable_string("the direct fix, as JSON"),
    "solver": _define_column(pl.String, "the solver's name, version and settings, as JSON"),
    "model_version": _define_column(pl.String, "the model's declared version"),
}
_TRIES = {"tries": _define_column(pl.Int64, "2 where the task was solved again with more effort")}

_SOLVED = _col("status").is_in(["OPTIMAL", "FEASIBLE"])
_HAS_BASELINE = _SOLVED & (_col("objective") != PRICED_OBJECTIVE)
_PRESENCE_BY_PREFIX = {"baseline": _HAS_BASELINE, "direct": _SOLVED & (_col("objective") == REPAIR_OBJECTIVE)}
_VALUE_INVARIANTS = {
    "the status is OPTIMAL, FEASIBLE, INFEASIBLE or UNKNOWN": _col("status").is_in(get_args(Status.__value__)),
    "bound ≤ cost": _col("best_objective_bound") <= _col("objective_value"),
    "OPTIMAL means bound = cost": (_col("status") != "OPTIMAL")
    | (_col("best_objective_bound") == _col("objective_value")),
    "OPTIMAL names its proof method": pl.all_horizontal(
        (_col(f"{prefix}status") != "OPTIMAL") | _col(f"{prefix}proved_by").is_not_null()
        for prefix in ("", "baseline_", "direct_")
    ),
    "cost ≤ the baseline's cost": _col("objective_value") <= _col("baseline_cost"),
    "cost ≤ the direct fix's cost": _col("objective_value") <= _col("direct_cost"),
    "the baseline's changes ≤ changes": _col("baseline_changes") <= _col("changes"),
    "no value is negative": pl.min_horizontal("best_objective_bound", "open", "baseline_changes", "deterministic_time")
    >= 0,
}
_RECORD_INVARIANTS = _VALUE_INVARIANTS | {
    "rosters and values are present exactly when the status is OPTIMAL or FEASIBLE": pl.all_horizontal(
        _col(name).is_not_null() == _PRESENCE_BY_PREFIX.get(name.partition("_")[0], _SOLVED)
        for name, column in _RECORD.items()
        if column.nullable and name not in _PROOFS
    ),
    "open's bound ≤ open": _col("open_bound") <= _col("open"),
    "OPTIMAL means that open is proven least": (_col("status") != "OPTIMAL") | (_col("open_bound") == _col("open")),
}

TASKS = TableSchema(
    "tasks",
    _KEY
    | _FILE
    | {
        "content": _define_column(pl.String, "a hash of the task without its id"),
        "staff": _define_column(pl.Int64, "the number of people"),
        "days": _define_column(pl.Int64, "the length of the horizon"),
    }
    | _LEVEL
    | _TASK,
    ["split", "seed"],
    {
        "there are staff and days": pl.min_horizontal("staff", "days") >= 1,
        "a generated task's id ends in its content hash": _col("file").is_not_null()
        | _col("task_id").str.ends_with(_col("content")),
    },
)
REFERENCES = TableSchema(
    "references",
    _KEY | _RECORD | _TRIES,
    ["split", "seed"],
    _RECORD_INVARIANTS | {"an UNKNOWN seed was retried": (_col("status") != "UNKNOWN") | (_col("tries") == 2)},
)
POLICY_RUNS = TableSchema(
    "policies",
    _KEY | {"policies": _define_column(pl.String, "each scripted policy's measures, or null if invalid, as JSON")},
    ["split", "seed"],
    {},
)
VERIFICATION = TableSchema(
    "verification",
    _KEY
    | {
        "agrees": _define_column(
            pl.Boolean, "the verifier passes both rosters at their values; null without a roster", nullable=True
        ),
        "disagreement": _define_nullable_string("the rule or value on which they disagree"),
        "task_hash": _define_column(pl.UInt64, "a hash of the stored task without its id"),
        "needs_repair": _define_column(
            pl.Boolean, "the published roster fails a gate; null without a roster", nullable=True
        ),
    },
    ["split", "seed"],
    {"a disagreement has a description": _col("agrees").fill_null(True) == _col("disagreement").is_null()},
)
EVIDENCE = TableSchema(
    "evidence",
    _KEY
    | _FILE
    | _LEVEL
    | {
        "kind": _define_column(pl.String, "exploit, policy, neighbours or second_solver"),
        "name": _define_column(pl.String, "the name of the exploit, policy or search"),
        "outcome": _define_column(pl.String, "held, failed, unconfirmed, or recorded for a policy"),
        "score": _define_column(pl.Float64, "the total that an exploit or a policy scored", nullable=True),
        "detail": _define_column(pl.String, "the cause of a failure, or the extent of the search"),
        "passed": _define_column(pl.Boolean, "whether a policy passed the gates", nullable=True),
        "optimal": _define_column(pl.Boolean, "whether it did so at the reference's cost", nullable=True),
        "cost_score": _define_column(pl.Float64, "a policy's score for cost; 0 after a failed gate", nullable=True),
    },
    ["split", "seed", "kind", "name"],
    {
        "the outcome is a valid value": _col("outcome").is_in(["held", "failed", "unconfirmed", "recorded"]),
        "a score is from 0 to 1": _col("score").is_between(0, 1),
        "only a search leaves something unconfirmed": (_col("outcome") != "unconfirmed")
        | _col("kind").is_in(["second_solver", "neighbours"]),
    },
)
SEEDS = TableSchema(
    "seeds",
    _KEY | _FILE | _LEVEL | {"outcome": _define_column(pl.String, f"one of {', '.join(OUTCOMES)}")} | _VALUES | _TRIES,
    ["split", "seed"],
    _VALUE_INVARIANTS
    | {
        "the outcome is a valid value": _col("outcome").is_in(list(OUTCOMES)),
        "a delivered seed has a reference": (_col("outcome") != "delivered") | _SOLVED,
    },
)
VERSION = TableSchema(
    "version",
    _KEY
    | _LEVEL
    | _TASK
    | {
        "task_family": _define_column(pl.String, "the family that generated the task"),
        "generator_version": _define_column(pl.String, "the family's declared version"),
    }
    | _RECORD,
    ["task_id"],
    _RECORD_INVARIANTS
    | {"every task has a reference": _SOLVED, "open is proven least": _col("open_bound") == _col("open")},
)
IDS = TableSchema("ids", {"task_id": _KEY["task_id"]} | _LEVEL, ["task_id"], {})
SCORES = TableSchema(
    "scores",
    {
        "episode": _define_column(pl.Int64, "its position in the file, from 1"),
        "task": _define_nullable_string("null where the episode names no task of the version"),
        "version": _define_column(pl.String, "the digest that it was scored against"),
        "total": _define_column(pl.Float64, "0 if a gate fails, else the weighted sum"),
        "reward": _define_column(pl.Float64, "the total, after any shaping and any penalty for a false claim"),
        "optimal": _define_column(pl.Boolean, "the gates pass at no more than the reference's cost"),
        **{
            check.value: _define_column(pl.Float64, "the check's score; null if not judged", nullable=True)
            for check in Check
        },
        "flags": _define_column(pl.String, "as JSON"),
        "findings": _define_column(pl.String, "by check, as JSON"),
    },
    ["episode"],
    {
        "scores are from 0 to 1": pl.all_horizontal(_col("total", *Check).is_between(0, 1)),
        "a failed gate totals 0": (pl.min_horizontal(Check.VALIDITY, Check.HARD_RULES, Check.COVERAGE) == 1)
        | (_col("total") == 0),
        "reward ≤ 1": _col("reward") <= 1,
        "an optimal episode has full marks for cost": ~_col("optimal") | (_col(Check.COST) == 1),
    },
)
