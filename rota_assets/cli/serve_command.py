"""The command that lets an MCP client play a pinned version: `serve`."""

from importlib.util import find_spec
from pathlib import Path

from ..core.errors import InputError
from .options import AllowWithdrawnOption, StoreOption
from .output import print_to_stderr


def serve_version(
    pin: str,
    /,
    *,
    split: str | None = None,
    task: str | None = None,
    out: Path = Path("episodes.jsonl"),
    allow_withdrawn: AllowWithdrawnOption = False,
    store: StoreOption = None,
) -> None:
    """Offer a version's tools over MCP on standard input and output, and save each episode for `rota score`.

    Parameters
    ----------
    split
        The split whose tasks the client may list and start. By default test.
    task
        Play only this task, once.
    out
        The JSON Lines file that each episode is appended to.
    """
    if split is not None and task is not None:
        raise InputError("--split and --task cannot be used together")
    if not (find_spec("mcp") and find_spec("mcp_types")):  # only version 2 of the SDK has mcp_types
        raise InputError('serve requires the extra "mcp": in a clone of rota-assets, run pip install ".[mcp]"')
    from ..adapters.mcp import serve_session
    from ..adapters.mcp_session import McpSession
    from ..environment import load

    env = load(pin, store, allow_withdrawn=allow_withdrawn)
    session = McpSession(env, out=out, split="test" if split is None else split, task=task)
    print_to_stderr(f"serving {env.pin}; episodes are appended to {out.resolve()}")
    serve_session(session)
