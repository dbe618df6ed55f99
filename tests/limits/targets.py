"""Each of clew's readers: sound files for it, and the commands that read them."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from clew import files, redact
from clew.errors import ClewError
from clew.journal import mishaps
from clew.markdown import edit
from clew.markdown.document import Document, Span
from tests import agents
from tests.harnesses import samples
from tests.limits import mutation
from tests.records.samples import day, record
from tests.vault import sample


class Target(NamedTuple):
    files: list[Path]  # one of them is damaged in each case
    steps: list  # the words of a command, or a function
    mutate: Callable = mutation.of_bytes
    refusals: int = 0  # how many of the commands may fail on the sound files


def _written_by(agent, home, repo):
    conversation = agent(SimpleNamespace(home=home), repo)
    conversation.ask(samples.REQUEST)
    conversation.edit(samples.FILE, samples.CODE)
    conversation.shell("git commit -am Round", "[main 1a2b3c4] Round")
    conversation.shell(samples.COMMAND, samples.ERROR, code=3)
    conversation.say(samples.REPLY)
    return conversation.path


claude, codex = partial(_written_by, agents.Claude), partial(_written_by, agents.Codex)


def transcript(write, home, repo):
    path = write(home, repo)
    home.write(".config/clew/config.toml", 'exclude = ["~/clients"]')  # so that every path is looked up

    def cut_in_half():
        shutil.copy(path, home.path / "whole")
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])

    steps = [
        ["brief", "--all", "--transcript", path],
        cut_in_half,
        ["ingest", path.parent],
        lambda: shutil.copy(home.path / "whole", path),
        ["ingest", path],
        ["ingest"],
        ["brief"],
        ["history"],
        ["search", "refunds"],
    ]
    return Target([path], steps, mutation.of_json, refusals=1)  # half a document is refused


def opencode_database(home, repo):
    path = samples.opencode(home, repo)
    return Target([path], [["brief", "--transcript", path], ["ingest"], ["brief"]], _overwrite)


def _overwrite(random, data):
    """In place, since SQLite turns down a file whose pages have moved."""
    used = [index for index, byte in enumerate(data) if byte]
    damaged = bytearray(data)
    for index in random.sample(used, random.choice((1, 4))):
        damaged[index] = random.randrange(256)
    return damaged


def hooks(home, repo):
    """A payload that no harness would send may be turned down, but must leave the stores usable."""
    path, edit = claude(home, repo), {"file_path": f"{repo}/{samples.FILE}", "content": samples.CODE}
    tool = {"tool_name": "Write", "tool_input": edit}
    common = {"session_id": path.stem, "transcript_path": str(path), "cwd": str(repo), "prompt": "Go on"}
    cursor = {"cursor_version": "2", "conversation_id": "c", "workspace_roots": [str(repo)]}
    shim = {"conversation": "p", "cwd": str(repo), "hasUI": True, "tool": "write", "input": edit}
    calls = [
        ["claude", "SessionStart", common | {"source": "startup"}],
        ["claude", "PreToolUse", common | tool],
        ["codex", "UserPromptSubmit", common | {"transcript_path": None}],
        ["gemini", "AfterTool", common | tool | {"timestamp": samples.stamp(0), "transcript_path": ""}],
        ["copilot", "Stop", {"session_id": "g", "cwd": str(repo), "timestamp": 1, "hook_event_name": "Stop"}],
        ["cursor", "postToolUse", cursor | tool | {"tool_output": '{"exitCode": 0}'}],
        ["pi", "tool_result", shim | {"harness": "pi"}],
    ]
    payloads = [home.write(f"{name}.{event}", json.dumps(payload)) for name, event, payload in calls]

    def fire():
        damaged = max(payloads, key=lambda file: file.stat().st_mtime_ns)
        done = home.clew(
            "hook", *damaged.name.split("."), stdin=damaged.read_text("utf-8", "surrogateescape")
        )
        assert done.stderr == "" and isinstance(json.loads(done.stdout or "{}"), dict)
        log = Path(mishaps.path())
        assert not log.exists() or "took more than" not in log.read_text(errors="replace")

    return Target(payloads, [fire, ["brief"], ["agents"], ["history"], ["ingest"]], mutation.of_json)


def notes(home, repo):
    texts = sample.notes()
    sample.write(home.vault, texts)
    commands = (
        "brief,brief login,sessions,status,next,project Shop,worktrees,index,mocs,dangling,frontier,grep queue,"
        "search queue,timeline,report,save login --log Went --pin Kept --next On,set refund status=backlog,"
        "park login,groom"
    )
    steps = [command.split() for command in commands.split(",")]
    names = [*texts, *["Sessions/login/_index.md"] * 4]
    return Target([home.vault / name for name in names], [*steps, ["doctor"]], refusals=1)


def markdown(home, repo):
    """Far more cases a second than `notes`. An edit is refused, or its result reads back."""
    path = home.write("note.md", sample.session("login"))

    def read():
        document = Document(text := files.read(str(path)))
        whole = Span(0, len(text))
        for part in (*document.sections, *document.items(whole), *document.rows(whole), *document.links()):
            assert 0 <= part.start <= part.end <= len(text)
        with suppress(ClewError):
            assert Document(edit.set_fields(text, {"status": "parked"})).front.get("status") == "parked"
        with suppress(ClewError):
            assert "Went on" in edit.append(text, "Work log", edit.item("Went on"))

    return Target([path], [read])


def records(home, repo):
    paths = [
        home.write(repo / f".chamnan/sessions/{day()}-cart.md", record(branch="main")),
        home.write(repo / ".chamnan/STATE.md", "# State\n\n## Now\n- Round in `src/cart.py`\n"),
    ]
    write = ["record", "--title", "Cart totals", "--remaining", "Round in `README.md:1`"]
    return Target(paths, [["brief"], ["search", "cart"], write, ["groom"]])


def settings(home, repo):
    config = 'budget = 2000\nexclude = ["~/clients"]\nteam_wait_ms = 400\n\n[search]\nmodel = "off"\n'
    registry = (
        '[defaults]\nvault = "work"\nlimit = 20\ncold_days = 21\ndirective_file = "~/directive.md"\n\n'
        '[vault.work]\npath = "~/notes"\nlabel = Work\nsessions = "Sessions"\nhome = "Home.md"\n'
        'match_owners = "acme"\nmatch_paths = ["~/shop/**"]\n'
    )
    sample.write(home.path / "notes", sample.notes())
    claude(home, repo)
    paths = [
        home.write(".config/clew/config.toml", config),
        home.write(".config/vaultmem/config.toml", registry),
    ]
    commands = "ingest,brief,vaults,which,sessions,index,search queue,agents,groom,doctor"
    return Target(paths, [command.split() for command in commands.split(",")], refusals=1)


def _setup(*harnesses):
    return [["setup", *harnesses, "--yes"], ["setup", *harnesses, "--yes", "--remove"]]


def harness_json(home, repo):
    own = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint", "timeout": 5}]}
    paths = [
        home.write(".claude/settings.json", json.dumps({"model": "x", "hooks": {"Stop": [own]}}, indent=2)),
        home.write(
            ".claude.json", json.dumps({"mcpServers": {"clew": {"args": []}, "db": {"command": "db"}}})
        ),
    ]
    return Target(paths, _setup("claude"), mutation.of_json)


def harness_text(home, repo):
    toml = '# Mine\nmodel = "x"\nn = 1\n\n[mcp_servers.db]\ncommand = "db"\nenv = { A = "1" }\n\n[[a.b]]\nc = [1]\n'
    jsonc = '// Mine\n{\n  "theme": "x", /* dark */\n  "mcp": {\n    "db": {"command": ["db",], "n": 1},\n  },\n}\n'
    paths = [home.write(".codex/config.toml", toml), home.write(".config/opencode/opencode.jsonc", jsonc)]
    return Target(paths, _setup("codex", "opencode"))


def redactor(home, repo):
    text = (
        "curl -u ann:hunter22 https://ann:hunter22@db.corp/x?key=a1b2c3d4e5f6g7h8i9j0k1\n"
        'Authorization: Bearer a1b2c3d4e5f6g7h8i9\nCookie: id=a1b2c3d4e5; b=2\n{"api_key": "a1b2c3d4e5f6"}\n'
        "my password is hunter22\nmysql -phunter22 postgres://db/x ann@example.org /home/ann/x token = get()\n"
    )
    path = home.write("secrets.txt", text)

    def read():
        damaged = path.read_text("utf-8", "surrogateescape")
        assert not any(finding.credential for finding in redact.findings(redact.redact(damaged)))
        redact.scrub(damaged)

    return Target([path], [read])


WRITERS = {"claude": claude, "codex": codex} | {
    write.__name__: write for write in (*samples.STREAMS, *samples.DOCUMENTS, samples.cursor)
}
TARGETS = {name: partial(transcript, write) for name, write in WRITERS.items()} | {
    target.__name__: target
    for target in (
        opencode_database,
        hooks,
        notes,
        markdown,
        records,
        settings,
        harness_json,
        harness_text,
        redactor,
    )
}
