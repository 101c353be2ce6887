"""The resource that runs a build's jobs. Its settings show in the UI's launchpad, and change no result."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import dagster as dg
from pydantic import Field, PrivateAttr

from ..pipeline.execution.workers import WorkerPool


class ComputeResource(dg.ConfigurableResource):  # type: ignore[type-arg]
    """The workers that run the shards of a build or an audit."""

    workers: int = Field(default=0, ge=0, description="How many tasks are solved at once. 0: one for each core.")
    shard_size: int = Field(default=0, ge=0, description="Seeds in each shard. 0: derived from the size of the tasks.")
    dask_address: str = Field(default="", description="A Dask scheduler to run the shards on, not the local pool.")
    _pool: WorkerPool = PrivateAttr()

    @property
    def pool(self) -> WorkerPool:
        """The workers of the current run."""
        return self._pool

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[ComputeResource]:
        assert context.log is not None
        with closing(WorkerPool(self.workers, self.dask_address, context.log.info)) as self._pool:
            yield self
