"""Run the Inspect task on an OpenAI-compatible endpoint for `rota eval`, and save each rollout when it ends."""

import os
import re
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, cast

import inspect_ai
import msgspec
import openai
from inspect_ai.dataset import Sample
from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalSpec, transcript
from inspect_ai.model import GenerateConfig, Model, ModelOutput, get_model
from inspect_ai.scorer import SampleScore
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import EarlyStop

from ..core.errors import RotaError
from ..environment import Environment
from ..interaction.single_turn import read_completion
from ..verifier.inspection import Inspector
from ..world.episode import EpisodeStats
from .inspect import build_task, build_tool_episode, count_tokens, get_end_reason
from .rollout_file import Rollout, RolloutFile, RunSettings

# Not OPENAI_API_KEY, which would send a key for one provider to whichever server --base-url names.
API_KEY_VARIABLE = "MODEL_API_KEY"
_MAX_ENDPOINT_ERRORS = 3
_MAX_ERROR_CHARACTERS = 400
_MIN_SECRET_BYTES = 8  # a shorter key is a placeholder, which may occur in any text
# Inspect recognizes only OpenAI's error code. These are the messages of llama.cpp, vLLM, SGLang and others.
_CONTEXT_OVERFLOW = re.compile(r"context[ _](size|length|window)|maximum model length|prompt is too long", re.I)
_FAILED_FINISH_REASONS = ("abort", "error")


class Endpoint(NamedTuple):
    """The server's address, and the limits on requests to it."""

    base_url: str
    concurrency: int
    retry_count: int
    timeout_seconds: float


def run_rollouts(
    env: Environment,
    split: str,
    pending: list[Rollout],
    endpoint: Endpoint,
    output: RolloutFile,
    log_directory: Path | None,
    on_result: Callable[[Rollout, str | None], None],
) -> None:
    """Play rollouts, and append each one whose requests all succeeded to `output`.

    Parameters
    ----------
    env, split, pending
        The version, and the rollouts to play on tasks of that split.
    endpoint
        The server of the model that `output.settings` names.
    log_directory
        The directory for Inspect's log. If it is None, no log is kept.
    on_result
        Called with each rollout that ended, and with its error message, or None if it was saved.
    """
    task_ids = list(dict.fromkeys(rollout.task_id for rollout in pending))
    task = build_task(env, task_ids, split, output.settings.single_turn)
    runner = _RolloutRunner(env, task.solver, set(pending), output, on_result)

    @solver
    def record_rollout() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:  # Inspect rejects a bound method
            return await runner.play_rollout(state, generate)

        return solve

    with nullcontext(log_directory) if log_directory else TemporaryDirectory(prefix="rota-eval-") as directory:
        logs = inspect_ai.eval(
            inspect_ai.task_with(task, solver=record_rollout(), early_stopping=runner),
            model=_create_model(output.settings, endpoint),
            epochs=max(rollout.number for rollout in pending),
            max_samples=endpoint.concurrency,
            fail_on_error=False,
            score=bool(log_directory),
            log_dir=str(directory),
            log_samples=True,  # otherwise Inspect ignores `early_stopping`
            log_realtime=False,
            log_model_api=True,  # `_check_reply` reads the response
            ctl_server=False,
            display="none",
            log_level="critical",
        )
    if runner.write_error:
        raise runner.write_error
    if logs and logs[0].error:
        raise RotaError(f"Inspect failed: {logs[0].error.message}")


def _create_model(settings: RunSettings, endpoint: Endpoint) -> Model:
    config = GenerateConfig(
        max_connections=endpoint.concurrency,
        max_retries=endpoint.retry_count,
        max_tokens=settings.max_tokens,
        temperature=settings.temperature,
        extra_body=settings.extra_body,
    )
    return get_model(
        f"openai-api/endpoint/{settings.model}",
        config=config,
        base_url=endpoint.base_url,
        api_key=os.environ.get(API_KEY_VARIABLE) or "none",  # the client requires a value
        memoize=False,
        http_client=_RedactingClient(),
        client_timeout=endpoint.timeout_seconds,
        max_retries=0,  # of the client, whose retries would multiply those of Inspect
    )


class _RedactingClient(openai.DefaultAsyncHttpxClient):
    """Removes the API key from error responses, which may repeat it and which Inspect writes to its log and trace."""

    async def send(self, *arguments: Any, **options: Any) -> Any:
        response = await super().send(*arguments, **options)
        api_key = os.environ.get(API_KEY_VARIABLE, "").encode()
        if not response.is_error or len(api_key) < _MIN_SECRET_BYTES or api_key not in await response.aread():
            return response
        content = response.content.replace(api_key, f"${API_KEY_VARIABLE}".encode())
        return type(response)(response.status_code, content=content, request=response.request)


