"""The least of an MCP client, which speaks as the harnesses do."""

import json
import subprocess
from contextlib import contextmanager

from tests.scratch import CLEW


class Client:
    def __init__(self, process):
        self.process = process
        self.request("server/discover")
        client = {"name": "test", "version": "1"}
        self.greeting = self.request(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
        )
        self.send(method="notifications/initialized")

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def request(self, method, **params):
        self.send(id=1, method=method, params=params)
        return json.loads(self.process.stdout.readline()).get("result")

    def call(self, tool, caller=None, fails=False, **arguments):
        """The tool's text. `caller` is a conversation, named as Codex names it."""
        meta = {"x-codex-turn-metadata": {"session_id": caller.id}} if caller else {}
        result = self.request("tools/call", name=tool, arguments=arguments, _meta=meta)
        assert result["isError"] == fails, result
        return result["content"][0]["text"]


@contextmanager
def serving(home, cwd, *options, env=None):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([CLEW, "mcp", *options], cwd=cwd, env=home.env | (env or {}), **pipes) as process:
        yield Client(process)
