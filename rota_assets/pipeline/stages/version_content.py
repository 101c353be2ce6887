"""Build the manifest and the files of a version."""

import platform
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import polars as pl

from ...core.canonical import encode_canonical_json, hash_bytes, hash_content
from ...interaction.play_config import build_play
from ...solver.settings import MODEL_VERSION, build_solver_record
from ...store import format as stored
from ...store.publish import get_timestamp
from ...validation.exploit_context import ExploitContext
from ...validation.exploits import build_conformance_episodes
from ...validation.probes import build_probe_cases
from ...verifier import VERIFIER_VERSION
from ...verifier.conformance import Case, record_case
from ...world.features import list_features
from ...world.reference import Reference
from ...world.score import Scoring
from ...world.task import Task, TaskKind, decode_task
from .. import schemas
from ..execution.cache import encode_parquet
from ..execution.fingerprints import LOADED_SOURCES
from ..plan import Plan
from .verify import Assessment


def build_version(
    plan: Plan, assessment: Assessment, read_chunks: Callable[[bool], Iterator[pl.DataFrame]], largest_task_bytes: int
) -> tuple[stored.Manifest, Iterator[tuple[str, bytes]]]:
    """Return the manifest of a version, and a lazy iterator over the path and content of its other files.

    Parameters
    ----------
    plan, assessment
        The plan, and its verification, whose checks have passed.
    read_chunks
        Yields the delivered tasks in order of id. Its argument turns schema validation on.
    largest_task_bytes
        The size of the largest delivered task.
    """
    scoring, selection = plan.spec.scoring, assessment.selection
    first_ids, chunk_hashes, sample_tasks = _summarize_chunks(read_chunks(True))
    if scoring.cost == "tiered" and all(task.kind is not TaskKind.REPAIR for task in sample_tasks):
        scoring = msgspec.structs.replace(scoring, cost="gap")  # the scale that applies, which `rota diff` compares
    ids_by_split = {
        split: selection.delivered.filter(split=split).select(*schemas.IDS.columns).sort("task_id").collect()
        for split in sorted(plan.splits)
    }
    probes = build_probe_cases(scoring, {feature for task in sample_tasks for feature in list_features(task)})
    identity = stored.Identity(
        family=plan.spec.family,
        generator_version=plan.generator_version,
        verifier_version=VERIFIER_VERSION,
        scoring=scoring,
        play=build_play(plan.spec.play, scoring, sample_tasks),
        probe_scores=[episode.numbers for case in probes for episode in case.episodes],
        splits={split: hash_content(ids["task_id"].to_list()) for split, ids in ids_by_split.items()},
        chunks=chunk_hashes,
        levels={split: hash_content(ids["level"].to_list()) for split, ids in ids_by_split.items()},
    )
    manifest = stored.Manifest(
        format=stored.FORMAT,
        identity=msgspec.to_builtins(identity),
        splits={split: ids.height for split, ids in ids_by_split.items()},
        dropped=selection.count_dropped(),
        largest_task_bytes=largest_task_bytes,
        first_ids=first_ids,
        checks=assessment.manifest.checks,
        provenance=_build_provenance(plan),
        files={},
    )
    conformance = [*probes, _record_sample_case(assessment.sample_row, scoring)]
    return manifest, _encode_files(assessment, read_chunks(False), ids_by_split, conformance)


def _summarize_chunks(chunks: Iterator[pl.DataFrame]) -> tuple[list[str], list[str], list[Task]]:
    """Return each chunk's first task id, each chunk's hash, and for each feature the first task that has it."""
    first_ids, hashes, sample_tasks, features = [], [], [], set[str]()
    for chunk in chunks:
        columns = chunk.select(stored.IDENTIFYING_COLUMNS).to_dict(as_series=False)
        first_ids.append(columns["task_id"][0])
        hashes.append(stored.hash_chunk(columns))
        for task in map(decode_task, columns["task"]):
            if new_features := list_features(task) - features:
                features |= new_features
                sample_tasks.append(task)
    return first_ids, hashes, sample_tasks


def _record_sample_case(row: dict[str, Any], scoring: Scoring) -> Case:
    """Record a few episodes on one of the version's tasks. They depend on its roster, so the digest omits them."""
    context = ExploitContext(decode_task(row["task"]), Reference.from_row(row), scoring)
    return record_case(context.task, context.target, build_conformance_episodes(context), scoring)


def _build_provenance(plan: Plan) -> stored.Provenance:
    spec: dict[str, Any] = msgspec.to_builtins(plan.spec)
    salt = spec.pop("salt")
    if plan.base_json and not spec["generator"]["keep_names"]:
        for knobs in (spec["generator"], *spec["overrides"].values()):
            knobs["base"] = "(withheld)"  # a path can name a ward or a person
    return stored.Provenance(
        frozen_at=get_timestamp(),
        package_version=LOADED_SOURCES.get_library_version("rota-assets"),
        python=platform.python_version(),
        platform=f"{platform.system()} {platform.machine()}",
        spec=spec | {"salt_sha256": hash_bytes(salt.encode()) if salt else None},
        inputs=plan.inputs["version"],
        world=plan.world_description,
        model_version=MODEL_VERSION,
        solver=build_solver_record(plan.time_limit),
    )


def _encode_files(
    assessment: Assessment,
    chunks: Iterator[pl.DataFrame],
    ids_by_split: dict[str, pl.DataFrame],
    conformance: list[Case],
) -> Iterator[tuple[str, bytes]]:
    for index, chunk in enumerate(chunks):
        # Snappy is 1.5 times the size of zstd, but decodes 3 times as fast, and each random access reads a chunk.
        yield stored.get_chunk_path(index), encode_parquet(chunk, "snappy")
    for split, ids in ids_by_split.items():
        yield stored.get_ids_path(split), encode_parquet(schemas.IDS.validate_frame(ids))
    yield stored.SEEDS, encode_parquet(assessment.selection.seeds.select(*schemas.SEEDS.columns))
    yield stored.EVIDENCE, encode_parquet(assessment.evidence)
    yield stored.CONFORMANCE, encode_canonical_json(conformance)
