"""Cursor cannot be run here. These payloads follow its documentation, and go to the commands that setup wrote."""

import json

import pytest

from tests.agents import Claude
from tests.harnesses import samples
from tests.harnesses.journal import stored
from tests.harnesses.samples import CODE, COMMAND, ERROR, FACTS, FILE, REPLY, REQUEST

DOCUMENTED = {
    *("sessionStart", "sessionEnd", "beforeSubmitPrompt", "afterAgentResponse", "stop", "preCompact"),
    *("preToolUse", "postToolUse", "postToolUseFailure", "afterFileEdit"),
}


@pytest.fixture
def hooks(home):
    home.clew("setup", "cursor", "--yes")
    return json.loads((home.path / ".cursor/hooks.json").read_text())


@pytest.fixture
def fire(home, repo, hooks, terminal):
    editor = terminal()

    def fire(event, conversation=samples.ID, command=None, **fields):
        payload = {"conversation_id": conversation, "hook_event_name": event, "cursor_version": "3.0"}
        payload |= {
            "session_id": conversation,
            "workspace_roots": [str(repo)],
            "transcript_path": None,
            **fields,
        }
        command = command or hooks["hooks"][event][0]["command"]
        # The person's own hooks run in ~/.cursor, not in the project.
        done = editor.run("sh", "-c", command, cwd=home.path / ".cursor", stdin=json.dumps(payload))
        return json.loads(done.stdout or "{}")

    return fire


def shell(command, **outcome):
    return {"tool_name": "Shell", "tool_use_id": command, "tool_input": {"command": command}} | outcome


@pytest.fixture
def at_work(fire, repo):
    assert fire("sessionStart") == {}
    fire("beforeSubmitPrompt", prompt=REQUEST)
    write = {
        "tool_name": "Write",
        "tool_use_id": "1",
        "tool_input": {"file_path": f"{repo}/{FILE}", "content": CODE},
    }
    fire("preToolUse", **write)
    fire("postToolUse", **write, tool_output="Wrote it")
    fire("postToolUse", **shell(COMMAND, tool_output=json.dumps({"exitCode": 3, "stdout": ERROR})))
    fire("afterAgentResponse", text=REPLY)


def test_only_documented_events_are_registered(hooks):
    assert hooks["version"] == 1 and set(hooks["hooks"]) <= DOCUMENTED


def test_work_is_offered_once_its_turn_is_over(fire, at_work, terminal, repo):
    assert ERROR not in fire("sessionStart", "second").get("additional_context", "")
    fire("stop", status="completed")
    for told in fire("sessionStart", "third")["additional_context"], Claude(terminal(), repo).start():
        assert [fact for fact in FACTS if fact not in told] == []


def test_the_brief_after_a_compaction_comes_with_the_next_tool(fire, at_work):
    assert fire("preCompact", trigger="auto") == fire("beforeSubmitPrompt", prompt="Carry on") == {}
    assert ERROR in fire("postToolUse", **shell("ls", tool_output="{}"))["additional_context"]
    assert fire("postToolUse", **shell("pwd", tool_output="{}")) == {}


@pytest.mark.parametrize(("failure", "status"), [("error", -2), ("permission_denied", -1)])
def test_a_tool_that_fails_or_is_refused(home, fire, failure, status):
    fire("postToolUseFailure", **shell("make", error_message="It went wrong", failure_type=failure))
    assert stored(home, "command", "status") == [status]


def test_the_transcript_does_not_repeat_what_hooks_brought(home, repo, at_work):
    samples.cursor(home, repo)
    home.clew("ingest")
    assert (stored(home, "request"), stored(home, "command", "status")) == ([REQUEST], [3])


def test_without_hooks_the_transcript_gives_all_but_outcomes(home, repo):
    told = home.clew("brief", "--transcript", samples.cursor(home, repo)).stdout
    assert all(fact in told for fact in (REQUEST, f"- {FILE}: round_refund", COMMAND, REPLY))
    assert "REDACTED" not in told


@pytest.mark.parametrize("name", ["claude", "auto"])
@pytest.mark.parametrize("event", ["SessionStart", "sessionStart"])
def test_claude_codes_hooks_stand_down_when_cursor_runs_them(home, repo, fire, at_work, name, event):
    fire("stop")
    assert fire(event, "second", f"clew hook {name}", cwd=str(repo)) == {}
    assert home.json("ingest")["conversations"] == 1
