"""Play a task over MCP, then score it: python examples/mcp_client.py ward-repair@1"""

import argparse
import asyncio
import os
import subprocess
import sys

from mcp import ClientSession, StdioServerParameters, stdio_client
from scripted_model import Script, build_reference_script

import rota_assets


async def play_task(script: Script, server_arguments: list[str]) -> None:
    """Start the server as `python` with `server_arguments`, and play its first task according to `script`."""
    # By default the SDK passes on only a few environment variables, and the server may need ROTA_STORE.
    server = StdioServerParameters(command=sys.executable, args=server_arguments, env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()

        async def call_tool(tool: str, arguments: dict) -> str:
            text = (await session.call_tool(tool, arguments)).content[0].text
            print(f"{tool}: {text.splitlines()[0]}")
            return text

        prompt = (await call_tool("start_task", {})).partition("\n\n")[2]
        turn, tool = 0, None
        while tool != "submit_report":
            tool, arguments = script(prompt, turn)
            await call_tool(tool, arguments)
            turn += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pin")
    parser.add_argument("--store")
    parser.add_argument("--out", default="episodes.jsonl")
    options = parser.parse_args()

    env = rota_assets.load(options.pin, options.store)
    rota_arguments, store_arguments = ["-m", "rota_assets"], ["--store", options.store] if options.store else []
    asyncio.run(
        play_task(
            build_reference_script(env, "test"),
            [*rota_arguments, "serve", env.pin, "--out", options.out, *store_arguments],
        )
    )
    subprocess.run([sys.executable, *rota_arguments, "score", env.pin, options.out, *store_arguments], check=True)


if __name__ == "__main__":
    main()
