import json

from tests.clients.drivers.common import Summarising
from tests.clients.rig.steps import Call


class Gemini(Summarising):
    name = harness = program = "gemini"
    history_glob = ".gemini/tmp/*/chats/*.jsonl"
    ready = "Type your message"
    interactive_arguments = ("--approval-mode", "yolo")

    def configure(self):
        self.write_json(
            ".gemini/settings.json",
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
                "telemetry": {"enabled": False},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "model": {"name": "gemini-2.5-pro", "compressionThreshold": 0.05},
            },
        )
        return {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def arguments(self, prompt, resume, fork):
        return ["--approval-mode", "yolo", "-p", prompt, *(["--resume", resume] if resume else [])]

    def latest(self):
        with self.history()[-1].open() as transcript:
            return json.loads(transcript.readline())["sessionId"]

    def compact(self, conversation, prompt):
        turn = self.run(prompt, self.overflow(), resume=conversation)
        self.wait_until_written("removeIds")
        return turn

    def overflow(self):
        """Nothing fires after a compression, so the brief comes with the next tool's result."""
        return [Call("run_shell_command", {"command": "true"}, tokens=90_000), self.shell("true")]

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Change it"}
        return Call("replace", {"file_path": path} | change)

    def write(self, path, content):
        return Call("write_file", {"file_path": path, "content": content})

    def mcp(self, tool, /, **arguments):
        return Call(f"mcp_clew_{tool}", arguments)
