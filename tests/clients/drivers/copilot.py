from tests.clients.rig.client import Client
from tests.clients.rig.steps import Call


class Copilot(Client):
    name = harness = program = "copilot"
    history_glob = ".copilot/session-state/*/events.jsonl"
    ready = "? help"

    def configure(self):
        self.write_json(".copilot/config.json", {"trustedFolders": [str(self.repo)]})
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "scripted",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def arguments(self, prompt, resume, fork):
        return ["--allow-all", "-p", prompt, *([f"--resume={resume}"] if resume else [])]

    def terminal(self, *arguments):
        return super().terminal("--allow-all", *arguments)

    def latest(self):
        return self.history()[-1].parent.name

    def compact(self, conversation, prompt):
        """It compacts in the background, and nothing fires afterwards: the brief comes with a tool's result."""
        waiting = f"until grep -q session.compaction_complete {self.history()[-1]}; do sleep 0.1; done"
        return self.run(prompt, self.overflow(), self.shell(waiting), resume=conversation)

    def overflow(self):
        return Call("bash", {"command": "true", "description": "Run it"}, tokens=127_000)

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def edit(self, path, old, new):
        return Call("edit", {"path": str(self.repo / path), "old_str": old, "new_str": new})

    def write(self, path, content):
        return Call("create", {"path": str(self.repo / path), "file_text": content})

    def mcp(self, tool, /, **arguments):
        return Call(f"clew-{tool}", arguments)
