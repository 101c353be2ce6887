"""The command that plays a pinned version with a model on an OpenAI-compatible server: `eval`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

import msgspec
from cyclopts import Parameter, validators

from ..core.errors import InputError, RotaError
from .options import AllowWithdrawnOption, StoreOption
from .output import convert_write_errors, print_to_stderr

if TYPE_CHECKING:
    from ..adapters.rollout_file import Rollout

_RESERVED_FIELDS = {"messages", "model", "stream", "tools"}
_POSITIVE, _NON_NEGATIVE = Parameter(validator=validators.Number(gt=0)), Parameter(validator=validators.Number(gte=0))


def evaluate_model(
    pin: str,
    /,
    *,
    model: str,
    base_url: str,
    out: Path,
    single_turn: bool = False,
    split: str = "test",
    level: list[int] | None = None,
    limit: Annotated[int | None, _POSITIVE] = None,
    rollouts: Annotated[int, _POSITIVE, Parameter(alias="-k")] = 1,
    concurrency: Annotated[int, _POSITIVE] = 8,
    max_tokens: Annotated[int | None, _POSITIVE] = None,
    temperature: Annotated[float | None, _NON_NEGATIVE] = None,
    extra_body: str | None = None,
    timeout: Annotated[float, _POSITIVE] = 1800,
    retries: Annotated[int, _NON_NEGATIVE] = 4,
    log_dir: Path | None = None,
    allow_withdrawn: AllowWithdrawnOption = False,
    store: StoreOption = None,
) -> None:
    """Play a version with a model on an OpenAI-compatible server, and save the episodes for `rota report`.

    Run the same command again to resume. If the server needs an API key, set MODEL_API_KEY.

    Parameters
    ----------
    model
        The model's name on the server.
    base_url
        The URL that precedes /chat/completions, such as http://127.0.0.1:8080/v1.
    out
        The JSON Lines file that each episode is appended to.
    single_turn
        Ask for one answer, with no tools.
    split
        The split whose tasks are played.
    level
        Play only the tasks of this level. Repeat it for several levels.
    limit
        Play only this many tasks, the first in order of id.
    rollouts
        The number of episodes for each task.
    concurrency
        The number of episodes that are played at the same time.
    max_tokens
        The maximum length of each reply. By default the server's.
    temperature
        The sampling temperature. By default the server's.
    extra_body
        A JSON object of other fields for each request, such as {"reasoning_effort": "high"}. It is saved in --out.
    timeout
        The seconds to wait for each response.
    retries
        The number of retries after a timeout, a connection error, or HTTP status 429 or 5xx.
    log_dir
        Keep Inspect's log, which has every message, in this directory.
    """
    _check_base_url(base_url)
    extra_fields = None if extra_body is None else _parse_extra_body(extra_body)
    if not (find_spec("inspect_ai") and find_spec("openai")):
        raise InputError('eval requires the extra "inspect": in a clone of rota-assets, run pip install ".[inspect]"')
    from ..adapters.loading import require_task_ids
    from ..adapters.rollout_file import Rollout, RunSettings, open_rollout_file
    from ..environment import load

    env = load(pin, store, allow_withdrawn=allow_withdrawn)
    task_ids = require_task_ids(env, split, level)[:limit]
    requested = [Rollout(task_id, number) for task_id in task_ids for number in range(1, rollouts + 1)]
    settings = RunSettings(env.pin, model, single_turn, max_tokens, temperature, extra_fields)
    with ExitStack() as stack:
        with convert_write_errors(out):
            output = stack.enter_context(open_rollout_file(out, settings))
        if pending := [rollout for rollout in requested if rollout not in output.completed]:
            from ..adapters.inspect_runner import Endpoint, run_rollouts

            print_to_stderr(f"playing {len(pending)} of {len(requested)} episodes on {env.pin}")
            endpoint = Endpoint(base_url, concurrency, retries, timeout)
            with _show_progress(len(requested), len(requested) - len(pending)) as on_result:
                run_rollouts(env, split, pending, endpoint, output, log_dir, on_result)
    saved_count = len(output.completed.intersection(requested))
    summary = f"{out} has {saved_count} of {len(requested)} episodes"
    if saved_count < len(requested):
        raise RotaError(f"{summary}; the others failed or were not started, so run the same command to retry them")
    print_to_stderr(summary)


def _check_base_url(base_url: str) -> None:
    """The error omits `base_url`, which may contain a password."""
    try:
        parts = urlsplit(base_url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError("--base-url must be an http or https URL, such as http://127.0.0.1:8080/v1")
    if "@" in parts.netloc or parts.query:
        raise InputError("--base-url must have no credentials and no query; set MODEL_API_KEY for an API key")


def _parse_extra_body(text: str) -> dict[str, Any] | None:
    try:
        fields = msgspec.json.decode(text, type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise InputError(f"--extra-body must be a JSON object: {error}") from None
    if reserved_names := sorted(fields.keys() & _RESERVED_FIELDS):
        raise InputError(f"--extra-body cannot set {', '.join(reserved_names)}")
    return fields or None


@contextmanager
def _show_progress(total_count: int, saved_count: int) -> Iterator[Callable[[Rollout, str | None], None]]:
    """Show a progress bar on a terminal. Yield the callback that advances it, or prints a rollout's error."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True, soft_wrap=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
        bar = progress.add_task("episodes", total=total_count, completed=saved_count)

        def report_result(rollout: Rollout, error_message: str | None) -> None:
            if error_message is None:
                progress.advance(bar)
            else:
                print_to_stderr(f"task {rollout.task_id}, rollout {rollout.number} failed: {error_message}")

        yield report_result
