"""The Inspect adapter: the task `rota_assets/rota`, and its tools and scorer for use with a custom agent."""

from contextlib import suppress
from typing import Any

import msgspec
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.event import ModelEvent, ScoreEvent
from inspect_ai.log import transcript
from inspect_ai.model import ModelUsage
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, generate, solver
from inspect_ai.tool import Tool, ToolDef, ToolParams
from inspect_ai.tool._tool_canonical import set_tool_canonical_arguments
from inspect_ai.util import StoreModel, store_as

from ..core.errors import InputError, quote_value
from ..environment import Environment
from ..interaction import tools
from ..interaction.arguments import parse_arguments
from ..world.episode import EndReason, Episode, EpisodeStats
from .loading import (
    PinOrEnvironment,
    StoreLocation,
    build_initial_prompt,
    get_store_location,
    require_task_ids,
    resolve_environment,
)
from .metrics import METRIC_NAMES, get_metrics

_VERSION_KEY = "rota_version"
_END_REASONS: dict[str, EndReason] = {"max_tokens": "token_limit", "model_length": "context_limit"}


class RotaAttempt(StoreModel):
    """An attempt, stored as its action log so that a saved eval log can be replayed and scored again."""

    task_id: str = ""
    log: list[tuple[str, Any]] = []  # noqa: RUF012  (pydantic copies it)
    done: bool = False


@task
def rota(pin: PinOrEnvironment, store: StoreLocation = None, split: str = "test", single_turn: bool = False) -> Task:
    """Create the Inspect task for one split of a version.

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
    Task
        One sample for each task of the split, scored by `rota_scorer`. Its version is the full pin.

    Raises
    ------
    InputError
        If `pin` cannot be loaded, or `split` is unknown or empty.
    """
    env = resolve_environment(pin, store)
    return build_task(env, require_task_ids(env, split), split, single_turn)


def build_task(env: Environment, task_ids: list[str], split: str, single_turn: bool) -> Task:
    """Create the Inspect task that plays `task_ids`, which are in `split` of `env`, with tools or in `single_turn`."""
    samples = [
        Sample(build_initial_prompt(env, task_id, single_turn), id=task_id, metadata={_VERSION_KEY: env.digest})
        for task_id in task_ids
    ]
    return Task(
        dataset=MemoryDataset(samples, name=f"{env.name}@{env.number}/{split}"),
        setup=None if single_turn else start_attempt(),
        solver=generate() if single_turn else play(env),
        scorer=rota_scorer(env.pin, get_store_location(env), allow_withdrawn=True),  # checked by the load above
        version=env.pin,
    )


def rota_tools(pin: PinOrEnvironment, store: StoreLocation = None) -> list[Tool]:
    """Create the version's tools, for a custom agent that is the solver of the task `rota`.

    Parameters
    ----------
    pin
        The pin of the version, or an environment that is already loaded.
    store
        The directory or URL to load `pin` from. By default `ROTA_STORE`, or else `./store`.

    Returns
    -------
    list[Tool]
        The tools. Each call acts on the attempt of the sample that makes it.
    """
    env = resolve_environment(pin, store)
    return [_convert_tool(env, tool) for tool in env.tools]


def _convert_tool(env: Environment, tool: tools.Tool) -> Tool:
    async def call_tool(**kwargs: Any) -> str:  # Inspect passes arguments through unchanged only if named `kwargs`
        stored = store_as(RotaAttempt)
        attempt = env.replay(stored.task_id, stored.log)
        result = attempt.call(tool.name, kwargs)
        stored.log, stored.done = [(name, arguments) for name, arguments in attempt.log], attempt.done
        return result

    def normalize_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
        with suppress(tools.RefusalError):
            return parse_arguments(arguments, tools.IMPLEMENTATIONS[tool.name].arguments, revision)
        return arguments

    # Inspect checks each call against the strict schema, and so would reject an omitted argument, "null" or JSON text.
    # This hook, which its own memory tool uses, is the only one that runs before that check.
    if (revision := env.version.identity.play.revision) > 1:
        set_tool_canonical_arguments(call_tool, normalize_arguments)
    # By default a result is truncated at 16 KiB, which is less than a large roster.
    return ToolDef(call_tool, tool.name, tool.description, ToolParams(**tool.parameters), max_output=0).as_tool()


@solver
def start_attempt() -> Solver:
    """Create the setup step that binds each sample's attempt to its task."""

    async def set_task_id(state: TaskState, generate: Generate) -> TaskState:
        state.store_as(RotaAttempt).task_id = str(state.sample_id)
        return state

    return set_task_id


