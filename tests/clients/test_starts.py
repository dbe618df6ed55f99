"""Gemini CLI, Copilot CLI, OpenCode and pi each tell of /clear, a fork and a headless run in their own way."""

import pytest

from tests.clients.drivers.common import ALL, only
from tests.clients.rig.waiting import wait_for
from tests.clients.work import Work
from tests.harnesses.journal import column

pytestmark = pytest.mark.clients


@pytest.fixture
def works(home, repo):
    return Work(home, repo, "refunds"), Work(home, repo, "taxes")


def note(home, work):
    return (home.vault / "Sessions" / work.topic / "_index.md").read_text()


def terminals_at(works, client):
    terminals = [client.terminal() for _ in works]
    for terminal, work in zip(terminals, works, strict=True):
        terminal.ask(work.request, client.shell(f"clew start {work.topic} --goal Exact"), *work.steps(client))
    return terminals


def saving(client, words):
    return client.mcp("save", next=words) if client.has_mcp else client.shell(f"clew save --next '{words}'")


@only(*(name for name in ALL if name != "opencode2"))
def test_after_clear_each_terminal_has_its_own_work_and_session(client, works, home):
    terminals = terminals_at(works, client)
    for terminal in terminals:
        terminal.clear()
    for terminal, own, other in zip(terminals, works, reversed(works), strict=True):
        step = f"Audit the {own.topic}"
        request = terminal.ask(f"Carry on ({own.topic[0]})", saving(client, step)).requests[0]
        assert own.found_in(request.recalled) == own.facts
        assert other.error not in request.text
        assert step in note(home, own) and step not in note(home, other)
    assert len(column(home, "SELECT id FROM conversations")) == 4


@only("opencode2")
def test_opencodes_shared_server_keeps_sessions_apart_and_offers_the_latest_work(client, works, home, repo):
    first, _ = terminals_at(works, client)
    assert len(set(column(home, "SELECT pid FROM conversations"))) == 1
    first.ask("Note it down", saving(client, "Audit the ledger"))
    assert ["Audit the ledger" in note(home, work) for work in works] == [True, False]
    wait_for(lambda: all(column(home, "SELECT ended FROM conversations")), first.screen)
    first.clear()
    assert works[0].found_in(first.ask("Carry on").requests[0].recalled) == works[0].facts
    assert column(home, "SELECT thread FROM conversations ORDER BY number") == ["refunds", "taxes", ""]


@only("opencode1", "opencode2", "pi0", "pi1")
def test_a_fork_is_told_of_its_parents_work_and_takes_its_session(client, works, home):
    own, other = works
    client.run(own.request, client.shell("clew start refunds --goal Exact"), *own.steps(client))
    parent = client.latest()
    other.do(client)
    turn = client.run("Try another way", client.shell("clew save --next Audit"), fork=parent)
    assert client.latest() != parent
    assert own.found_in(turn.requests[0].recalled) == own.facts
    assert other.error not in turn.requests[0].recalled
    assert "Audit" in note(home, own)


@only(*ALL)
def test_a_headless_run_is_told_nothing_and_offered_to_nobody(client, works, home, repo):
    attended, headless = works
    attended.do(client)
    assert not headless.do(client, env={"CLEW": ""}).requests[0].recalled
    recalled = client.run("Carry on").requests[0].recalled
    assert attended.found_in(recalled) == attended.facts and headless.error not in recalled
    (conversation,) = column(home, "SELECT id FROM conversations WHERE headless")
    assert headless.found_in(home.clew("brief", conversation, cwd=repo).stdout) == headless.facts
