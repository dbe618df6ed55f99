from tests.clients.drivers.common import Summarising
from tests.clients.rig.steps import Call, Say
from tests.clients.rig.waiting import wait_for


class Pi(Summarising):
    harness = program = "pi"
    history_glob = ".pi/agent/sessions/*/*.jsonl"
    ready = "%/200k"
    clear_command = "/new"

    def configure(self):
        provider = {
            "baseUrl": f"{self.model.url}/v1",
            "api": "openai-completions",
            "apiKey": "dummy",
            "models": [{"id": "m", "contextWindow": 200_000}],
        }
        self.write_json(".pi/agent/models.json", {"providers": {"scripted": provider}})
        self.write_json(
            ".pi/agent/settings.json",
            {
                "defaultProjectTrust": "always",
                "defaultProvider": "scripted",
                "defaultModel": "m",
                "compaction": {"keepRecentTokens": 10},
            },
        )
        return {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}

    def arguments(self, prompt, resume, fork):
        return [*(["--fork", fork] if fork else ["--session", resume] if resume else []), "-p", prompt]

    def latest(self):
        return str(self.history()[-1])

    def compact(self, conversation, prompt):
        """It compacts between prompts, of which one run can take two."""
        filling = self.script("Fill the context", [Say("Full.", tokens=199_000)])
        turn = self.script(prompt, [])
        program = self.launch("--session", conversation, "-p", "Fill the context", prompt)
        wait_for(lambda: program.poll() is not None, lambda: program.output)
        assert filling.played and turn.played, program.output
        self.wait_until_written('"type":"compaction"')
        return turn

    def shell(self, command):
        return Call("bash", {"command": command})

    def edit(self, path, old, new):
        return Call("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})

    def write(self, path, content):
        return Call("write", {"path": path, "content": content})

    def mcp(self, tool, /, **arguments):
        return Call(f"mcp__clew__{tool}", arguments)


class Pi0(Pi):
    name = "pi0"
    has_mcp = False


class Pi1(Pi):
    name = "pi1"