@solver
def play(pin: PinOrEnvironment, store: StoreLocation = None) -> Solver:
    """Create the default solver of the task `rota`. Eval logs record it under this function's name.

    Parameters
    ----------
    pin
        The pin of the version, or an environment that is already loaded.
    store
        The directory or URL to load `pin` from. By default `ROTA_STORE`, or else `./store`.

    Returns
    -------
    Solver
        A loop that generates until the attempt is over or the model replies without calling a tool.
    """
    env = resolve_environment(pin, store)
    version_tools = rota_tools(env)

    async def run_turns(state: TaskState, generate: Generate) -> TaskState:
        state.tools = list(version_tools)
        # A call that Inspect rejects never reaches the attempt and uses no step, so turns are limited too.
        for _ in range(env.max_steps):
            state = await generate(state, tool_calls="single")
            if state.completed or state.store_as(RotaAttempt).done or not state.output.message.tool_calls:
                break
        return state

    return run_turns


@scorer(metrics={name: [mean(), stderr()] for name in METRIC_NAMES})
def rota_scorer(
    pin: PinOrEnvironment,
    store: StoreLocation = None,
    single_turn: bool | None = None,
    allow_withdrawn: bool = False,
    any_version: bool = False,
) -> Scorer:
    """Create the scorer, whose metrics are the total, `optimal` and the seven checks.

    Parameters
    ----------
    pin
        The pin of the version, or an environment that is already loaded.
    store
        The directory or URL to load `pin` from. By default `ROTA_STORE`, or else `./store`.
    single_turn
        Whether the samples were answered in one reply. By default this is read from each sample.
    allow_withdrawn
        Whether to load the version even if it was withdrawn.
    any_version
        Whether to score samples that were played on another version.

    Returns
    -------
    Scorer
        It gives None for a check that was not judged, which Inspect omits from that check's mean. It raises
        `InputError` for a sample that contradicts `single_turn`, or that was played on another version without
        `any_version`.
    """
    env = resolve_environment(pin, store, allow_withdrawn=allow_withdrawn)

    async def score_sample(state: TaskState, target: Target) -> Score:
        task_id, details = str(state.sample_id), {}
        is_single_turn = not state.store_as(RotaAttempt).task_id
        if single_turn not in (None, is_single_turn):
            raise InputError(f"single_turn={single_turn} contradicts how sample {task_id} was played; omit it")
        if not any_version:
            _check_version(env, state, is_single_turn)
        if is_single_turn:
            result = env.score_completion(task_id, state.output.completion)
        else:
            episode = build_tool_episode(env, state)
            result, details = env.score(episode), {"episode": msgspec.to_builtins(episode)}
        findings = [
            f"{check}: {finding.message}"
            for check, check_score in result.checks.items()
            for finding in check_score.findings
        ]
        return Score(
            value=get_metrics(result),
            explanation="\n".join(findings) or None,
            metadata={"version": result.version, "flags": list(result.flags), **details},
        )

    return score_sample


def build_tool_episode(env: Environment, state: TaskState) -> Episode:
    """Return the episode of the sample `state` on `env`. Its stats include the calls that Inspect rejected."""
    stored = state.store_as(RotaAttempt)
    episode = env.replay(str(state.sample_id), stored.log).episode()
    assert episode.stats
    rejected_count = sum(bool(message.role == "tool" and message.error) for message in state.messages)
    ended_by = episode.stats.ended_by
    if not stored.done:
        is_at_turn_limit = sum(message.role == "assistant" for message in state.messages) >= env.max_steps
        has_tool_calls = bool(state.output.choices and state.output.message.tool_calls)
        ended_by = "step_limit" if is_at_turn_limit and has_tool_calls else get_end_reason(state, ended_by)
    episode.stats = EpisodeStats(
        episode.stats.steps + rejected_count, episode.stats.refused_calls + rejected_count, ended_by, *count_tokens()
    )
    return episode


def get_end_reason(state: TaskState, default: EndReason) -> EndReason:
    """Return the limit that ended the last reply of `state`, or else `default`."""
    return _END_REASONS.get(state.output.stop_reason, default) if state.output.choices else default


def count_tokens() -> tuple[int | None, int | None]:
    """Return the input and output tokens of the current sample, or None if the server reported no usage."""
    events = (event for event in transcript().events if isinstance(event, ModelEvent))
    if not (usages := [event.output.usage for event in events if event.output.usage]):
        return None, None
    usage = sum(usages, ModelUsage())
    cached_tokens = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
    return usage.input_tokens + cached_tokens, usage.output_tokens


def _check_version(env: Environment, state: TaskState, is_single_turn: bool) -> None:
    """Identify a sample's version by its metadata, or else by its first score, or else by its initial prompt."""
    scores = (event.score for event in transcript().events if isinstance(event, ScoreEvent))
    digests = (score.metadata.get("version") for score in scores if score.metadata and "flags" in score.metadata)
    sample_digest = state.metadata.get(_VERSION_KEY) or next(digests, None)
    task_id = str(state.sample_id)
    if sample_digest == env.digest or (
        sample_digest is None
        and task_id in env
        and build_initial_prompt(env, task_id, is_single_turn) in state.input_text
    ):
        return
    other_version = f"{env.name}@sha256:{sample_digest}" if sample_digest else "another version"
    raise InputError(
        f"sample {quote_value(task_id)} was played on {other_version}, not on {env.pin}; "
        "pass that version as pin, or pass -S any_version=true"
    )
