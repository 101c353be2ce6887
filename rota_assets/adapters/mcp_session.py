"""The state of one MCP client, independent of the protocol. It records episodes and never scores them."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from ..core.errors import quote_value
from ..interaction.arguments import parse_arguments
from ..interaction.attempt import Attempt
from ..interaction.tools import RefusalError, describe_tool
from ..interaction.wording import Wording
from ..world.play import PLAY_REVISION
from .loading import PinOrEnvironment, StoreLocation, require_task_ids, resolve_environment
from .recorder import EpisodeRecorder

_PAGE_SIZE = 200


class _ListArguments(Struct, forbid_unknown_fields=True):
    offset: int | None = None


class _StartArguments(Struct, forbid_unknown_fields=True):
    task: str | None = None


_ARGUMENT_TYPES: dict[str, type[Struct]] = {"list_tasks": _ListArguments, "start_task": _StartArguments}
_DESCRIPTIONS = {
    "tool.list_tasks": f"List the ids of the tasks, {_PAGE_SIZE} at a time.",
    "tool.start_task": "Start a task and read its brief. An attempt that is under way is handed in as it stands.",
    "argument.offset": "How many to skip, or null for none.",
    "argument.task": "Its id, or null for the first that you have not started yet.",
}
_SELECTION_TOOLS = [
    describe_tool(name, argument_type, Wording(_DESCRIPTIONS), strict=True)
    for name, argument_type in _ARGUMENT_TYPES.items()
]


class McpSession:
    """A sequence of attempts by one client, each of which is saved as an episode.

    Parameters
    ----------
    pin
        The pin of the version, or an environment that is already loaded.
    store
        The directory or URL to load `pin` from. By default `ROTA_STORE`, or else `./store`.
    out
        The JSON Lines file that episodes are appended to.
    split
        The split whose tasks the client may list and start.
    task
        The id of a task. If it is given, the session is one attempt at that task, and does not offer the tools
        `list_tasks` and `start_task`.
    """

    def __init__(
        self,
        pin: PinOrEnvironment,
        store: StoreLocation = None,
        *,
        out: Path,
        split: str = "test",
        task: str | None = None,
    ) -> None:
        self._env = env = resolve_environment(pin, store)
        self._attempt: Attempt | None = None if task is None else env.start(task)
        self._task_ids = require_task_ids(env, split) if task is None else []
        self._started_ids: set[str] = set()
        self._recorder = EpisodeRecorder(out)
        self.tools = [*(_SELECTION_TOOLS if self._task_ids else ()), *env.tools]
        self.instructions = (
            self._attempt.instructions
            if self._attempt
            else "Staff-rota tasks. Call start_task, and then do as its brief says with the other tools."
        )

    def call_tool(self, tool: str, arguments: dict[str, Any] | None) -> str:
        """Call the tool named `tool` with `arguments`, save the episode so far, and return the text for the agent."""
        if self._task_ids and tool in _ARGUMENT_TYPES:
            try:
                parsed = parse_arguments(arguments or {}, _ARGUMENT_TYPES[tool], PLAY_REVISION)
            except RefusalError as refusal:
                return f"Refused: {refusal}"
            return self._list_tasks(parsed["offset"] or 0) if tool == "list_tasks" else self._start_task(parsed["task"])
        if self._attempt is None:
            return "Refused: no task has been started. Call start_task first."
        was_done = self._attempt.done
        result = self._attempt.call(tool, arguments)
        if not was_done:
            self._recorder.save_draft(self._attempt.episode())
            if self._attempt.done:
                self._recorder.append_draft()
        return result

    def close(self) -> None:
        """Save the current attempt as an episode, unless the client called no tool in it."""
        self._recorder.close()

    def _list_tasks(self, offset: int) -> str:
        if not 0 <= offset < len(self._task_ids):
            return f"Refused: offset is {quote_value(offset)}, not a whole number from 0 to {len(self._task_ids) - 1}."
        page = self._task_ids[offset : offset + _PAGE_SIZE]
        lines = [f"{task_id} (started)" if task_id in self._started_ids else task_id for task_id in page]
        return "\n".join([f"Tasks {offset + 1} to {offset + len(page)} of {len(self._task_ids)}:", *lines])

    def _start_task(self, task_id: str | None) -> str:
        if task_id is None:
            task_id = next((candidate for candidate in self._task_ids if candidate not in self._started_ids), None)
            if task_id is None:
                return "Refused: every task has been started."
        if task_id not in self._task_ids:
            return f"Refused: {quote_value(task_id)} is not one of the ids that list_tasks gives."
        attempt = self._env.start(task_id)
        # An attempt with no tool call is saved too, because otherwise skipping hard tasks would raise the mean.
        if self._attempt and not self._attempt.done:
            self._recorder.save_draft(self._attempt.episode())
        self._recorder.append_draft()
        self._attempt = attempt
        self._started_ids.add(task_id)
        return f"Task {task_id}.\n\n{attempt.instructions}"
