"""Claude Code and Codex at once in one repository."""

import re

import pytest

from tests.clients.rig.steps import Hang
from tests.clients.rig.waiting import wait_for
from tests.scratch import CLEW

pytestmark = pytest.mark.clients

LABELS = {"claude": "Claude Code", "codex": "Codex"}
# A script answers the requests that hold its whole prompt, so a peer must hear only the start of it.
TAIL = ", and take care" * 10 + "."


@pytest.mark.parametrize("names", [("claude", "codex"), ("codex", "claude")], ids="-then-".join)
def test_two_agents_know_of_each_other_and_the_survivor_gets_the_claim(connect, home, repo, names):
    doomed, survivor = map(connect, names)
    doomed.setup()
    survivor.setup()
    home.write(repo / "pay.py", "DIGITS = 3\nMODE = 1\n")
    lock = {"action": "claim", "paths": ["db"], "level": "locked", "reason": "migrating the ledger"}

    def pause(client, step):
        """Shell steps by which the test learns that the agent is there, and lets it go on."""
        return client.shell(f"touch at-{step}; until [ -e after-{step} ]; do sleep 0.1; done")

    def reach(program, step):
        wait_for(lambda: (repo / f"at-{step}").exists() or program.poll() is not None, lambda: program.output)
        assert program.poll() is None, program.output

    first, first_turn = doomed.start(
        f"Round the refunds to whole cents{TAIL}",
        doomed.edit("pay.py", "DIGITS = 3", "DIGITS = 2"),
        doomed.mcp("claim", **lock),
        pause(doomed, 1),
        doomed.write("notes.txt", "rounded\n"),
        Hang(),
    )
    reach(first, 1)
    second, second_turn = survivor.start(
        f"Switch the payment mode over{TAIL}",
        survivor.edit("pay.py", "MODE = 1", "MODE = 2"),
        survivor.write("db/early.sql", "SELECT 1;\n"),
        survivor.mcp("peers", action="share", type="request", text="Please leave MODE at two"),
        survivor.shell(f"{CLEW} agents"),  # Codex's sandbox can neither write nor see processes
        pause(survivor, 2),
        survivor.mcp("claim", **lock),
        survivor.write("db/late.sql", "SELECT 2;\n"),
    )
    reach(second, 2)
    (repo / "after-1").touch()
    wait_for(lambda: first_turn.played, lambda: first.output)
    first.crash()
    (repo / "after-2").touch()
    wait_for(lambda: second.poll() is not None, lambda: second.output)

    heard = first_turn.requests[-1].recalled
    assert f"({LABELS[survivor.name]}, same worktree): Switch the payment mode over" in heard
    assert heard.count("Please leave MODE at two") == 1
    peer = f"({LABELS[doomed.name]}, same worktree)"
    assert f"{peer}: Round the refunds to whole cents" in second_turn.requests[0].recalled
    last = second_turn.requests[-1]
    assert last.recalled.count(f"{peer} edited pay.py") == 1
    assert f"{peer} has locked db" in last.recalled and "migrating the ledger" in last.recalled
    assert "locked: db (migrating the ledger)" in last.text
    assert re.search(r"Claim \d+, locked: db", last.text)
    assert [path.name for path in (repo / "db").iterdir()] == ["late.sql"]
    assert (repo / "pay.py").read_text() == "DIGITS = 2\nMODE = 2\n"
