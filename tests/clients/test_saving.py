"""An agent's own notes, written from inside a real client."""

import pytest

from tests.scratch import CLEW

pytestmark = pytest.mark.clients

NEXT = "Compare the totals with the ledger"


def start_and_save(client):
    """Through MCP, or through the shell in a client that has none."""
    if not client.has_mcp:
        return [client.shell(f"{CLEW} start refunds --goal 'Exact refunds' && {CLEW} save --next '{NEXT}'")]
    return [
        client.mcp("session", action="start", thread="refunds", goal="Exact refunds"),
        client.mcp("save", next=NEXT),
    ]


def test_a_save_through_mcp_reaches_the_next_conversation(client, home):
    client.run("Look into the refunds", *start_and_save(client))
    assert NEXT in (home.vault / "Sessions/refunds/_index.md").read_text()
    assert NEXT in client.run("Carry on").requests[0].recalled


def test_in_the_codex_sandbox_the_shell_cannot_save_but_mcp_can(connect, home):
    codex = connect("codex")
    codex.setup()
    turn = codex.run(
        "Look into the refunds",
        *start_and_save(codex),
        codex.shell(f"{CLEW} save --next 'From the shell'"),
        codex.shell(f"{CLEW} bookmark refunds"),
    )
    refusal, reading = (request.body["input"][-1]["output"] for request in turn.requests[-2:])
    assert "exited with code 1" in refusal and "MCP" in refusal
    assert NEXT in reading
    note = (home.vault / "Sessions/refunds/_index.md").read_text()
    assert NEXT in note and "From the shell" not in note
