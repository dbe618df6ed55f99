import dataclasses
import json
from contextlib import closing

import apsw

from tests.clients.drivers.common import Summarising
from tests.clients.rig.model import ASIDE
from tests.clients.rig.steps import Call, Say

SUMMARY_REQUEST = "<template>"
DISABLED = ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH")


class OpenCode(Summarising):
    harness = program = "opencode"
    history_glob = ".local/share/opencode/opencode.db*"
    ready = "Ask anything"
    clear_command = "/new"

    def configure(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"m": {"limit": {"context": 200_000, "output": 8000}}},
        }
        self.write_json(
            ".config/opencode/opencode.json",
            {"model": "scripted/m", "share": "disabled", "provider": {"scripted": provider}},
        )
        return {f"OPENCODE_DISABLE_{name}": "1" for name in DISABLED} | {"npm_config_offline": "true"}

    def launch(self, *arguments, cwd=None, env=None):
        return super().launch(*arguments, cwd=cwd, env={"PWD": str(cwd or self.repo)} | (env or {}))

    def arguments(self, prompt, resume, fork):
        return ["run", *(["-s", fork, "--fork"] if fork else ["-s", resume] if resume else []), prompt]

    def latest(self):
        path = self.home.path / ".local/share/opencode/opencode.db"
        with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as db:
            query = (
                f"SELECT id FROM {self.sessions} WHERE parent_id IS NULL ORDER BY time_updated DESC LIMIT 1"
            )
            return db.execute(query).get

    def compact(self, conversation, prompt):
        turn = self.run(prompt, self.overflow(), resume=conversation)
        self.wait_until_written("compaction")
        return turn

    def overflow(self):
        return dataclasses.replace(self.shell("true"), tokens=199_000)

    def edit(self, path, old, new):
        file = {self.path_key: str(self.repo / path)}
        return [Call("read", file), Call("edit", file | {"oldString": old, "newString": new})]

    def write(self, path, content):
        return Call("write", {self.path_key: str(self.repo / path), "content": content})


class OpenCode1(OpenCode):
    name = "opencode1"
    sessions, path_key = "session", "filePath"

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def mcp(self, tool, /, **arguments):
        return Call(f"clew_{tool}", arguments)


class OpenCode2(OpenCode):
    name = "opencode2"
    sessions, path_key = "session_v2", "path"

    def arguments(self, prompt, resume, fork):
        return [*super().arguments(prompt, resume, fork), "--standalone"]

    def overflow(self):
        # It insists on its own template.
        summary = Say(f"## Objective\n- {ASIDE.text}")
        self.model.script([summary], lambda request: SUMMARY_REQUEST in request.text)
        return super().overflow()

    def is_agent(self, request):
        return super().is_agent(request) and SUMMARY_REQUEST not in request.text

    def shell(self, command):
        return Call("shell", {"command": command})

    def mcp(self, tool, /, **arguments):
        # It does not wait for its servers before the first request.
        log = "~/.local/share/opencode/log/*"
        connected = self.shell(f"until grep -qs 'message=.mcp connected' {log}; do sleep 0.1; done; sleep 1")
        return [
            connected,
            Call("execute", {"code": f"return await tools.clew.{tool}({json.dumps(arguments)})"}),
        ]