class _RolloutRunner:
    """Wraps the task's solver to save each rollout, and implements Inspect's `EarlyStopping` to skip saved ones."""

    def __init__(
        self,
        env: Environment,
        task_solver: Solver,
        pending: set[Rollout],
        output: RolloutFile,
        on_result: Callable[[Rollout, str | None], None],
    ) -> None:
        self._env, self._task_solver, self._pending = env, task_solver, pending
        self._output, self._on_result = output, on_result
        self._endpoint_error_count = 0  # since the last saved rollout
        self.write_error: OSError | None = None

    async def play_rollout(self, state: TaskState, generate: Generate) -> TaskState:
        rollout = Rollout(str(state.sample_id), state.epoch)

        async def generate_checked(state: TaskState, *arguments: Any, **options: Any) -> TaskState:
            is_first_request = all(message.role != "assistant" for message in state.messages)
            try:
                state = await generate(state, *arguments, **options)
            except Exception as error:
                cause = _find_cause(error)
                if not (isinstance(cause, openai.BadRequestError) and _CONTEXT_OVERFLOW.search(cause.message)):
                    raise
                state.output = ModelOutput.from_content(str(state.model), cause.message, "model_length")
            _check_reply(state.output, is_first_request)
            return state

        try:
            state = await self._task_solver(state, generate_checked)
            episode = self._build_episode(state)
        except Exception as error:
            cause = _find_cause(error)
            self._endpoint_error_count += _is_endpoint_error(cause)
            self._on_result(rollout, message := _describe_error(cause))
            raise RotaError(message) from None
        if self.write_error is None:  # a failed append may have left a partial line, which must remain the last one
            try:
                self._output.append_episode(rollout, episode)
            except OSError as error:
                self.write_error = error
                raise
            self._endpoint_error_count = 0
            self._on_result(rollout, None)
        return state

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        is_stopped = self.write_error or self._endpoint_error_count >= _MAX_ENDPOINT_ERRORS
        return EarlyStop(id=id, epoch=epoch) if is_stopped or (id, epoch) not in self._pending else None

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        return "rota eval"

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        pass

    async def complete_task(self) -> dict[str, Any]:
        return {}

    def _build_episode(self, state: TaskState) -> dict[str, Any]:
        env, completion = self._env, state.output.completion
        if not self._output.settings.single_turn:
            return cast(dict[str, Any], msgspec.to_builtins(build_tool_episode(env, state)))
        inspector = Inspector(env.task(str(state.sample_id)))
        episode, finding = read_completion(completion, inspector, env.version.identity.play.revision)
        stats = EpisodeStats(0, 0, get_end_reason(state, "answered"), *count_tokens())
        invalid_reply = {"completion": completion} if finding else {}
        return episode | invalid_reply | {"version": env.digest, "stats": msgspec.to_builtins(stats)}


def _check_reply(output: ModelOutput, is_first_request: bool) -> None:
    """Raise RotaError if `output` represents a failure of the server, which Inspect returns as the model's reply."""
    if not output.choices:
        raise RotaError("the response has no choices")
    if output.stop_reason == "model_length" and is_first_request:
        raise RotaError(f"the first request exceeds the server's context window: {output.completion}")
    if output.stop_reason == "content_filter":
        raise RotaError(f"the server's content filter blocked the request: {output.completion}")
    if output.stop_reason == "unknown":
        call = [event.call for event in transcript().events if isinstance(event, ModelEvent)][-1]
        finish_reason = cast(Any, call.response)["choices"][0]["finish_reason"] if call and call.response else None
        if finish_reason in _FAILED_FINISH_REASONS or not (output.completion or output.message.tool_calls):
            raise RotaError(f"the server ended the reply with finish_reason {finish_reason!r}")


def _find_cause(error: BaseException) -> BaseException:
    """Return the client's exception that `error` wraps, or else its root cause."""
    while error.__cause__ and not isinstance(error, openai.APIError):
        error = error.__cause__
    return error


def _is_endpoint_error(error: BaseException) -> bool:
    """Return whether `error` means that no request can succeed, whichever task it is for."""
    error_types = (openai.APIConnectionError, openai.AuthenticationError, openai.NotFoundError)
    return isinstance(error, error_types) and not isinstance(error, openai.APITimeoutError)


def _describe_error(error: BaseException) -> str:
    message = str(error) if isinstance(error, RotaError) else f"{type(error).__name__}: {error}"
    return " ".join(message.split())[:_MAX_ERROR_CHARACTERS]
