"""`rota serve`, with the SDK's client, and with a minimal JSON-RPC client that can terminate the server."""

import asyncio
import json
import os
import signal
import subprocess
import sys

import msgspec
import pytest

pytest.importorskip("mcp", reason="needs the extra `mcp`: make test-adapters")

import mcp

from rota_assets.interaction.tools import Tool
from tests.support.scripted_episodes import build_action_logs, get_tool_results, run_example, score_action_logs

pytestmark = pytest.mark.slow


def test_tool_episode_scores(ward, env, tmp_path):
    """Each episode is saved when it ends, and scores as it does in the environment."""
    output_path, arguments = tmp_path / "out.jsonl", ["-m", "rota_assets", "serve", "ward@1", "--out"]
    server = mcp.StdioServerParameters(
        command=sys.executable, args=[*arguments, str(output_path)], cwd=ward.root, env=dict(os.environ)
    )

    async def play_tasks():
        async with mcp.Client(mcp.stdio_client(server)) as client:

            async def call_tool(tool, arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            offered_tools = [
                Tool(tool.name, tool.description, tool.input_schema) for tool in (await client.list_tools()).tools
            ]
            assert offered_tools[2:] == env.tools
            assert (await call_tool("list_tasks", {})).splitlines()[1:] == env.task_ids("test")
            for episode_count, (task_id, log) in enumerate(build_action_logs(env).items(), 1):
                assert (await call_tool("start_task", {"task": task_id})).endswith(env.start(task_id).instructions)
                assert [await call_tool(*action) for action in log] == get_tool_results(env, task_id)
                assert len(output_path.read_text().splitlines()) == episode_count

    asyncio.run(play_tasks())
    lines = ward.run_cli("score", "ward@1", output_path, "--json").out.encode().splitlines()
    assert lines == list(map(msgspec.json.encode, score_action_logs(env).values()))


@pytest.mark.parametrize("signal_number", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_draft_survives_exit(ward, env, tmp_path, signal_number):
    """The attempt in progress is saved after a disconnect or a signal; after SIGKILL, by the next server."""
    output_path, (task_id, log) = tmp_path / "out.jsonl", next(iter(build_action_logs(env).items()))
    command = ("serve", "ward@1", "--task", task_id, "--out", output_path)
    with ward.spawn_cli(*command, stdin=subprocess.PIPE) as server:

        def send_request(method, **parameters):
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
            print(json.dumps(request), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]

        handshake = send_request(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "", "version": ""}
        )
        assert handshake["instructions"] == env.start(task_id).instructions
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin, flush=True)
        for tool, arguments in log[:-1]:
            send_request("tools/call", name=tool, arguments=arguments)
        if signal_number:
            server.send_signal(signal_number)
            server.wait(60)
        stdout, stderr = server.communicate(timeout=60)
    assert (stdout, "Traceback" in stderr) == ("", False)
    if signal_number == signal.SIGKILL:
        assert ward.spawn_cli(*command, stdin=subprocess.DEVNULL).communicate(timeout=60)[0] == ""
    assert output_path.read_bytes() == msgspec.json.encode(env.replay(task_id, log[:-1]).episode()) + b"\n"


def test_example_runs(env, tmp_path):
    assert f"mean of 1 on {env.pin}: 1.0000\n" in run_example("mcp_client.py", env, cwd=tmp_path)
