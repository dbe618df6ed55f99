import socket
import time

import pytest

from clew.bridge import identity, messages, presence, store
from clew.here import Here
from tests.agents import Claude
from tests.bridge.helpers import after_edit, before_edit, everything, join, let_pass, name, prompt
from tests.bridge.postgres import PASSWORD
from tests.scratch import Home

REQUEST = "Round the refunds to whole cents"


@pytest.fixture
def abroad(team, tmp_path, terminal):
    """An agent on a teammate's machine, in a clone of its own."""
    home = Home(tmp_path / "teammate")
    join(home, team)
    agent = Claude(terminal(home=home), home.repo("clone", remote="https://example.com/acme/shop"))
    agent.start()
    agent.ask(REQUEST)
    return agent


def test_teammates_get_goals_paths_and_locks_but_no_prompts(abroad, agent, repo):
    after_edit(abroad, "src/refunds.py")
    local = agent()
    assert "another machine" in local.brief and "src/refunds.py" in local.brief and REQUEST not in local.brief
    abroad.clew("start", "cents", "--goal", "Exact refunds")
    abroad.clew("claim", "src", "--level", "locked")
    assert "cents: Exact refunds" in before_edit(local, "src/a.py")[1]
    local.clew("start", "cents", "--goal", "Exact refunds")
    assert name(abroad) in local.clew("resume", "cents").stdout
    assert REQUEST not in everything(repo)


def test_a_teammates_crash_frees_its_lock_when_its_machine_looks(abroad, agent):
    local = agent()
    abroad.clew("claim", "src", "--level", "locked")
    abroad.terminal.kill()
    assert before_edit(local, "src/a.py")[1]
    abroad.terminal.home.clew("agents")
    assert not before_edit(local, "src/a.py")[1]


def test_or_else_by_expiry(abroad, agent, repo):
    local = agent()
    abroad.clew("claim", "src", "--level", "locked")
    let_pass(repo, 119)
    assert before_edit(local, "src/a.py")[1]
    let_pass(repo, 2)
    assert not before_edit(local, "src/a.py")[1]


def test_expiry_goes_by_the_servers_clock(abroad, repo, monkeypatch):
    abroad.clew("share", "--ttl", "5m", "still true")
    next_week, here = time.time() + 7 * 86400, Here(str(repo))
    monkeypatch.setattr(time, "time", lambda: next_week)
    with store.opened(here) as opened:
        presence.tidy(opened)
        assert list(presence.live(opened)) == [name(abroad)]
        assert len(messages.inbox(opened, identity.of_caller(opened, here), 9)) == 1


def test_a_silent_server_is_given_up_on_and_then_left_alone(home, repo, agent):
    home.clew("start", "cents", "--goal", "Exact refunds", "--next", "Round taxes", cwd=repo)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        join(home, f"postgresql://me:{PASSWORD}@127.0.0.1:{silent.getsockname()[1]}/db", wait_ms=400)
        one = agent()
        assert "cents" in one.brief and before_edit(one, "a.py") == ("", "") and prompt(one) == ""
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
        assert "did not answer in time" in home.clew("doctor", code=None).stdout


def test_hooks_go_back_to_a_server_that_has_returned(team, server, agent, home, repo):
    one = agent()
    server.crash()
    try:
        assert prompt(one) == ""
        assert "the server is not running" in home.clew("doctor", code=None).stdout
    finally:
        server.start()
    home.clew("share", "back again", cwd=repo)
    assert "back again" in prompt(one)
    assert "calls to the team's server take" in home.clew("doctor", code=None).stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (PASSWORD, f"{PASSWORD}x", "refused the password"),
        ("@/team_", "@/none_", "does not exist"),
        (PASSWORD, f"{PASSWORD}%zz", "malformed"),
        ("postgresql:", "mysql:", "must be a PostgreSQL URL"),
    ],
)
def test_failures_name_their_cause_and_never_the_url(team, server, home, repo, agent, old, new, cause):
    join(home, team.replace(old, new))
    agent()
    log = (home.data / "hook-failures.log").read_text()
    for said in (home.clew("agents", cwd=repo, code=1).stderr, home.clew("doctor", code=None).stdout, log):
        assert cause in said and not any(part in said for part in (PASSWORD, server.folder, "tester"))


def test_a_repository_cannot_choose_the_server(server, home, repo):
    home.write(repo / "kit/config/config.toml", f'[team]\nmain = "{server.new_database()}"\n')
    assert "may not choose" in home.clew("agents", cwd=repo, env={"CLEW_HOME": "kit"}, code=1).stderr


def test_two_vaults_cannot_share_a_database(team, home):
    home.write(".config/clew/config.toml", f'[team]\nmain = "{team}"\nother = "{team}"\n')
    assert "give each its own" in home.clew("agents", code=1).stderr
    assert "other under [team] is none of the vaults" in home.clew("doctor", code=None).stdout
