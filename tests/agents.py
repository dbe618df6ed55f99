"""Stand-ins for agents: they write transcripts as the real clients do, and fire the real hooks."""

import json
import re
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime

from tests.scratch import CLEW

# Runs each command it is sent as its child, as a harness runs its hooks and its agent's shell.
RUNNER = """
import json, subprocess, sys
for line in sys.stdin:
    argv, options = json.loads(line)
    done = subprocess.run(argv, capture_output=True, text=True, **options)
    print(json.dumps([done.returncode, done.stdout, done.stderr]), flush=True)
"""


class Terminal:
    """A harness's process. With `arguments=["app-server"]` it passes for Codex's daemon."""

    def __init__(self, home, arguments=()):
        self.home = home
        self.process = subprocess.Popen(
            [sys.executable, "-c", RUNNER, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=home.env,
        )

    def run(self, *argv, cwd, stdin="", env=None, code=0):
        options = {"cwd": str(cwd), "input": stdin, "env": self.home.env | (env or {})}
        print(json.dumps([[str(word) for word in argv], options]), file=self.process.stdin, flush=True)
        done = subprocess.CompletedProcess(argv, *json.loads(self.process.stdout.readline()))
        assert code in (None, done.returncode), done
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def kill(self):
        self.process.kill()
        self.process.communicate()


class Conversation:
    def __init__(self, terminal, cwd, id, path, env=None, age=0):
        self.terminal, self.cwd, self.id, self.path = terminal, cwd, id, path
        self.env = env or {}
        self.age = age  # how many seconds ago its records are dated
        self.calls = 0

    def timestamp(self):
        return datetime.fromtimestamp(time.time() - self.age, UTC).isoformat().replace("+00:00", "Z")

    def append(self, record):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            print(json.dumps(record), file=file)

    def call_id(self):
        self.calls += 1
        return f"call_{self.id[-4:]}_{self.calls}"

    def fire(self, event, **fields):
        """The hook's `hookSpecificOutput`, or {}."""
        payload = {"session_id": self.id, "transcript_path": str(self.path), "cwd": str(self.cwd)}
        payload |= {"hook_event_name": event, **fields}
        done = self.terminal.run(
            CLEW, "hook", self.harness, cwd=self.cwd, stdin=json.dumps(payload), env=self.env
        )
        assert done.stderr == ""
        return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else {}

    def hook(self, event, **fields):
        """The context that the hook gives the model."""
        return self.fire(event, **fields).get("additionalContext", "")

    def start(self, source="startup"):
        return self.hook("SessionStart", source=source)

    def stop(self):
        return self.hook("Stop")

    def end(self, reason="other"):
        return self.hook("SessionEnd", reason=reason)

    def clew(self, *args, **options):
        """Run clew from the agent's shell."""
        return self.terminal.run(
            CLEW, *args, cwd=self.cwd, env=self.env | {self.variable: self.id}, **options
        )


class Claude(Conversation):
    harness, variable = "claude", "CLAUDE_CODE_SESSION_ID"

    def __init__(self, terminal, cwd, **options):
        id = str(uuid.uuid4())
        folder = terminal.home.path / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(cwd))
        super().__init__(terminal, cwd, id, folder / f"{id}.jsonl", **options)
        self.branch = "main"

    def record(self, role, content, **more):
        self.append(
            {
                "parentUuid": None,
                "isSidechain": False,
                "type": role,
                "uuid": str(uuid.uuid4()),
                "sessionId": self.id,
                "timestamp": self.timestamp(),
                "cwd": str(self.cwd),
                "gitBranch": self.branch,
                "message": {"role": role, "content": content},
            }
            | more
        )

    def ask(self, words):
        self.record("user", words)

    def say(self, words):
        self.record("assistant", [{"type": "text", "text": words}])

    def tool(self, name, given, output="", is_error=False):
        """With no output, the call has not ended."""
        id = self.call_id()
        self.record("assistant", [{"type": "tool_use", "id": id, "name": name, "input": given}])
        if output is not None:
            result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}
            self.record("user", [result])

    def edit(self, name, content="x = 1\n"):
        path = self.terminal.home.write(self.cwd / name, content)
        self.tool("Write", {"file_path": str(path), "content": content}, "File written")

    def shell(self, script, output="", code=0):
        self.tool("Bash", {"command": script}, f"Exit code {code}\n{output}" if code else output, bool(code))

    def editing(self, name):
        """The fields of a tool hook for an edit of this file."""
        return {"tool_name": "Edit", "tool_input": {"file_path": str(self.cwd / name)}}

    def clear(self):
        """The conversation that /clear starts, and its brief."""
        self.end("clear")
        successor = Claude(self.terminal, self.cwd, env=self.env)
        return successor, successor.start("clear")


class Codex(Conversation):
    harness, variable = "codex", "CODEX_SESSION_ID"

    def __init__(self, terminal, cwd, meta=None, **options):
        made = f"{int((time.time() - options.get('age', 0)) * 1000):012x}"
        id = str(uuid.UUID(f"{made}7{uuid.uuid4().hex[13:]}"))
        folder = terminal.home.path / ".codex/sessions" / time.strftime("%Y/%m/%d", time.gmtime())
        super().__init__(terminal, cwd, id, folder / f"rollout-2027-01-01T00-00-00-{id}.jsonl", **options)
        header = {"id": id, "session_id": id, "cwd": str(cwd), "source": "cli", "history_mode": "paginated"}
        self.record("session_meta", header | {"git": {"branch": "main"}} | (meta or {}))

    def record(self, kind, payload):
        self.append({"timestamp": self.timestamp(), "type": kind, "payload": payload})

    def item(self, kind, **fields):
        self.record("event_msg", {"type": "item_completed", "item": {"type": kind, **fields}})

    def message(self, role, kind, words):
        content = [{"type": "text", "text": words}]
        self.record("response_item", {"type": "message", "role": role, "content": content})
        self.item(kind, content=content)

    def ask(self, words):
        self.message("user", "UserMessage", words)

    def say(self, words):
        self.message("assistant", "AgentMessage", words)

    def patch(self, name, content):
        added = "".join(f"+{line}\n" for line in content.splitlines())
        return f"*** Begin Patch\n*** Add File: {name}\n{added}*** End Patch"

    def edit(self, name, content="x = 1\n"):
        id, path = self.call_id(), self.terminal.home.write(self.cwd / name, content)
        call = {
            "type": "custom_tool_call",
            "call_id": id,
            "name": "apply_patch",
            "input": self.patch(name, content),
        }
        self.record("response_item", call)
        self.item(
            "FileChange", id=id, changes={str(path): {"type": "add", "content": content}}, status="completed"
        )

    def shell(self, script, output="", code=0):
        id, arguments = self.call_id(), json.dumps({"cmd": script})
        call = {"type": "function_call", "call_id": id, "name": "exec_command", "arguments": arguments}
        self.record("response_item", call)
        self.item(
            "CommandExecution",
            id=id,
            command=["bash", "-lc", script],
            exit_code=code,
            aggregated_output=output,
        )
        answer = f"Process exited with code {code}\nOutput:\n{output}"
        self.record("response_item", {"type": "function_call_output", "call_id": id, "output": answer})

    def editing(self, name):
        return {"tool_name": "apply_patch", "tool_input": {"command": self.patch(name, "x")}}
