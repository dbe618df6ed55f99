"""/clear in the interactive clients, with Codex's daemon running as it does by default."""

import sqlite3
from contextlib import closing

import pytest

from tests.clients.rig.waiting import wait_for
from tests.clients.work import Work, claude_and_codex

pytestmark = pytest.mark.clients


@pytest.fixture
def refunds(home, repo):
    return Work(home, repo, "refunds")


@pytest.fixture
def taxes(home, repo):
    return Work(home, repo, "taxes")


def terminal_at(work, client):
    terminal = client.terminal()
    start = client.mcp("session", action="start", thread=work.topic, goal=f"Exact {work.topic}")
    terminal.ask(work.request, start, *work.steps(client))
    return terminal


def next_step(work):
    return f"Compare the {work.topic} with the ledger"


def note(home, work):
    return (home.vault / "Sessions" / work.topic / "_index.md").read_text()


@claude_and_codex
def test_work_and_session_outlast_clear(client, home, refunds):
    terminal = terminal_at(refunds, client)
    terminal.clear()
    turn = terminal.ask("Carry on", client.mcp("save", next=next_step(refunds)))
    assert refunds.found_in(turn.requests[0].recalled) == refunds.facts
    assert next_step(refunds) in note(home, refunds)


@claude_and_codex
def test_two_terminals_never_get_each_others_state(client, home, refunds, taxes):
    terminals = {work: terminal_at(work, client) for work in (refunds, taxes)}
    assert ("--managed-daemon" in home.run("ps", "-eww", "-o", "args").stdout) == (client.name == "codex")
    for terminal in terminals.values():
        terminal.clear()

    for own, other in (refunds, taxes), (taxes, refunds):
        save = client.mcp("save", next=next_step(own))
        told = terminals[own].ask(f"Carry on ({own.topic[0]})", save).requests[0].recalled
        assert other.error not in told and other.command not in told and next_step(other) not in told
        if client.name == "codex" and own.found_in(told) != own.facts:
            # The daemon may hide which terminal this is. Then clew lists the sessions, and does not guess.
            assert own.topic in told
            assert next_step(own) not in note(home, own) + note(home, other)
            resume, save = (
                client.mcp("session", action="resume", thread=own.topic),
                client.mcp("save", next=next_step(own)),
            )
            told = terminals[own].ask("Take up that one", resume, save).requests[1].recalled
        assert own.found_in(told) == own.facts
        assert next_step(own) in note(home, own)
        assert next_step(own) not in note(home, other)


@claude_and_codex
def test_clear_in_an_unused_terminal_takes_nothing_from_a_busy_one(client, home, refunds):
    terminal_at(refunds, client)
    unused = client.terminal()
    unused.clear()
    turn = unused.ask("Something else", client.mcp("save", next="Tidy the imports"))
    assert refunds.error not in turn.requests[0].text
    assert "Tidy the imports" not in note(home, refunds)


def test_codex_terminals_each_get_their_own_once_the_daemon_has_logged_them(connect, home, refunds, taxes):
    codex = connect("codex")
    codex.setup()
    terminals = {work: terminal_at(work, codex) for work in (refunds, taxes)}
    for terminal in terminals.values():
        terminal.clear()
    threads = {lock.stem for lock in home.path.glob(".codex/thread-writer-locks/*-*.lock")}
    with closing(sqlite3.connect(home.path / ".codex/logs_2.sqlite")) as log:
        logged = "SELECT thread_id FROM logs WHERE instr(feedback_log_body, 'connection_id=')"
        wait_for(
            lambda: threads <= {id for (id,) in log.execute(logged)}, lambda: f"{threads} are not logged"
        )

    for own, other in (refunds, taxes), (taxes, refunds):
        turn = terminals[own].ask(f"Carry on ({own.topic[0]})", codex.mcp("save", next=next_step(own)))
        assert own.found_in(turn.requests[0].recalled) == own.facts
        assert other.error not in turn.requests[0].recalled
        assert next_step(own) in note(home, own)
