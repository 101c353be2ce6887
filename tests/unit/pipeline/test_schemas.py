"""The schemas reject invalid tables, even if the environment disables pandera."""

import polars as pl
import pytest
from pandera.config import config_context

from rota_assets.core.errors import RotaError
from rota_assets.pipeline.schemas import VERSION
from tests.support.builds import read_stored_table


@pytest.mark.parametrize(
    ("corrupt_frame", "expected_message"),
    [
        (lambda frame: frame.with_columns(pl.col("best_objective_bound") + 1), "bound ≤ cost"),
        (lambda frame: frame.with_columns(roster=pl.lit(None, pl.String)), "exactly when"),
        (lambda frame: pl.concat([frame, frame.head(1)]), "not unique"),
        (lambda frame: frame.clear(), "has 0 rows"),
    ],
    ids=["bound", "roster", "duplicate", "empty"],
)
def test_invalid_table_is_rejected(built, corrupt_frame, expected_message):
    frame = read_stored_table(built, "shop", "tasks/000000")
    with config_context(validation_enabled=False):
        VERSION.validate_frame(frame)
        with pytest.raises(RotaError, match=expected_message):
            VERSION.validate_frame(corrupt_frame(frame))
