import json
import subprocess

import tomlkit

from tests.clients.rig.client import Client
from tests.clients.rig.steps import Call

CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
model_auto_compact_token_limit = 50000
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
# The scripted model answers at once, so the first request must wait for MCP servers that are still starting.
mcp_optional_startup_grace_ms = 60000

# Or a scratch home, which lies under /tmp, would be open to the sandboxed shell as no real home is.
[sandbox_workspace_write]
exclude_slash_tmp = true

[analytics]
enabled = false

[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects."{repo}"]
trust_level = "trusted"
"""


class Codex(Client):
    name = harness = program = "codex"
    history_glob = ".codex/sessions/*/*/*/*.jsonl"
    ready = "GPT-5.5 default"

    def configure(self):
        self.config = self.home.write(".codex/config.toml", CONFIG.format(url=self.model.url, repo=self.repo))
        return {"SCRIPTED_KEY": "dummy"}

    def arguments(self, prompt, resume, fork):
        return ["exec", *(["fork", fork] if fork else ["resume", resume] if resume else []), prompt]

    def latest(self):
        with self.history()[-1].open() as transcript:
            return json.loads(transcript.readline())["payload"]["id"]

    def compact(self, conversation, prompt):
        turn = self.run(prompt, self.overflow(), resume=conversation)
        self.wait_until_written('"compacted"')
        return turn

    def is_agent(self, request):
        tools = request.body.get("tools") or request.body["input"][0].get("type") == "additional_tools"
        return bool(tools) and "thread_title" not in json.dumps(request.body.get("client_metadata"))

    def after_setup(self):
        """Trust the hooks, as /hooks does. The flag that bypasses trust would bypass the daemon too."""
        # A plugin's hook has a second hash, of the plugin's files.
        names = "trusted_hash", "trusted_content_hash"
        trusted = {
            hook["key"]: dict(zip(names, hook["currentHash"].split("/"), strict=False))
            for hook in self.hooks()
        }
        config = tomlkit.parse(self.config.read_text())
        config.setdefault("hooks", {}).setdefault("state", {}).update(trusted)
        self.config.write_text(tomlkit.dumps(config))

    def hooks(self):
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.repo)]}},
        ]
        with subprocess.Popen(
            self.home.inside(["timeout", "120", self.program, "app-server"], self.repo),
            env=self.home.env | self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            answer = next(answer for answer in map(json.loads, server.stdout) if answer.get("id") == 2)
        return answer["result"]["data"][0]["hooks"]

    def shell(self, command):
        # Without the long wait, a command on a busy machine is left running in the background.
        return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def overflow(self):
        return Call("exec_command", {"cmd": "true"}, tokens=90_000)

    def edit(self, path, old, new):
        return patch(f"*** Update File: {path}\n@@\n{marked('-', old)}{marked('+', new)}")

    def write(self, path, content):
        return patch(f"*** Add File: {path}\n{marked('+', content)}")

    def mcp(self, tool, /, **arguments):
        return Call(tool, arguments, namespace="mcp__clew")


def patch(body):
    return Call("apply_patch", f"*** Begin Patch\n{body}*** End Patch\n")


def marked(mark, text):
    return "".join(f"{mark}{line}\n" for line in text.splitlines())
