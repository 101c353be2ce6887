"""The TRL adapter: a dataset, an environment factory for tool calling, and a reward function for single turns."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from datasets import Dataset

from ..core.errors import RotaError
from ..environment import Environment
from ..interaction.attempt import Attempt
from ..interaction.tools import Tool
from .loading import PinOrEnvironment, StoreLocation, build_initial_prompt, require_task_ids, resolve_environment
from .metrics import get_judged_metrics

type Completion = str | Sequence[Mapping[str, Any]]


def dataset(
    pin: PinOrEnvironment,
    store: StoreLocation = None,
    *,
    split: str = "train",
    single_turn: bool = False,
    chat: bool = True,
) -> Dataset:
    """Create the dataset for one split of a version.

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
    chat
        Whether each prompt is a list of chat messages. If not, it is plain text, which suits only `single_turn`.

    Returns
    -------
    Dataset
        One row for each task, with the columns `prompt` and `task_id`.

    Raises
    ------
    InputError
        If `pin` cannot be loaded, or `split` is unknown or empty.
    """
    env = resolve_environment(pin, store)
    task_ids = require_task_ids(env, split)
    texts = [build_initial_prompt(env, task_id, single_turn) for task_id in task_ids]
    prompts = [[{"role": "user", "content": text}] for text in texts] if chat else texts
    return Dataset.from_dict({"prompt": prompts, "task_id": task_ids})


def environment_factory(pin: PinOrEnvironment, store: StoreLocation = None) -> Callable[[], RotaEnvironment]:
    """Create the `environment_factory` argument of `GRPOTrainer`, for training with tools.

    Parameters
    ----------
    pin
        The pin of the version, or an environment that is already loaded.
    store
        The directory or URL to load `pin` from. By default `ROTA_STORE`, or else `./store`.

    Returns
    -------
    Callable[[], RotaEnvironment]
        A picklable factory. Each instance provides the version's tools and the reward of its attempt.
    """
    return partial(_create_environment, resolve_environment(pin, store))


def reward_function(pin: PinOrEnvironment, store: StoreLocation = None) -> CompletionReward:
    """Create the `reward_funcs` argument of `GRPOTrainer`, for single-turn training.

    Parameters
    ----------
    pin
        The pin of the version, or an environment that is already loaded.
    store
        The directory or URL to load `pin` from. By default `ROTA_STORE`, or else `./store`.

    Returns
    -------
    CompletionReward
        A callable that scores completions of the prompts of `dataset(pin, single_turn=True)`.
    """
    return CompletionReward(resolve_environment(pin, store))


class RotaEnvironment:
    """One rollout slot of the trainer, which plays one attempt at a time. `environment_factory` creates instances.

    The trainer offers every public method except `reset` and `get_reward` as a tool, so there must be no others.

    Parameters
    ----------
    env
        The version to play.
    """

    def __init__(self, env: Environment) -> None:
        self._env = env
        self._attempt: Attempt | None = None
        for tool in env.tools:
            setattr(self, tool.name, _SchemaTool(tool, self))

    @property
    def attempt(self) -> Attempt:
        """The attempt that the last call of `reset` started."""
        if self._attempt is None:
            raise RotaError("no task has been started: call reset(task_id=...) first")
        return self._attempt

    def reset(self, task_id: str, **row: object) -> None:
        """Start a new attempt. It returns no observation, because the row's prompt is the complete first message.

        Parameters
        ----------
        task_id
            The id of the task to start.
        **row
            The other columns of the dataset row, which are ignored.
        """
        self._attempt = self._env.start(task_id)

    def get_reward(self) -> float:
        """Score the attempt in its current state, and return `Score.reward`."""
        return self._env.score(self.attempt.episode()).reward


class _SchemaTool(dict[str, Any]):
    """A callable tool that is also the dict of its JSON Schema.

    A chat template uses a dict unchanged. For a method it derives a schema from the type hints, which cannot name
    the fields of a nested object.
    """

    def __init__(self, tool: Tool, owner: RotaEnvironment) -> None:
        super().__init__(tool.as_function())
        self.__name__, self._owner = tool.name, owner

    def __call__(self, /, **arguments: object) -> str:
        return self._owner.attempt.call(self.__name__, arguments)


def _create_environment(env: Environment) -> RotaEnvironment:
    return _create_environment_class(tuple(tool.name for tool in env.tools))(env)


@cache  # the trainer rewards only instances of exactly the class that it saw first
def _create_environment_class(tool_names: tuple[str, ...]) -> type[RotaEnvironment]:
    """The trainer reads the tool names from the functions of the class, and then gets each tool from the instance."""

    def declare_tool(self: RotaEnvironment) -> None: ...

    return type(RotaEnvironment.__name__, (RotaEnvironment,), dict.fromkeys(tool_names, declare_tool))


class CompletionReward:
    """The reward function for single-turn completions. `reward_function` creates instances.

    Parameters
    ----------
    env
        The version to score on.
    """

    def __init__(self, env: Environment) -> None:
        self._env = env
        self.__name__ = "rota"  # the reward's name in the trainer's logs

    def __call__(
        self,
        completions: Sequence[Completion],
        task_id: Sequence[str],
        log_metric: Callable[[str, float], None] | None = None,
        **row: object,
    ) -> list[float]:
        """Score a batch of completions.

        Parameters
        ----------
        completions
            Each is plain text, or a list of chat messages of which the assistant's last one is scored.
        task_id
            The task id for each completion.
        log_metric
            If given, it receives `rota/total` and each judged check, such as `rota/L1`, for each completion.
        **row
            The trainer's other arguments, which are ignored.

        Returns
        -------
        list[float]
            `Score.reward` for each completion.
        """
        scores = list(map(self._env.score_completion, task_id, map(_extract_text, completions), strict=True))
        if log_metric:
            for score in scores:
                for name, value in get_judged_metrics(score).items():
                    log_metric(f"rota/{name}", value)
        return [score.reward for score in scores]


def _extract_text(completion: Completion) -> str:
    """For a chat, return the assistant's last message without its reasoning parts."""
    if isinstance(completion, str):
        return completion
    content = next((turn.get("content") for turn in reversed(completion) if turn["role"] == "assistant"), None) or ""
    if isinstance(content, str):
        return content
    return "".join(part.get("text") or "" for part in content if part.get("type", "text") == "text")
