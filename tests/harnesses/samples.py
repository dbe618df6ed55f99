"""One piece of unfinished work, as each harness writes it down."""

import json
from contextlib import closing

import apsw

REQUEST = "Round the refunds to whole cents"
FILE = "src/refunds.py"
CODE = "def round_refund(amount):\n    return round(amount, 2)\n"
COMMAND = "pytest tests/test_refunds.py"
ERROR = "AssertionError: came to 19.999, not 20.00"
REPLY = "The rounding is in, but one test still fails."
FACTS = (REQUEST, f"{FILE}: round_refund", f"`{COMMAND}` (exit 3)", ERROR, REPLY)
ID = "5d0c1b7e-2f43-4c6a-9e18-7a3b9d6c4e21"
MILLISECONDS = 1_780_000_000_000


def stamp(second):
    return f"2026-05-28T20:26:{second:02}.000Z"


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def gemini_message(second, kind, content, *calls):
    message = {"id": f"m{second}", "timestamp": stamp(second), "type": kind, "content": content}
    return message | ({"toolCalls": list(calls)} if calls else {})


def gemini_call(name, args, output, status="success"):
    result = [{"functionResponse": {"id": name, "name": name, "response": {"output": output}}}]
    return {"id": name, "name": name, "args": args, "status": status, "result": result}


GEMINI_HEADER = {"sessionId": ID, "projectHash": "0" * 64, "startTime": stamp(0), "kind": "main"}


def gemini_messages():
    output = (
        f"<untrusted_context>\nOutput: {ERROR}\nExit Code: 3\nProcess Group PGID: 46\n</untrusted_context>"
    )
    shell = gemini_call("run_shell_command", {"command": COMMAND}, output)
    return [
        gemini_message(
            0, "user", [{"text": "<session_context>\nThis is the Gemini CLI.\n</session_context>"}]
        ),
        gemini_message(1, "user", [{"text": REQUEST}]),
        gemini_message(
            2, "gemini", "", gemini_call("write_file", {"file_path": FILE, "content": CODE}, "Wrote")
        ),
        gemini_message(3, "gemini", "", shell | {"status": "scheduled", "result": None}),
        gemini_message(3, "gemini", "", shell),
        gemini_message(4, "gemini", REPLY),
    ]


def gemini(home, repo, *more):
    home.write(".gemini/tmp/shop/.project_root", str(repo))
    name = f".gemini/tmp/shop/chats/session-2026-05-28T20-26-{ID[:8]}.jsonl"
    return home.write(name, lines([GEMINI_HEADER, *gemini_messages(), *more]))


def gemini_document(home, repo):
    home.write(".gemini/tmp/shop/.project_root", str(repo))
    document = json.dumps(GEMINI_HEADER | {"messages": gemini_messages()}, indent=2)
    return home.write(f".gemini/tmp/shop/chats/session-2026-05-28T20-26-{ID[:8]}.json", document)


def copilot_event(second, kind, **data):
    return {"type": kind, "data": data, "id": f"e{second}", "timestamp": stamp(second)}


def copilot_call(second, name, arguments, content):
    return [
        copilot_event(
            second, "tool.execution_start", toolCallId=f"c{second}", toolName=name, arguments=arguments
        ),
        copilot_event(
            second,
            "tool.execution_complete",
            toolCallId=f"c{second}",
            success=True,
            result={"content": content},
        ),
    ]


def copilot(home, repo, *more):
    patch = f"*** Begin Patch\n*** Add File: {FILE}\n+{CODE.splitlines()[0]}\n*** End Patch\n"
    records = [
        copilot_event(0, "session.start", sessionId=ID, context={"cwd": str(repo), "branch": "main"}),
        copilot_event(1, "user.message", content=REQUEST, transformedContent=f"<now/>\n{REQUEST}"),
        copilot_event(
            2, "user.message", content="<skill-context>Be brief.</skill-context>", source="skill-brevity"
        ),
        *copilot_call(3, "apply_patch", patch, "Added 1 file"),
        *copilot_call(4, "bash", {"command": COMMAND}, f"{ERROR}\n<exited with exit code 3>"),
        copilot_event(5, "assistant.message", content=REPLY),
    ]
    return home.write(f".copilot/session-state/{ID}/events.jsonl", lines([*records, *more]))


