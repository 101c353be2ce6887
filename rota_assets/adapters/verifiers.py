"""The verifiers adapter: a `verifiers.v1` taskset with its tools, reward and metrics."""

import asyncio
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakValueDictionary

import verifiers.v1 as vf
from mcp import types
from mcp.server.mcpserver import MCPServer
from pydantic import Field, model_validator
from verifiers.v1.harnesses.null.harness import NullHarness

from ..core.errors import InputError
from ..environment import Environment, load
from ..world.score import Score
from .loading import (
    PinOrEnvironment,
    StoreLocation,
    build_initial_prompt,
    get_store_location,
    require_task_ids,
    resolve_environment,
)
from .mcp_types import convert_result, convert_tools
from .metrics import get_judged_metrics


@lru_cache(8)
def _load_cached(pin: str, store: str | None) -> Environment:
    """`pin` is a full pin. The taskset already checked `allow_withdrawn` when it loaded that version."""
    return load(pin, store, allow_withdrawn=True)


class RotaState(vf.State):
    """An attempt, stored as its action log because the tools and the scoring run in different processes."""

    task_id: str = ""
    log: list[tuple[str, Any]] = Field(default_factory=list)
    done: bool = False


class RotaData(vf.TaskData):
    """The description of a task that is saved in traces. It contains nothing of the reference."""

    id: str
    pin: str
    single_turn: bool


if TYPE_CHECKING:
    RotaTrace = vf.Trace[RotaData, RotaState]
else:
    RotaTrace = vf.Trace  # verifiers recognizes a hook's argument only by the unparameterized class


class RotaTaskConfig(vf.TaskConfig):
    """The settings from which a worker process reconstructs a task."""

    store: str | None = None
    """Taken from the taskset's `store`."""


class RotaToolsetConfig(vf.SharedToolsetConfig):
    """The full pin and the absolute store location for the tool server."""

    pin: str
    store: str


class RotaConfig(vf.TasksetConfig):
    """The settings under `--env.taskset`."""

    pin: str = ""
    """The version to play, such as `ward-repair@1`."""
    store: str | None = None
    """A directory or URL. By default ROTA_STORE, or ./store."""
    split: str = "test"
    single_turn: bool = False
    """Ask for one answer, with no tools."""
    allow_withdrawn: bool = False
    task: RotaTaskConfig = RotaTaskConfig()

    @model_validator(mode="after")
    def _copy_store_to_task(self) -> Self:
        """A worker rebuilds each task from its data and `task` alone."""
        self.task = self.task.model_copy(update={"store": self.store})
        return self

    def load_environment(self) -> Environment:
        """Load the version that these settings name."""
        if not self.pin:
            raise InputError("--env.taskset.pin is required; it names the version to play")
        return load(self.pin, self.store, allow_withdrawn=self.allow_withdrawn)


class RotaToolset(vf.Toolset[RotaToolsetConfig, RotaState]):
    """The tool server. Each call replays the action log of its rollout, and then extends it."""

    TOOL_PREFIX = None  # the prompt refers to the tools by their unprefixed names

    def register(self, mcp: MCPServer) -> None:
        """Make the server `mcp` offer the version's tools."""
        env = _load_cached(self.config.pin, self.config.store)
        rollout_locks: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()

        def apply_call(name: str, arguments: dict[str, Any]) -> str:
            attempt = env.replay(self.state.task_id, self.state.log)
            text = attempt.call(name, arguments)
            self.state.log, self.state.done = list(attempt.log), attempt.done
            return text

        async def list_tools() -> list[types.Tool]:
            return convert_tools(env.tools)

        async def call_tool(name: str, arguments: dict[str, Any], context: object = None) -> types.CallToolResult:
            # Each call overwrites the whole state, so concurrent calls of one rollout would lose updates.
            async with rollout_locks.setdefault(self._state_channel(), asyncio.Lock()):
                return convert_result(await self._with_state(apply_call)(name, arguments))

        # `add_tool` would derive other schemas, and reject calls before the attempt has counted them.
        mcp.list_tools, mcp.call_tool = list_tools, call_tool  # type: ignore[method-assign]


class RotaTask(vf.Task[RotaData, RotaState, RotaTaskConfig]):
    """One task. Traces record the stop condition and the reward under the names of their methods."""

    config: RotaTaskConfig

    async def setup(self, trace: vf.Trace[Any, Any], runtime: vf.Runtime) -> None:
        """Bind the attempt in `trace` to this task. `runtime` is not used."""
        trace.state.task_id = self.data.id

    async def finalize(self, trace: vf.Trace[Any, Any], runtime: vf.Runtime) -> None:
        """Copy the action log to the info of `trace`, because its state is not saved. `runtime` is not used."""
        trace.info["rota_log"] = trace.state.log

    @vf.stop
    async def attempt_over(self, trace: RotaTrace) -> bool:
        """Return whether the attempt in `trace` has ended."""
        return trace.state.done

    @vf.reward
    async def rota(self, trace: RotaTrace) -> float:
        """Return `Score.reward` for `trace`."""
        return self._score_trace(trace).reward

    @vf.metric
    async def compute_metrics(self, trace: RotaTrace) -> dict[str, float]:
        """Return the total and each judged check for `trace`."""
        return get_judged_metrics(self._score_trace(trace))

    def _score_trace(self, trace: RotaTrace) -> Score:
        env = _load_cached(self.data.pin, self.config.store)
        if self.data.single_turn:
            return env.score_completion(self.data.id, trace.last_reply)
        return env.score(env.replay(self.data.id, trace.info.get("rota_log") or trace.state.log).episode())


class RotaTaskset(vf.Taskset[RotaTask, RotaConfig]):  # type: ignore[type-var]  # its bound allows no state
    """The tasks of one split of a version. Its id is `rota-taskset`."""

    def load(self) -> Iterator[RotaTask]:
        """Yield the tasks in order of id."""
        env, single_turn = self.config.load_environment(), self.config.single_turn
        for task_id in require_task_ids(env, self.config.split):
            prompt = build_initial_prompt(env, task_id, single_turn)
            data = {"id": task_id, "prompt": prompt, "pin": env.pin, "single_turn": single_turn}
            yield RotaTask(RotaData.model_validate(data), self.config.task)

    @classmethod
    def toolsets(cls, config: RotaConfig) -> list[vf.Toolset[Any, Any]]:
        """Return the toolset for `config`. All rollouts share one server, because starting one takes seconds."""
        if config.single_turn:
            return []
        env = config.load_environment()
        return [RotaToolset(RotaToolsetConfig(pin=env.pin, store=get_store_location(env)))]


class RotaHarness(NullHarness):
    """The taskset's default harness. It has no shell, with which the model could read references from the store."""


def taskset(
    pin: PinOrEnvironment, store: StoreLocation = None, *, split: str = "test", single_turn: bool = False
) -> RotaTaskset:
    """Create the verifiers taskset for one split of a version.

    Parameters
    ----------
    pin
        The pin of the version, or an environment that is already loaded.
    store
        The directory or URL to load `pin` from. By default `ROTA_STORE`, or else `./store`.
    split
        The split whose tasks are played.
    single_turn
        Whether the model answers in one reply instead of calling tools.

    Returns
    -------
    RotaTaskset
        The taskset. Its reward is named `rota`, and its metrics are the total and each judged check.
    """
    env = resolve_environment(pin, store)
    config = RotaConfig(
        pin=env.pin, store=get_store_location(env), split=split, single_turn=single_turn, allow_withdrawn=True
    )
    return RotaTaskset(config)


if __name__ == "__main__":  # verifiers starts the tool server by running this module
    RotaToolset.run()
