from tests.clients.rig.client import Client
from tests.clients.rig.steps import Call

CONTINUED = "This session is being continued from a previous conversation"


class Claude(Client):
    name = harness = program = "claude"
    history_glob = ".claude/projects/*/*.jsonl"
    ready = "? for shortcuts"

    def configure(self):
        allowed = ["Bash", "Edit", "Write", "Read", "mcp__clew"]
        permissions = {"defaultMode": "default", "disableAutoMode": "disable", "allow": allowed}
        self.write_json(".claude/settings.json", {"permissions": permissions})
        self.write_json(
            ".claude.json",
            {
                "hasCompletedOnboarding": True,
                "customApiKeyResponses": {"approved": ["dummy"]},
                "projects": {str(self.repo): {"hasTrustDialogAccepted": True}},
            },
        )
        return {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def arguments(self, prompt, resume, fork):
        if fork:
            return ["-p", prompt, "--resume", fork, "--fork-session"]
        return ["-p", prompt, *(["--resume", resume] if resume else [])]

    def latest(self):
        return self.history()[-1].stem

    def compact(self, conversation, prompt):
        turn = self.run(prompt, self.overflow(), resume=conversation)
        self.wait_until_written("compact_boundary")
        return turn

    def is_agent(self, request):
        # A summary is asked for with the agent's tools, so as to share its cache.
        return super().is_agent(request) and "create a detailed summary" not in request.text

    def script(self, prompt, steps):
        # After a compaction, the prompt is in the request only if clew put it there.
        return self.model.script(
            steps,
            lambda request: self.is_agent(request) and (prompt in request.text or CONTINUED in request.text),
        )

    def shell(self, command):
        return Call("Bash", {"command": command})

    def overflow(self):
        return Call("Bash", {"command": "true"}, tokens=990_000)

    def edit(self, path, old, new):
        file = {"file_path": str(self.repo / path)}
        return [Call("Read", file), Call("Edit", file | {"old_string": old, "new_string": new})]

    def write(self, path, content):
        return Call("Write", {"file_path": str(self.repo / path), "content": content})

    def mcp(self, tool, /, **arguments):
        return Call(f"mcp__clew__{tool}", arguments)
