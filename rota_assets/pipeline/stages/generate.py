"""The first stage: generate the tasks from seeds, or read them from files."""

from .. import schemas
from ..execution.runner import Job, JobRunner
from ..manifests import TaskShard, TasksManifest, save_manifest
from ..plan import Plan
from ..shards import Shard, list_initial_shards
from ..task_files import read_unchanged_text


def generate_tasks(plan: Plan, runner: JobRunner, shard_size: int = 0) -> TasksManifest:
    """Generate the initial shards of `plan` with `runner`. A `shard_size` of 0 derives it from the tasks' size."""
    shards = generate_shards(plan, runner, list_initial_shards(plan, shard_size))
    return save_manifest(runner, TasksManifest(plan.get_fingerprint("tasks"), shard_size, shards))


def generate_shards(plan: Plan, runner: JobRunner, shards: list[Shard]) -> list[TaskShard]:
    """Use `runner` to compute the tasks table of each of `shards` of `plan`."""
    create_job = _create_read_job if plan.from_files else _create_generate_job
    tables = runner.run_jobs([create_job(plan, shard) for shard in shards])
    return [TaskShard(shard.split, len(shard.seeds), table) for shard, table in zip(shards, tables, strict=True)]


def _create_generate_job(plan: Plan, shard: Shard) -> Job:
    source = plan.base_json or plan.spec.family
    settings = (source, plan.spec.get_generator(shard.split), plan.spec.salt, shard.split)
    inputs = [settings, plan.generator_version, shard.seeds.start, shard.seeds.stop, shard.seeds.step]
    return Job(schemas.TASKS, plan.generate_code, inputs, lambda: (*settings, shard.seeds), len(shard.seeds))


def _create_read_job(plan: Plan, shard: Shard) -> Job:
    files = plan.files_by_split[shard.split][shard.seeds.start : shard.seeds.stop]
    return Job(
        schemas.TASKS,
        plan.generate_code,
        [shard.split, files],
        lambda: (shard.split, [(file.seed, file.name, read_unchanged_text(plan.project.root, file)) for file in files]),
        len(files),
    )
