import pytest

from tests.agents import Claude, Codex
from tests.bridge.helpers import after_edit, before_edit, everything, let_pass, name, prompt, sql

pytestmark = pytest.mark.usefixtures("either_store")

REQUEST = "Round the refunds to whole cents"


def listed(home, repo, *options):
    return [row["id"] for row in home.json("agents", *options, cwd=repo)]


def test_each_agent_is_told_of_the_other_once(agent, home, repo):
    first = agent(REQUEST)
    after_edit(first, "src/refunds.py")
    second = agent("Rename the tax table's columns", Codex)
    assert f"{name(first)} (Claude Code, same worktree): {REQUEST}; edited src/refunds.py" in second.brief
    assert f"{name(second)} (Codex, same worktree): Rename the tax table's columns" in prompt(first)
    assert prompt(first) == prompt(second) == ""
    assert REQUEST in home.clew("agents", cwd=repo).stdout
    assert REQUEST not in everything(repo)


def test_a_sessions_goal_is_the_task(agent, home, repo):
    one = agent(REQUEST)
    one.clew("start", "cents", "--goal", "Exact refunds")
    after_edit(one, "a.py")
    (row,) = home.json("agents", cwd=repo)
    assert (row["task"], row["edited"], row["status"]) == ("cents: Exact refunds", ["a.py"], "active")


def test_ending_or_clearing_deregisters(agent, home, repo):
    one, other = agent(), agent()
    one.clew("claim", "src", "--level", "locked")
    successor, _ = one.clear()
    without_goodbye = Claude(other.terminal, repo)
    without_goodbye.start("clear")
    assert set(listed(home, repo)) == {name(successor), name(without_goodbye)}
    assert before_edit(without_goodbye, "src/a.py") == ("", "")


def test_a_long_turn_is_not_stale_and_a_dead_process_is_gone_at_once(agent, home, repo):
    busy = agent()
    busy.clew("claim", "src", "--level", "locked")
    let_pass(repo, 30 * 60)
    other = agent()
    assert name(busy) in before_edit(other, "src/a.py")[1]
    busy.terminal.kill()
    assert listed(home, repo) == [name(other)]
    assert sql(repo, "SELECT * FROM bridge_claims") == []
    other.clew("claim", "src", "--level", "locked")


def test_behind_a_daemon_claims_expire_and_their_holder_is_told(agent, terminal, home, repo):
    daemon = terminal("app-server")
    working, resting = (agent(kind=Codex, process=daemon) for _ in range(2))
    prompt(working)
    resting.clew("claim", "src", "--level", "locked")
    resting.stop()
    let_pass(repo, 31)
    assert listed(home, repo) == [name(working)]
    assert "released your claims on src" in prompt(resting)
    let_pass(repo, 121)
    assert listed(home, repo) == []


def test_behind_a_daemon_a_cleared_conversation_does_not_bar_its_successor(agent, terminal, repo):
    cleared = agent(REQUEST, Codex, process=terminal("app-server"))
    cleared.clew("claim", "src", "--level", "locked")
    successor = Codex(cleared.terminal, repo)
    assert "Other agents" not in successor.start("clear")
    assert before_edit(successor, "src/a.py") == ("", "")


def test_resuming_what_a_live_agent_holds_says_so(agent, terminal, repo):
    holder = agent(REQUEST)
    twin = Claude(terminal(), repo)
    twin.id, twin.path = holder.id, holder.path
    assert "a live agent is on this work too" in twin.start("resume")
    twin.terminal.kill()
    assert "a live agent" not in holder.start("resume")


def test_expired_rows_are_removed(agent, repo):
    one = agent()
    one.clew("share", "old news")
    one.clew("claim", "src")
    after_edit(one, "a.py")
    one.end()
    let_pass(repo, 25 * 60)
    agent()
    counts = [len(sql(repo, f"SELECT * FROM bridge_{t}")) for t in ("agents", "edits", "claims", "messages")]
    assert counts == [1, 0, 0, 0]


def test_the_vault_bounds_the_bridge(agent, home, repo):
    registry = '[vault.main]\npath = "~/m"\n[vault.hobby]\npath = "~/h"\nmatch_paths = "~/toy"\n'
    home.write(".config/vaultmem/config.toml", registry)
    toy, site = home.repo("toy"), home.repo("site")
    here, apart, beside = agent(), agent(cwd=toy), agent(cwd=site)
    here.clew("share", "--global", "the freeze starts at noon")
    assert prompt(apart) == "" and "the freeze starts at noon" in prompt(beside)
    assert listed(home, repo) == [name(here)]
    assert set(listed(home, repo, "--all")) == {name(here), name(beside)}
    assert "no repository of the vault" in here.clew("claim", toy / "a.py", code=2).stderr
    after_edit(here, toy / "private.py")
    assert "private.py" not in everything(repo)
