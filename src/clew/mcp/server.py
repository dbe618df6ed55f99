"""Serving tools over standard input and output."""

import asyncio
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from clew import harnesses
from clew.cli import failures
from clew.cli.reply import Reply
from clew.errors import UsageError
from clew.here import Here
from clew.mcp.tools import Tool, check
from clew.redact import redact
from clew.text import encodable


def serve(tools: Sequence[Tool], instructions: str, cwd: str) -> None:
    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listing(tool) for tool in tools])

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        # Not in a thread: commands are short, and their locks keep out other processes, not other threads.
        reply = failures.caught(
            lambda: _call(tools, params.name, params.arguments or {}, params.meta or {}, cwd)
        )
        words = redact("\n".join(filter(None, (reply.text, reply.warning)))) or "Nothing to report."
        content = types.TextContent(type="text", text=encodable(words))
        return types.CallToolResult(content=[content], is_error=bool(reply.code))

    server = Server(
        "clew",
        version=version("clew"),
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    asyncio.run(run())


def _listing(tool: Tool) -> types.Tool:
    schema: dict[str, Any] = {"type": "object", "properties": tool.parameters}
    if tool.required:
        schema["required"] = list(tool.required)
    return types.Tool(name=tool.name, description=tool.description, input_schema=schema)


def _call(
    tools: Sequence[Tool], name: str, arguments: Mapping[str, Any], meta: Mapping[str, Any], cwd: str
) -> Reply:
    tool = next((tool for tool in tools if tool.name == name), None)
    if not tool:
        raise UsageError(f"no tool is called {name}")
    check(tool, arguments)
    callers = (harnesses.load(harness).mcp_caller(meta) for harness in harnesses.NAMES)
    return tool.run(arguments, Here(cwd, next(filter(None, callers), ""), over_mcp=True))
