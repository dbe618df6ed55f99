"""A hook can be sent another harness's payload, and a plugin's is not told whose it gets."""

import json

import pytest

from clew.journal import mishaps
from tests.agents import Claude
from tests.harnesses.journal import column

ID, TIME = "11111111-2222-4333-8444-555555555555", "2026-05-28T20:26:00.000Z"
START = {"session_id": ID, "hook_event_name": "SessionStart"}
PAYLOADS = {
    "claude": START | {"source": "startup", "transcript_path": f"/none/{ID}.jsonl"},
    "codex": START | {"source": "startup", "transcript_path": f"/none/rollout-2026-{ID}.jsonl"},
    "gemini": START | {"source": "startup", "timestamp": TIME, "transcript_path": "/none/session-1.jsonl"},
    "copilot": START | {"source": "new", "timestamp": TIME},
}


def heard(home, repo, name, payload, event=""):
    """The harnesses for which the journal has a conversation afterwards."""
    home.clew("hook", name, event, stdin=json.dumps(payload | {"cwd": str(repo)}))
    assert not mishaps.read()
    return column(home, "SELECT harness FROM conversations")


@pytest.mark.parametrize("sender", PAYLOADS)
def test_a_plugins_hook_tells_the_sender(home, repo, sender):
    assert heard(home, repo, "auto", PAYLOADS[sender]) == [sender]


@pytest.mark.parametrize("name", ["gemini", "copilot", "opencode", "pi", "cursor"])
def test_no_hook_takes_anothers_payload(home, repo, name):
    for sender, payload in PAYLOADS.items():
        if sender != name:
            assert heard(home, repo, name, payload) == []


def test_copilot_is_answered_flat(home, repo, terminal):
    earlier = Claude(terminal(), repo)
    earlier.ask("Tidy up the imports of the shop")
    payload = json.dumps(PAYLOADS["copilot"] | {"cwd": str(repo)})
    answer = json.loads(terminal().run("clew", "hook", "copilot", cwd=repo, stdin=payload).stdout)
    assert list(answer) == ["additionalContext"] and "Tidy up the imports" in answer["additionalContext"]
