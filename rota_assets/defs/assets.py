"""An environment's four assets. Each runs one stage on the manifest that the previous stage saved."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import dagster as dg

from ..core.errors import RotaError
from ..pipeline import schemas
from ..pipeline.execution.cache import ShardCache
from ..pipeline.execution.runner import JobRunner
from ..pipeline.manifests import ReferencesManifest, TasksManifest, VerificationManifest, find_manifest
from ..pipeline.plan import STAGES, Plan, Stage
from ..pipeline.publish_lock import lock_current_plan
from ..pipeline.stages.checks import CHECK_DESCRIPTIONS
from ..pipeline.stages.freeze import freeze_version
from ..pipeline.stages.generate import generate_tasks
from ..pipeline.stages.solve import Selection, load_selection, solve_tasks
from ..pipeline.stages.verify import verify_references
from ..reports.card import build_card
from ..reports.markdown import render_markdown
from ..store.version import Version
from .compute import ComputeResource
from .failures import convert_errors
from .group import FINGERPRINT_TAG, INPUTS_KEY, PIN_KEY, UP_TO_DATE_CHECK, AssetGroup
from .liveness import register_run
from .metadata import Metadata, describe_evidence, describe_sample, describe_schema, describe_selection
from .triggers import require_permitted_trigger

type Events = Iterator[dg.AssetCheckResult | dg.MaterializeResult[Any]]


class SeedCounts(NamedTuple):
    """The value of each asset but `version`, whose value is a `BuildResult`."""

    computed: int
    cached: int


class _Step(NamedTuple):
    """One materialisation of one asset."""

    stage: Stage
    plan: Plan
    runner: JobRunner
    shard_size: int
    run: dg.DagsterRun

    # An earlier stage runs here only if its output was deleted from the cache after its asset was materialised.
    def load_tasks(self) -> TasksManifest:
        return find_manifest(self.plan, self.runner.cache, TasksManifest) or generate_tasks(
            self.plan, self.runner, self.shard_size
        )

    def load_references(self) -> Selection:
        if manifest := find_manifest(self.plan, self.runner.cache, ReferencesManifest):
            return load_selection(self.plan, self.runner.cache, manifest)
        return solve_tasks(self.plan, self.runner, self.load_tasks())

    def create_result(self, row_count: int, metadata: Metadata, value: object) -> dg.MaterializeResult[Any]:
        return dg.MaterializeResult(
            value=value,
            metadata={"dagster/row_count": row_count, **metadata, INPUTS_KEY: self.plan.inputs[self.stage]},
            data_version=dg.DataVersion(self.plan.get_fingerprint(self.stage)),
            check_results=[dg.AssetCheckResult(check_name=UP_TO_DATE_CHECK, passed=True)],
        )

    def report_counts(self, row_count: int, metadata: Metadata) -> dg.MaterializeResult[Any]:
        counts = SeedCounts(self.runner.computed_counts[self.stage], self.runner.cached_counts[self.stage])
        self.runner.log(f"{self.stage}: {counts.computed:,} seeds computed, {counts.cached:,} from cache")
        return self.create_result(
            row_count, metadata | {"seeds computed": counts.computed, "seeds from cache": counts.cached}, counts
        )


def _materialize_tasks(step: _Step) -> Events:
    shards = generate_tasks(step.plan, step.runner, step.shard_size).shards
    sample = describe_sample(step.runner.cache.read_table(shards[0].tasks).row(0, named=True))
    metadata = {"shards": len(shards), "tasks requested": step.plan.splits} | sample
    yield step.report_counts(sum(shard.seed_count for shard in shards), metadata)


def _materialize_references(step: _Step) -> Events:
    selection = solve_tasks(step.plan, step.runner, step.load_tasks())
    [sample_row] = selection.read_rows(step.runner.cache, selection.delivered.head(1).collect())
    yield step.report_counts(selection.seeds.height, describe_selection(selection) | describe_sample(sample_row))


def _materialize_verification(step: _Step) -> Events:
    manifest, selection, evidence, sample_row = verify_references(step.plan, step.runner, step.load_references())
    for check in manifest.checks:
        summary = f"{check.label}: {check.summary}" if check.unconfirmed else check.summary
        step.runner.log(f"{check.name}: {check.label if check.failed else summary}")
        # A blocking check stops the downstream assets only at the severity ERROR.
        severity = dg.AssetCheckSeverity.WARN if check.unconfirmed else dg.AssetCheckSeverity.ERROR
        yield dg.AssetCheckResult(check_name=check.name, passed=check.passed, description=summary, severity=severity)
    manifest.require_passed()
    metadata = describe_selection(selection) | describe_evidence(evidence) | describe_sample(sample_row)
    yield step.report_counts(selection.seeds.height, metadata)


def _materialize_version(step: _Step) -> Events:
    manifest = find_manifest(step.plan, step.runner.cache, VerificationManifest)
    with lock_current_plan(step.plan, step.runner.log) as current_plan:
        require_permitted_trigger(step.run, current_plan)
        result, assessment = freeze_version(step.plan, manifest)
    store = step.plan.project.open_store()
    card = build_card(Version(store, store.resolve_pin(result.pin, allow_withdrawn=True)))
    metadata = {
        PIN_KEY: result.pin,
        "number": result.number,
        "digest": result.digest,
        "new": result.new,
        "card": dg.MetadataValue.md(render_markdown(card.build_document())),
    }
    metadata |= describe_selection(assessment.selection) | describe_sample(assessment.sample_row)
    yield step.create_result(result.tasks, metadata, result)


_ASSETS: dict[Stage, tuple[Callable[[_Step], Events], schemas.TableSchema, str]] = {
    "tasks": (_materialize_tasks, schemas.TASKS, "The tasks of each split, generated from seeds or read from files."),
    "references": (_materialize_references, schemas.REFERENCES, "Each task's reference and baseline, with proofs."),
    "verification": (_materialize_verification, schemas.VERIFICATION, "The verifier's verdicts, and the checks."),
    "version": (_materialize_version, schemas.VERSION, "The immutable version that consumers pin."),
}


def define_asset(group: AssetGroup, stage: Stage) -> dg.AssetsDefinition:
    """Define the asset of `stage` in `group`, with its checks."""
    key, (materialize_stage, schema, description) = group.keys[stage], _ASSETS[stage]
    checks = [dg.AssetCheckSpec(UP_TO_DATE_CHECK, asset=key, description="No input of this asset has changed.")]
    if stage == "verification":
        checks += [
            dg.AssetCheckSpec(name, asset=key, description=text, blocking=True)
            for name, text in CHECK_DESCRIPTIONS.items()
        ]

    @dg.asset(
        key=key,
        deps=[group.keys[previous] for previous in STAGES[: STAGES.index(stage)][-1:]],
        group_name=group.id,
        description=description if group.plan else f"This spec can't be used:\n\n    {group.error}",
        code_version=group.get_fingerprint(stage),
        metadata=describe_schema(schema),
        check_specs=checks,
        pool=group.id,
    )
    def materialize_asset(context: dg.AssetExecutionContext, compute: ComputeResource) -> Iterator[Any]:
        with convert_errors():
            plan = group.require_plan()
            register_run(context.instance, context.run.run_id, plan.project.root)
            require_permitted_trigger(context.run, plan)
            if context.run.tags.get(FINGERPRINT_TAG) not in (None, plan.get_fingerprint("version")):
                raise RotaError("refused: the code or the spec changed after this run was requested")
            cache = ShardCache(plan.project.work_directory)
            runner = JobRunner(cache, compute.pool, lambda line: context.log.info(f"{group.name}: {line}"))
            yield from materialize_stage(_Step(stage, plan, runner, compute.shard_size, context.run))

    return materialize_asset