def pi_message(second, role, *content, **more):
    parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in content]
    return {"type": "message", "timestamp": stamp(second), "message": {"role": role, "content": parts} | more}


def pi_call(name, **arguments):
    return {"type": "toolCall", "id": name, "name": name, "arguments": arguments}


def pi(home, repo, *more):
    records = [
        {"type": "session", "id": ID, "timestamp": stamp(0), "cwd": str(repo)},
        pi_message(1, "user", REQUEST),
        {"type": "custom_message", "timestamp": stamp(1), "customType": "clew", "content": "clew: a brief"},
        pi_message(
            2, "assistant", pi_call("write", path=FILE, content=CODE), pi_call("bash", command=COMMAND)
        ),
        pi_message(3, "toolResult", "Wrote", toolCallId="write"),
        pi_message(
            4, "toolResult", f"{ERROR}\n\nCommand exited with code 3", toolCallId="bash", isError=True
        ),
        pi_message(5, "assistant", REPLY),
    ]
    return home.write(f".pi/agent/sessions/--shop--/2026-05-28_{ID}.jsonl", lines([*records, *more]))


def opencode_messages():
    def message(second, role, *parts):
        return {"info": {"role": role, "time": {"created": MILLISECONDS + second}}, "parts": list(parts)}

    def tool(name, given, output, **metadata):
        state = {"status": "completed", "input": given, "output": output, "metadata": metadata}
        return {"type": "tool", "tool": name, "callID": name, "state": state}

    brief = {"type": "text", "text": "clew: a brief", "synthetic": True}
    return [
        message(1, "user", {"type": "text", "text": f'"{REQUEST}"'}, brief),
        message(2, "assistant", tool("write", {"filePath": FILE, "content": CODE}, "Wrote")),
        message(3, "assistant", tool("bash", {"command": COMMAND}, ERROR, exit=3)),
        message(4, "assistant", {"type": "text", "text": REPLY}),
    ]


def opencode_export(home, repo):
    export = {
        "info": {"id": "ses_1", "directory": str(repo), "title": "Refunds"},
        "messages": opencode_messages(),
    }
    return home.write("export.json", json.dumps(export, indent=2))


OPENCODE_TABLES = """
    PRAGMA journal_mode = wal;
    CREATE TABLE credential (value);
    CREATE TABLE session (id, parent_id, directory, title, permission, time_created, time_updated);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, data);
"""


def opencode(home, repo):
    path = home.write(".local/share/opencode/opencode.db", "")
    with closing(apsw.Connection(str(path))) as db:
        db.execute(OPENCODE_TABLES).fetchall()
        db.execute(
            "INSERT INTO session VALUES ('ses_1', NULL, ?, 'Refunds', NULL, 1, unixepoch() * 1000)",
            [str(repo)],
        )
        for number, message in enumerate(opencode_messages()):
            info = json.dumps(message["info"], separators=",:")
            db.execute("INSERT INTO message VALUES (?1, 'ses_1', ?1, ?2)", (number, info))
            db.executemany(
                "INSERT INTO part VALUES (?, ?, ?)",
                [(n, number, json.dumps(part)) for n, part in enumerate(message["parts"])],
            )
    return path


def cursor(home, repo):
    def message(role, text, *calls):
        return {"role": role, "message": {"content": [{"type": "text", "text": text}, *calls]}}

    write = {"type": "tool_use", "name": "Write", "input": {"path": f"{repo}/{FILE}", "contents": CODE}}
    shell = {"type": "tool_use", "name": "Shell", "input": {"command": COMMAND}}
    records = [
        message("user", f"<user_query>\n{REQUEST}\n</user_query>"),
        message("assistant", "[REDACTED]", write, shell),
        message("assistant", f"{REPLY}\n\n[REDACTED]"),
        {"type": "turn_ended", "status": "success"},
    ]
    slug = str(repo).strip("/").replace("/", "-").replace("_", "-")
    return home.write(f".cursor/projects/{slug}/agent-transcripts/{ID}/{ID}.jsonl", lines(records))


STREAMS = (gemini, copilot, pi)
DOCUMENTS = (gemini_document, opencode_export)
