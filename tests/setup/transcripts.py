import json
from datetime import UTC, datetime


def claude_transcript(home, cwd, name="c1", request="Fix the login", at=None):
    record = {
        "type": "user",
        "uuid": f"{name}-1",
        "sessionId": name,
        "cwd": str(cwd),
        "timestamp": (datetime.fromtimestamp(at, UTC) if at else datetime.now(UTC)).isoformat(),
        "message": {"role": "user", "content": request},
    }
    return home.write(f".claude/projects/p/{name}.jsonl", json.dumps(record) + "\n")
