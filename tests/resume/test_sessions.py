"""start, resume, save, park and done, at the command line and over MCP."""

import json
import re
import shutil
from types import SimpleNamespace

import pytest

from tests.agents import Claude, Codex
from tests.mcp_client import serving
from tests.resume import work
from tests.scratch import CHECKOUT, Home


def note(home, thread="fix-cart"):
    return (home.vault / "Sessions" / thread / "_index.md").read_text()


@pytest.fixture
def started(claude):
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals")
    return claude


def test_start_adopts_the_evidence_so_far(home, started):
    assert work.holds(note(home))
    assert work.holds(home.clew("brief", "fix-cart").stdout)


def test_one_save_updates_every_part(home, repo, started):
    home.git(repo, "switch", "-qc", "rounding")
    started.clew(
        *(
            "save",
            "--last",
            "found it",
            "--next",
            "use Decimal",
            "--open",
            "mode?",
            "--log",
            "one",
            "--log",
            "two",
        ),
        *("--pin", "prices in cents", "--decision", "no floats", "--pr", "#12", "--state", "open"),
    )
    text = note(home)
    assert "Last: found it · Next: use Decimal · Open: mode?" in text
    assert re.search(r"## Work log\n- [\d :-]+ one\n- [\d :-]+ two\n", text)
    assert "## Pinned\n- prices in cents\n" in text and "## Decisions\n- no floats\n" in text
    assert "| shop | rounding | #12 | open |" in text and "| main |" not in text


def test_a_save_corrects_an_earlier_entry(home, started):
    started.clew("save", "--pin", "the port is 5432")
    started.clew("save", "--replace", "port is", "--with", "the port is 6432")
    assert "6432" in note(home) and "5432" not in note(home)
    assert "go together" in started.clew("save", "--replace", "port", code=2).stderr


def test_git_state_has_a_row_for_each_repository_edited(home, started):
    started.edit(home.repo("library") / "money.py")
    started.shell("gh pr create --fill", "https://example.com/acme/shop/pull/7\n")
    started.clew("save", "--next", "release the library")
    rows = [(row["repo"], row["pr"]) for row in home.json("worktrees", "fix-cart")]
    assert rows == [("shop", "https://example.com/acme/shop/pull/7"), ("library", "")]


def test_each_branch_keeps_the_pull_request_that_was_opened_from_it(home, repo, started):
    def saved():
        started.clew("save", "--next", "go on")
        return [(row["worktree"], row["pr"][-1:]) for row in home.json("worktrees", "fix-cart")]

    started.shell("gh pr create --fill", "https://example.com/acme/shop/pull/7\n")
    saved()
    home.git(repo, "checkout", "-qb", "more")
    assert saved() == [("more", ""), ("main", "7")]
    started.shell("gh pr create --draft", "https://example.com/acme/shop/pull/8\n")
    assert saved() == [("more", "8"), ("main", "7")]


def test_a_save_from_an_unrelated_checkout_adds_no_row(home, started):
    home.clew("save", "fix-cart", "--next", "use Decimal", cwd=home.repo("other"))
    assert [row["repo"] for row in home.json("worktrees", "fix-cart")] == ["shop"]


def test_a_write_with_no_certain_session_asks_for_the_thread(home, repo, started):
    before = note(home)
    assert "name its thread" in home.clew("save", "--next", "x", cwd=repo, code=2).stderr
    assert note(home) == before


def test_a_conversations_id_stands_for_its_thread(home, started):
    home.clew("save", started.id, "--next", "use Decimal")
    assert "use Decimal" in home.clew("bookmark", started.id[-8:]).stdout


def test_unnamed_work_can_be_named_afterwards(home, claude):
    work.do(claude).end()
    home.clew("start", "fix-cart", "--goal", "Right totals", "--adopt", claude.id[:8], cwd=claude.cwd)
    assert work.holds(note(home))


def test_a_second_machine_resumes_from_the_vault_alone(tmp_path, home, terminal, started):
    started.clew("park", "--next", "use Decimal")
    laptop = Home(tmp_path / "laptop")
    shutil.copytree(home.vault, laptop.vault)
    there = Codex(terminal(home=laptop), laptop.repo("clone", remote="https://example.com/acme/shop"))
    brief = there.start()
    assert work.holds(brief) and "Next: use Decimal" in brief
    there.clew("resume", "1")
    there.clew("save", "--log", "back at it")
    assert "status: active" in note(laptop) and work.holds(note(laptop))


@pytest.mark.parametrize("command", [["park"], ["resume", "fix-cart"]])
def test_a_finished_bookmark_makes_the_session_done(home, started, command):
    started.clew("save", "--next", "none")
    assert "nothing is left" in started.clew(*command).stdout
    assert "status: done" in note(home) and "# ✅ fix-cart" in note(home)


