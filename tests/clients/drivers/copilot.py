from tests.clients.drivers.common import Summarising
from tests.clients.rig.steps import Call


class Copilot(Summarising):
    name = harness = program = "copilot"
    history_glob = ".copilot/session-state/*/events.jsonl"
    ready = "? help"
    ready_after_clear = "1 server connected"  # it restarts its MCP servers
    interactive_arguments = ("--allow-all",)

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

    def latest(self):
        return self.history()[-1].parent.name

    def compact(self, conversation, prompt):
        return self.run(prompt, self.overflow(), resume=conversation)

    def overflow(self):
        """A summary is made during the second step, and reaches the transcript during the third."""
        filling = Call("bash", {"command": "true", "description": "Run it"}, tokens=127_000)
        return [filling, self.shell("sleep 3"), self.shell("sleep 2")]

    def is_agent(self, request):
        return super().is_agent(request) and "create a detailed summary" not in request.text

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def edit(self, path, old, new):
        return Call("edit", {"path": str(self.repo / path), "old_str": old, "new_str": new})

    def write(self, path, content):
        return Call("create", {"path": str(self.repo / path), "file_text": content})

    def mcp(self, tool, /, **arguments):
        return Call(f"clew-{tool}", arguments)
