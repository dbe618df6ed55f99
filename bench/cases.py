"""What the speed benchmark times.

Each case is a function of the run's number that sets the scene, untimed, and returns either a command's words
with its input, or an MCP tool with its arguments.
"""

import json

from tests.agents import Claude

FAILURE = "collected 9 items\nE   KeyError: 'tenant_id'\n1 failed, 8 passed"


def cases(terminal, repo, names):
    agent = Claude(terminal, repo)
    agent.start()
    work(agent, 0)
    agent.clew(
        "start", "timed", "--goal", "Be timed", "--project", names["project"], "--next", "fix src/mod_0.py"
    )
    return hooks(agent) | commands(agent, names) | tools(agent, names)


def work(agent, number):
    agent.ask(f"Carry on with step {number} of the ledger rework")
    agent.tool("Read", {"file_path": f"{agent.cwd}/README.md"}, "text\n" * 2000)
    agent.edit(f"src/mod_{number % 5}.py", f"def settle_step_{number}():\n    pass\n")
    agent.shell(f"pytest tests/test_{number}.py 2>&1 | tail -20", FAILURE, code=1)
    agent.say("One test still fails.")


def hook(agent, event, **fields):
    payload = {"session_id": agent.id, "transcript_path": str(agent.path), "cwd": str(agent.cwd)}
    return ["hook", "claude"], json.dumps(payload | {"hook_event_name": event, **fields})


def hooks(agent):
    def after_work(event, **fields):
        return lambda number: work(agent, number) or hook(agent, event, **fields)

    def after_another(source):
        def prepare(number):
            earlier = Claude(agent.terminal, agent.cwd)
            earlier.start()
            work(earlier, number)
            earlier.say("Stopping here.")
            earlier.end()
            return hook(Claude(agent.terminal, agent.cwd), "SessionStart", source=source)

        return prepare

    return {
        "hook: fresh start, with an offer": after_another("startup"),
        "hook: start after /clear": after_another("clear"),
        "hook: start after compaction": after_work("SessionStart", source="compact"),
        "hook: prompt": lambda _: hook(agent, "UserPromptSubmit", prompt="Go on"),
        "hook: before an edit": lambda n: hook(agent, "PreToolUse", **agent.editing(f"src/new_{n}.py")),
        "hook: after an edit": lambda n: hook(agent, "PostToolUse", **agent.editing(f"src/new_{n}.py")),
        "hook: turn end": after_work("Stop"),
        "hook: conversation end": lambda _: agent.stop() or hook(agent, "SessionEnd"),
    }


def commands(agent, names):
    thread, project, task, moc = (names[key] for key in ("thread", "project", "task", "moc"))
    note = str(agent.terminal.home.path / "vault/Sessions" / thread / "_index.md")
    fixed = [
        *(["--help"], ["vaults"], ["path", "work"], ["which"], ["ingest"]),
        *(["sessions"], ["status"], ["nudge"], ["projects"], ["project", project], ["bookmark", thread]),
        *(["worktrees"], ["next"], ["task", task], ["cat", thread], ["mocs"], ["index"], ["resolve", thread]),
        *(["links", thread], ["backlinks", moc], ["neighbors", moc], ["dangling"], ["frontier"]),
        *(["grep", *names["terms"]], ["verify", note], ["doctor"], ["groom", "--dry-run"]),
        *(["brief", "timed"], ["resume", "timed"], ["checkpoint", "timed"]),
    ]
    found = {words[0]: lambda _, words=words: (words, "") for words in fixed}
    return found | {
        "start": lambda n: (["start", f"new-{n}", "--goal", "Be timed", "--project", project], ""),
        "save": lambda n: (["save", "timed", "--log", f"step {n}", "--next", f"step {n + 1}"], ""),
        "park": lambda n: (["park", "timed"], ""),
        "add task": lambda n: (["add", "task", f"Timed task {n}", "--project", project], ""),
        "set": lambda n: (["set", task, f"linear=ENG-{n}"], ""),
    }


def tools(agent, names):
    return {
        "MCP session (brief)": lambda _: ("session", {"caller": agent, "action": "brief"}),
        "MCP save": lambda n: ("save", {"caller": agent, "log": [f"step {n}"]}),
        "MCP clew (next)": lambda _: ("clew", {"args": ["next"]}),
    }
