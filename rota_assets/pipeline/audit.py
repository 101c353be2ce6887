"""Audit a version from its store alone: check every hash, verify every reference, and solve a sample again."""

import platform
import random
from collections.abc import Callable, Iterator
from typing import Any

from ..interaction.drift import find_score_drift, has_prompt_drift
from ..solver.settings import MODEL_VERSION, build_solver_record
from ..store.errors import DamagedVersionError, StoreError
from ..store.format import Audit, Entry
from ..store.publish import get_timestamp, record_audit
from ..store.store import Store
from ..store.version import Version
from .execution.fingerprints import LOADED_SOURCES
from .execution.workers import WorkerPool
from .plan import SOLVE_CODE, VERIFY_CODE

_COLUMNS_BY_STATUS_COLUMN = {
    "status": ("objective_value", "best_objective_bound", "open", "changes"),
    "baseline_status": ("baseline_cost", "baseline_changes"),
    "direct_status": ("direct_cost",),
}
_MAX_PROBLEM_COUNT = 50


def audit_version(
    store: Store, entry: Entry, workers: WorkerPool, sample_size: int, log: Callable[[str], None]
) -> Audit:
    """Audit a version, and record the result in its store if that is writable. It repairs nothing.

    Parameters
    ----------
    store, entry
        The store, and the version's entry in it.
    workers
        Runs the verifier and the solver.
    sample_size
        The number of tasks to solve again.
    log
        Receives progress lines.
    """
    machine = {"host": platform.node(), "platform": platform.platform(), "python": platform.python_version()}
    libraries = {name: LOADED_SOURCES.get_library_version(name) for name in ("rota-assets", "ortools")}
    audit = Audit(entry.pin, get_timestamp(), machine | libraries)
    try:
        version = Version(store, entry, mirrored=False)
        audit.files_checked = len(version.manifest.files)
        audit.problems += _find_damaged_files(version)
        if not audit.problems:
            log(f"{audit.files_checked:,} files match their hashes")
            audit.problems += _find_disagreements(version, workers, audit)
            log(f"{audit.references_verified:,} references verified")
            audit.problems += sorted(_compare_solved_sample(version, workers, sample_size, audit))
    except DamagedVersionError as error:
        audit.problems.append(str(error))
    del audit.problems[_MAX_PROBLEM_COUNT:]
    audit.passed = not audit.problems
    try:
        record_audit(store, entry, audit)
    except OSError, StoreError:
        audit.recorded = False
    return audit


def _find_damaged_files(version: Version) -> Iterator[str]:
    for path in version.manifest.files:
        try:
            version.read_file(path)
        except DamagedVersionError as error:
            yield str(error)


def _find_disagreements(version: Version, workers: WorkerPool, audit: Audit) -> Iterator[str]:
    if drift := find_score_drift(version):
        yield f"this verifier does not reproduce the conformance episodes: {drift}"
    if has_prompt_drift(version):
        yield "this release lays out the version's prompts differently from the release that froze it"
    for split in version.identity.splits:
        version.read_task_ids(split)  # each raises if the file does not match the digest
        version.read_task_levels(split)
    chunk_indices, scoring = range(len(version.identity.chunks)), version.identity.scoring
    for _, rows in workers.map_jobs(
        (index, VERIFY_CODE, (version.read_chunk_rows(index), scoring)) for index in chunk_indices
    ):
        audit.references_verified += len(rows)
        yield from (f"task {row['task_id']}: {row['disagreement']}" for row in rows if not row["agrees"])


def _compare_solved_sample(version: Version, workers: WorkerPool, sample_size: int, audit: Audit) -> Iterator[str]:
    provenance = version.manifest.provenance
    if provenance.model_version != MODEL_VERSION:
        audit.not_compared.append(
            f"no task was solved again: it was frozen with model version {provenance.model_version}, "
            f"and this is model version {MODEL_VERSION}"
        )
        return
    time_limit = float(provenance.solver["max_deterministic_time"])
    if not (is_same_solver := build_solver_record(time_limit) == provenance.solver):
        audit.not_compared.append("statuses and unproven values: this solver's version or settings differ")

    # Seeded by the date, so that successive audits cover different tasks.
    task_ids = [task_id for split in version.identity.splits for task_id in version.read_task_ids(split)]
    sample = random.Random(version.entry.digest + audit.at[:10]).sample(task_ids, min(sample_size, len(task_ids)))
    jobs = ((row, SOLVE_CODE, ([row], time_limit)) for row in map(version.find_row, sample) if row)
    for stored_row, [solved_row] in workers.map_jobs(jobs):
        yield from _compare_rows(stored_row, solved_row, is_same_solver=is_same_solver)
        audit.solved_again += 1


def _compare_rows(stored: dict[str, Any], solved: dict[str, Any], *, is_same_solver: bool) -> Iterator[str]:
    """Describe each differing value. With other solver settings, only proven values are compared."""
    for status, columns in _COLUMNS_BY_STATUS_COLUMN.items():
        if status in stored and (
            is_same_solver or stored[status] == solved[status] == "OPTIMAL" or solved[status] == "INFEASIBLE"
        ):
            yield from (
                f"task {stored['task_id']}: {name} is stored as {stored[name]}, but solving again gives {solved[name]}"
                for name in (status, *columns)
                if stored[name] != solved[name]
            )
