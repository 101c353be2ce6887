"""Convert tools and their results to the types of the MCP SDK."""

from collections.abc import Iterable

from mcp import types

from ..interaction.tools import Tool


def convert_tools(tools: Iterable[Tool]) -> list[types.Tool]:
    """Return `tools` with their names, descriptions and schemas unchanged."""
    return [types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters) for tool in tools]


def convert_result(text: str) -> types.CallToolResult:
    """Return a tool result whose only content is `text`."""
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)])
