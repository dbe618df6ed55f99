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


@pytest.mark.parametrize("has_own_hooks", [False, True])
def test_a_projects_hook_stands_back_for_the_persons_own(home, repo, has_own_hooks):
    home.clew("setup", "copilot", "--project", "--yes", cwd=repo)
    if has_own_hooks:
        home.clew("setup", "copilot", "--yes")
    [hook] = json.loads((repo / ".github/hooks/clew.json").read_text())["hooks"]["SessionStart"]
    home.run("/bin/sh", "-c", hook["command"], stdin=json.dumps(PAYLOADS["copilot"] | {"cwd": str(repo)}))
    assert column(home, "SELECT harness FROM conversations") == ([] if has_own_hooks else ["copilot"])


@pytest.mark.parametrize(("started_in", "by_plugin"), [(".", []), ("web", ["claude"])])
def test_the_plugin_works_where_claude_does_not_read_the_projects_hooks(home, repo, started_in, by_plugin):
    home.clew("setup", "claude", "--project", "--yes", cwd=repo)
    (folder := repo / started_in).mkdir(exist_ok=True)
    payload = json.dumps(PAYLOADS["claude"] | {"cwd": str(folder)})
    home.clew("hook", "auto", stdin=payload, env={"CLAUDE_PROJECT_DIR": str(folder)})
    assert column(home, "SELECT harness FROM conversations") == by_plugin
