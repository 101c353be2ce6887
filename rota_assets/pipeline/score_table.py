"""Write scores as a validated Parquet table, in batches to bound the memory."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import polars as pl

from ..world.score import Score
from .schemas import SCORES

_BATCH_SIZE = 5000


@contextmanager
def open_score_table(file: BinaryIO) -> Iterator[Callable[[int, Score], None]]:
    """Yield a function that adds an episode's number and score, and write the table to `file` unless it raises."""
    rows: list[dict[str, Any]] = []
    batch_paths: list[Path] = []
    with tempfile.TemporaryDirectory() as directory:

        def write_batch() -> None:
            batch_paths.append(Path(directory) / f"{len(batch_paths)}.parquet")
            SCORES.validate_frame(SCORES.build_frame(rows)).write_parquet(batch_paths[-1])
            rows.clear()

        def add_score(episode_number: int, score: Score) -> None:
            if len(rows) == _BATCH_SIZE:
                write_batch()
            findings = {name: check.findings for name, check in score.checks.items() if check.findings}
            columns = {
                "episode": episode_number,
                **{name: check.score for name, check in score.checks.items()},
                "flags": msgspec.json.encode(score.flags).decode(),
                "findings": msgspec.json.encode(findings).decode(),
            }
            rows.append(msgspec.structs.asdict(score) | columns)

        yield add_score
        write_batch()
        metadata = {"pandera_schema": SCORES.encode_json()}
        pl.scan_parquet(batch_paths).sink_parquet(file, metadata=metadata, row_group_size=_BATCH_SIZE)
