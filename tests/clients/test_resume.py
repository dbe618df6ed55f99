"""What the next model request holds, in every client. Only text inside clew's fence counts."""

import pytest

from tests.clients.work import Work, claude_and_codex

pytestmark = pytest.mark.clients


@pytest.fixture
def work(home, repo):
    return Work(home, repo, "refunds")


def test_after_a_compaction(client, work):
    work.do(client)
    turn = client.compact(client.latest(), "Carry on")
    assert work.found_in(turn.requests[-1].recalled) == work.facts


@claude_and_codex
def test_after_a_compaction_in_the_middle_of_the_first_turn(client, work):
    *_, before, after = client.run(work.request, *work.steps(client), client.overflow()).requests
    assert not work.found_in(before.recalled)
    assert work.found_in(after.recalled) == work.facts


def test_after_kill_9(client, work):
    client.crash(work.request, *work.steps(client), once_written=work.error)
    assert work.found_in(client.run("Carry on").requests[0].recalled) == work.facts


def test_a_resumed_conversation_gets_its_own_work_and_not_the_latest(client, work, home, repo):
    later = Work(home, repo, "taxes")
    work.do(client)
    first = client.latest()
    later.do(client)
    recalled = client.run("Carry on", resume=first).requests[0].recalled
    assert work.found_in(recalled) == work.facts
    assert later.error not in recalled


@claude_and_codex
def test_a_fork_gets_the_work_of_its_parent_and_not_the_latest(client, work, home, repo):
    later = Work(home, repo, "taxes")
    work.do(client)
    parent = client.latest()
    later.do(client)
    recalled = client.run("Try another way", fork=parent).requests[0].recalled
    assert client.latest() != parent
    assert work.found_in(recalled) == work.facts
    assert later.error not in recalled


@pytest.fixture
def claude(connect, other_client):
    claude = connect("claude")
    other_client.setup()
    return claude


def test_work_crosses_from_claude_code(claude, other_client, work):
    work.do(claude)
    assert work.found_in(other_client.run("Carry on").requests[0].recalled) == work.facts


def test_work_crosses_to_claude_code(claude, other_client, work):
    work.do(other_client)
    assert work.found_in(claude.run("Carry on").requests[0].recalled) == work.facts


@claude_and_codex
def test_a_headless_run_is_offered_nothing(client, work):
    work.do(client)
    assert not work.found_in(client.run("List the files", env={"CLEW": ""}).requests[0].recalled)
    assert work.found_in(client.run("Carry on").requests[0].recalled) == work.facts


@claude_and_codex
def test_a_headless_run_is_captured_but_offered_to_nobody(client, work):
    work.do(client, env={"CLEW": ""})
    headless = client.latest()
    assert not work.found_in(client.run("List the files").requests[0].recalled)
    assert work.found_in(client.home.clew("brief", headless, cwd=client.repo).stdout) == work.facts