@pytest.mark.parametrize("command", [["done"], ["set", "fix-cart", "status=done"]])
def test_either_way_of_finishing_tells_other_agents_and_frees_the_conversation(
    terminal, repo, started, command
):
    started.clew(*command)
    assert "fix-cart is done" in Codex(terminal(), repo).clew("inbox").stdout
    assert "Session fix-cart" not in work.do(started, "login").start("compact")


def test_parking_lists_what_is_not_yet_distilled(started):
    said = started.clew("park", "--next", "use Decimal", "--decision", "no floats for money").stdout
    assert "is parked" in said and "no floats for money" in said.partition("Not yet distilled")[2]


def test_resuming_what_a_live_agent_holds_says_so(terminal, repo, started):
    other = Codex(terminal(), repo)
    assert "AssertionError" not in other.start()
    assert (
        f"live agent is on this work too: Claude Code {started.id[-8:]}"
        in other.clew("resume", "fix-cart").stdout
    )


def test_mcp_saves_to_the_session_of_the_caller(home, terminal, repo):
    daemon = terminal("app-server")
    first, second = Codex(daemon, repo), Codex(daemon, repo)
    first.start(), second.start()
    with serving(home, repo) as mcp:
        mcp.call("session", work.do(first), action="start", thread="fix-cart", goal="Right totals")
        mcp.call("session", second, action="start", thread="other", goal="Something else")
        mcp.call("save", first, next="--use Decimal", log=["one", "two"])
        mcp.call("save", first, next="", log=[], replace="", **{"with": ""})
        assert work.holds(mcp.call("session", first, action="brief", goal="", none=False))
        assert "name its thread" in mcp.call("save", next="x", fails=True)
        assert "Next: --use Decimal" in mcp.call("clew", args=["bookmark", "fix-cart"])
    assert "Decimal" not in note(home, "other")


def test_mcp_goes_by_its_harnesss_process_and_not_by_a_stale_variable(home, repo):
    this_process = SimpleNamespace(home=home, run=home.run)
    before = work.do(Claude(this_process, repo))
    before.start()
    with serving(home, repo, env={"CLAUDE_CODE_SESSION_ID": before.id}) as mcp:
        mcp.call("session", action="start", thread="fix-cart", goal="Right totals")
        before.clear()
        mcp.call("session", action="start", thread="other", goal="Something else")
        mcp.call("save", next="the second one's step")
    assert "second one's" in note(home, "other") and "second one's" not in note(home)


def test_mcp_fits_its_budget_and_keeps_the_operators_commands(home, repo):
    with serving(home, repo) as mcp:
        tools = mcp.request("tools/list")["tools"]
        # JSON of this kind has more than three bytes to a token.
        assert len(tools) <= 8 and len(json.dumps(tools, separators=(",", ":"))) <= 1200 * 3.3
        for words in (["forget", "--text", "abcd"], ["setup", "--yes"], ["-n", "1", "ingest"]):
            assert "operator" in mcp.call("clew", args=words, fails=True)
        assert "has no nxet" in mcp.call("save", nxet="x", fails=True)
        assert "must be one of" in mcp.call("session", action="forget", fails=True)


def test_nothing_of_one_vault_reaches_the_others_repositories(home, terminal, repo):
    registry = '[vault.own]\npath = "~/own"\n[vault.job]\npath = "~/job"\nmatch_owners = "acme"\n'
    home.write(".config/vaultmem/config.toml", registry)
    at_work = work.do(Claude(terminal(), repo), "falcon")
    at_work.start()
    at_work.clew("start", "falcon-launch", "--goal", "Launch falcon", "--next", "ship falcon")
    at_work.end()
    assert (home.path / "job/Sessions/falcon-launch/_index.md").exists()

    hobby = Codex(terminal(), home.repo("hobby"))
    assert hobby.start() == ""
    with serving(home, hobby.cwd) as mcp:
        for words in (
            ["sessions"],
            ["search", "--all", "cent"],
            ["grep", "launch"],
            ["worktrees"],
            ["history"],
        ):
            assert "falcon" not in mcp.call("clew", hobby, args=words)
        for words in (
            ["brief", at_work.id],
            ["resume", "7"],
            ["-v", "job", "sessions"],
            ["cat", "falcon-launch"],
        ):
            assert "ship falcon" not in mcp.call("clew", hobby, args=words, fails=True)
    assert "ship falcon" in home.clew("-v", "job", "brief", "falcon-launch", cwd=hobby.cwd).stdout


def test_a_starter_registry_leaves_the_work_in_hand_as_it_was(home, repo, started):
    started.clew("share", "The cart is mine today")
    home.clew("init", "--config")
    assert (
        work.holds(started.start("compact"))
        and "Saved fix-cart" in started.clew("save", "--next", "x").stdout
    )
    in_a_shell = home.clew("brief", cwd=repo).stdout
    assert "cart is mine" in in_a_shell and "to you" not in in_a_shell


def test_the_session_skill_is_short():
    assert len((CHECKOUT / "src/clew/skills/clew-session/SKILL.md").read_text()) < 1500 * 3.5
