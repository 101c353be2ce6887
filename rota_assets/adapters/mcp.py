"""The MCP adapter: a server on standard input and output, which `rota serve` runs."""

import asyncio
import os
import signal
from contextlib import closing, suppress

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from .mcp_session import McpSession
from .mcp_types import convert_result, convert_tools


def serve_session(session: McpSession) -> None:
    """Serve the tools of a session until the client disconnects, and then close the session.

    SIGINT or SIGTERM saves the current episode and exits the process.

    Parameters
    ----------
    session
        The session that provides the tools and records the episodes.
    """
    with closing(session):
        asyncio.run(_run_server(session))


async def _run_server(session: McpSession) -> None:
    async def list_tools(context: object, request: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=convert_tools(session.tools))

    async def call_tool(context: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        return convert_result(session.call_tool(request.name, request.arguments))

    def handle_signal(signal_number: int) -> None:
        session.close()
        os._exit(128 + signal_number)  # a normal exit would wait for the thread that reads standard input

    with suppress(NotImplementedError):  # on Windows, the next server to start recovers the draft
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(signal_number, handle_signal, signal_number)
    # The low-level server passes schemas through unchanged, so the attempt validates and counts every call.
    server = Server("rota", instructions=session.instructions, on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (read_stream, write_stream):
        await server.run(read_stream, write_stream, server.create_initialization_options())
