"""The last stage: evaluate the checks again on the cached evidence, and publish the version."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import msgspec
import polars as pl

from ...core.errors import RotaError
from ...store.format import TASKS_PER_CHUNK
from ...store.publish import publish_version
from ..execution.cache import ShardCache
from ..execution.fingerprints import LOADED_SOURCES
from ..execution.runner import JobRunner, NotCachedError
from ..last_build import BuildResult, record_build
from ..manifests import VerificationManifest
from ..plan import FREEZE_STAGE_CODE, Plan
from ..schemas import VERSION
from .solve import Selection, load_selection, read_solved_tasks
from .verify import Assessment, is_provisional, verify_references
from .version_content import build_version

_BATCH_BYTES = 4 * 2**20  # the size of the tasks that are validated at once


def freeze_version(plan: Plan, manifest: VerificationManifest | None) -> tuple[BuildResult, Assessment]:
    """Publish the tasks in `manifest` as a version of `plan`, and return it with the evidence that it contains.

    It raises `RotaError` and publishes nothing if `manifest` is None, is for other inputs or records a failed check,
    or if the cached evidence for exactly those tasks and references is missing or fails a check.
    """
    cache = ShardCache(plan.project.work_directory)
    assessment = _check_evidence(plan, cache, manifest)
    selection = assessment.selection
    LOADED_SOURCES.require_unedited(FREEZE_STAGE_CODE)

    # An unnamed database is a temporary file, so it sorts any number of tasks by id in bounded memory.
    with closing(sqlite3.connect("")) as spool:
        largest_task_bytes = _spool_tasks(plan, cache, selection, spool)
        content = build_version(
            plan, assessment, partial(_read_sorted_chunks, spool, largest_task_bytes), largest_task_bytes
        )
        entry, is_new = publish_version(plan.project.open_store(), plan.name, *content)
    if not is_provisional(assessment.evidence):  # otherwise the next build has work to do, even with no change
        record_build(plan, entry.digest)
    return BuildResult.from_entry(entry, selection.seeds.height - entry.tasks, is_new=is_new), assessment


def _check_evidence(plan: Plan, cache: ShardCache, manifest: VerificationManifest | None) -> Assessment:
    """A recorded pass is not trusted: a read-only runner finds the evidence by the content hashes of the tables."""
    try:
        if manifest is None:
            raise NotCachedError("the cache has no complete verification for this spec and code")
        manifest.require_current(plan)
        manifest.require_passed()
        assessment = verify_references(plan, JobRunner(cache, None), load_selection(plan, cache, manifest.references))
    except NotCachedError as error:
        raise RotaError(f"nothing is frozen without evidence: {error}; materialise the verification first") from None
    assessment.manifest.require_passed()
    return assessment


def _spool_tasks(plan: Plan, cache: ShardCache, selection: Selection, spool: sqlite3.Connection) -> int:
    """Insert the delivered tasks into `spool`, and return the size of the largest in bytes."""
    origin = {"task_family": pl.lit(plan.spec.family), "generator_version": pl.lit(plan.generator_version)}
    largest_task_bytes = 0
    spool.execute("create table tasks (id text, fields blob)")
    for index, rows in selection.delivered.group_by("shard", maintain_order=True).agg("row").collect().iter_rows():
        frame = read_solved_tasks(cache, selection.manifest.shards[index])[rows].with_columns(**origin)
        largest_task_bytes = max(largest_task_bytes, *frame["task"].str.len_bytes())
        encoded_rows = map(msgspec.msgpack.encode, frame.select(*VERSION.columns).iter_rows())
        spool.executemany("insert into tasks values (?, ?)", zip(frame["task_id"], encoded_rows, strict=True))
    spool.execute("create unique index by_id on tasks (id)")
    return largest_task_bytes


def _read_sorted_chunks(spool: sqlite3.Connection, largest_task_bytes: int, validate: bool) -> Iterator[pl.DataFrame]:
    cursor = spool.execute("select fields from tasks order by id")
    batch_size = TASKS_PER_CHUNK * max(1, _BATCH_BYTES // (TASKS_PER_CHUNK * largest_task_bytes))
    while rows := [msgspec.msgpack.decode(fields) for (fields,) in cursor.fetchmany(batch_size)]:
        frame = pl.DataFrame(list(zip(*rows, strict=True)), schema=VERSION.dtypes, orient="col")
        yield from (VERSION.validate_frame(frame) if validate else frame).iter_slices(TASKS_PER_CHUNK)
