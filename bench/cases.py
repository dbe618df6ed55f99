"""What the speed benchmark times.

Each case is a function of the run's number that sets the scene, untimed, and returns either a command's words
with its input, or an MCP tool with its arguments.
"""

import json

from tests.agents import Claude

FAILURE = "collected 9 items\nE   KeyError: 'tenant_id'\n1 failed, 8 passed"
IDENTIFIERS = ("ShadowBranchNameForCommit", "go.mod", "useAuth", "settle_step_0", "ECONNREFUSED")
KEYWORDS = ("lint failure", "checkpoint metadata", "merge conflict", "flaky test", "docker port")
QUESTIONS = (
    "why did we stop deriving the keys deterministically?",
    "what made the uploads fail on the local instance?",
    "how do we decide which commits belong to a branch?",
    "when did the build break because of a missing import?",
    "which approach did we pick for serving the files locally?",
)


def cases(terminal, repo, names):
    agent = Claude(terminal, repo)
    agent.start()
    work(agent, 0)
    agent.clew(
        "start", "timed", "--goal", "Be timed", "--project", names["project"], "--next", "fix src/mod_0.py"
    )
    terminal.home.env[agent.variable] = agent.id  # commands are timed as from the agent's shell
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
    home = agent.terminal.home
    thread, project, task, moc = (names[key] for key in ("thread", "project", "task", "moc"))
    note = str(home.path / "vault/Sessions" / thread / "_index.md")
    fixed = [
        *(["--help"], ["completion", "bash"], ["vaults"], ["path", "work"], ["which"], ["init"], ["ingest"]),
        *(["sessions"], ["status"], ["nudge"], ["projects"], ["project", project], ["bookmark", thread]),
        *(["worktrees"], ["next"], ["task", task], ["cat", thread], ["mocs"], ["index"], ["resolve", thread]),
        *(["links", thread], ["backlinks", moc], ["neighbors", moc], ["dangling"], ["frontier"]),
        *(["grep", *names["terms"]], ["verify", note], ["doctor"], ["show", f"{agent.id}:1"]),
        *(
            ["history"],
            ["timeline"],
            ["recent"],
            ["report", home.path / "report.html"],
            ["agents"],
            ["inbox"],
        ),
        *(["brief", "timed"], ["resume", "timed"], ["checkpoint", "timed"], ["setup", "--yes"]),
    ]
    found = {words[0]: lambda _, words=words: words for words in fixed}

    def after(before, words):
        return lambda number: agent.clew(*before(number)) and words(number)

    def stash(number):
        work(agent, number)
        agent.clew("resume", "timed"), agent.clew("stash", "key")
        return ["stash", "push", f"timed-step-{number}", "--from", "timed", "--include", "src"]

    found |= {
        "search: an identifier": lambda n: ["search", IDENTIFIERS[n % len(IDENTIFIERS)]],
        "search: keywords": lambda n: ["search", KEYWORDS[n % len(KEYWORDS)]],
        "search: a question": lambda n: ["search", QUESTIONS[n % len(QUESTIONS)]],
        "groom --dry-run": lambda _: ["groom", "--dry-run"],
        "forget --dry-run": lambda _: ["forget", "--text", "ledger rework", "--dry-run"],
        "start": lambda n: ["start", f"new-{n}", "--goal", "Be timed", "--project", project],
        "save": lambda n: ["save", "timed", "--log", f"step {n}", "--next", f"step {n + 1}"],
        "park": lambda _: ["park", "timed"],
        "done": after(
            lambda n: ["start", f"old-{n}", "--goal", "Be timed", "--project", project],
            lambda n: ["done", f"old-{n}"],
        ),
        "add": lambda n: ["add", "task", f"Timed task {n}", "--project", project],
        "set": lambda n: ["set", task, f"linear=ENG-{n}"],
        "rm": after(
            lambda n: ["add", "task", f"Brief {n}", "--project", project], lambda n: ["rm", f"brief-{n}"]
        ),
        "record": lambda n: ["record", "timed", "--remaining", f"Fix `src/mod_{n}.py`"],
        "record --check": lambda _: ["record", "timed", "--check"],
        "share": lambda n: ["share", f"Step {n} is in"],
        "claim": lambda n: ["claim", f"src/area_{n}"],
        "release": after(lambda n: ["claim", f"src/held_{n}"], lambda n: ["release", f"src/held_{n}"]),
        "stash push": stash,
        "stash list": lambda _: ["stash", "list"],
        "stash pop": after(stash, lambda n: ["stash", "pop", f"timed-step-{n}"]),
    }
    return {label: lambda number, words=words: (words(number), "") for label, words in found.items()}


def tools(agent, names):
    calls = {
        "MCP session (brief)": lambda _: ("session", {"action": "brief", "thread": "timed"}),
        "MCP save": lambda n: ("save", {"thread": "timed", "log": [f"step {n}"]}),
        "MCP search: an identifier": lambda n: ("search", {"query": IDENTIFIERS[n % len(IDENTIFIERS)]}),
        "MCP search: a question": lambda n: ("search", {"query": QUESTIONS[n % len(QUESTIONS)]}),
        "MCP show": lambda _: ("show", {"hit": f"{agent.id}:1"}),
        "MCP record": lambda n: ("record", {"thread": "timed", "remaining": [f"Fix `src/mod_{n}.py`"]}),
        "MCP peers": lambda _: ("peers", {"action": "agents"}),
        "MCP claim": lambda n: ("claim", {"action": "claim", "paths": [f"lib/area_{n}"]}),
        "MCP clew (next)": lambda _: ("clew", {"args": ["next"]}),
    }
    return {
        label: lambda number, call=call: (call(number)[0], call(number)[1] | {"caller": agent})
        for label, call in calls.items()
    }
