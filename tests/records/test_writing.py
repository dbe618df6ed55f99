import os
import re

import pytest

from tests import credentials
from tests.agents import Claude
from tests.mcp_client import serving
from tests.records.samples import (
    BLOCKER,
    REMAINING,
    commit,
    day,
    record,
    records_of,
    teammates_brief,
    text_of,
)
from tests.resume import work


def section(text, heading):
    return re.search(rf"(?ms)^## {heading}\n(.*?)(?=^## |\Z)", text)[1].strip()


@pytest.fixture
def session(claude):
    work.do(claude)
    claude.clew(
        "start", "fix-cart", "--goal", "Totals right to the cent", "--next", "Use Decimal in src/cart.py"
    )
    return claude


def test_a_record_is_drafted_from_the_session_and_its_evidence(session, repo):
    session.shell("git commit -m 'Add a failing test'", "[main 1a2b3c4] Add a failing test\n 1 file changed")
    session.tool("TodoWrite", {"todos": [{"content": "Update the changelog", "status": "pending"}]}, "ok")
    logs = ["--log", "**DONE** Reproduced it", "--log", "**BLOCKED** by a lock that has since gone"]
    session.clew("save", "--open", BLOCKER, "--decision", "Half up, as the ledger does", *logs)
    assert not (repo / ".chamnan").exists()
    session.clew("record")
    assert [path.name for path in records_of(repo)] == [f"{day()}-totals-right-to-the-cent.md"]
    text = text_of(repo)
    assert text.startswith("# Totals right to the cent\n")
    assert re.findall("(?m)^## (.*)", text) == ["Done", "Remaining", "Files", "Decisions", "Blockers"]
    assert section(text, "Done") == "- Reproduced it\n- Commit 1a2b3c4 Add a failing test"
    assert section(text, "Remaining") == "- Use Decimal in src/cart.py\n- Update the changelog"
    assert section(text, "Files") == "- `src/cart.py` — `round_cart_total` (not committed yet)"
    assert section(text, "Decisions") == "- Half up, as the ledger does"
    for fact in (BLOCKER, "`pytest tests/test_cart.py` (exit 1)", "AssertionError: cart is off by a cent"):
        assert fact in section(text, "Blockers")
    assert "round its totals" not in text
    assert os.listdir(repo / ".chamnan") == ["sessions"]
    session.clew("record", "--check")


def test_a_second_call_refreshes_drafts_and_keeps_what_anybody_wrote(session, repo):
    session.clew("save", "--decision", "Half up")
    session.clew("record", "--remaining", REMAINING, "--done", "none")
    (path,) = records_of(repo)
    path.write_text(path.read_text().replace("Half up", "Half even") + "\n## Notes\nAsk finance.\n")
    session.edit("src/tax.py")
    session.clew("save", "--next", "Something else", "--last", "Added tax")
    assert "Updated" in session.clew("record", "--title", "Cart and tax").stdout
    text = text_of(repo)
    assert text.startswith("# Cart and tax\n") and "src/tax.py" in section(text, "Files")
    assert section(text, "Remaining") == f"- {REMAINING}"
    assert "Half even" in text and "Ask finance." in text and "## Done" not in text
    assert "up to date" in session.clew("record").stdout
    assert text_of(repo) == text


def test_an_edit_keeps_the_line_ends_and_the_other_bytes(home, repo, put):
    before = b"\xef\xbb\xbf" + record().replace("cause", "caf\xe9").replace("\n", "\r\n").encode("latin-1")
    path = put(f"{day()}-cart.md", before)
    home.clew("record", "cart", "--remaining", "Ship it", cwd=repo)
    after = re.sub(rb"<!-- clew .* -->\r\n", b"", path.read_bytes())
    assert after == before.replace(REMAINING.encode(), b"Ship it")


def test_one_record_serves_a_session_over_conversations_and_its_naming(claude, terminal, repo):
    work.do(claude).clew("record", "--title", "Cart")
    claude.clew("start", "fix-cart", "--goal", "Right totals", "--next", "First step")
    claude.clew("record")
    later = Claude(terminal(), repo)
    later.start()
    later.clew("resume", "fix-cart")
    later.clew("record", "--remaining", "Second step")
    assert "Second step" in text_of(repo)


def test_two_pieces_of_work_with_one_title_get_two_records(terminal, repo):
    for topic in ("cart", "refund"):
        agent = Claude(terminal(), repo)
        agent.start()
        work.do(agent, topic).clew("record", "--title", "Rounding")
    assert len(records_of(repo)) == 2


def test_with_nothing_outstanding_there_is_no_record(claude, home, repo):
    claude.ask("Add the cart module to the shop")
    claude.edit("src/cart.py")
    commit(home, repo)
    for options in ([], ["--done", "Added it", "--remaining", "None.", "--blockers", "-"]):
        assert "Nothing is outstanding" in claude.clew("record", *options).stdout
    assert not (repo / ".chamnan").exists()


def test_edits_that_are_not_committed_are_outstanding(claude, repo):
    claude.ask("Add the cart module to the shop")
    claude.edit("src/cart.py")
    claude.clew("record")
    assert "`src/cart.py`" in section(text_of(repo), "Remaining")


def test_park_offers_a_record_and_writes_none(session, repo):
    assert "clew record fix-cart" in session.clew("park").stdout
    assert not (repo / ".chamnan").exists()
    assert "record" not in session.clew("done").stdout


def test_done_hides_the_record_here_and_close_does_for_teammates(session, home, repo, start, tmp_path):
    session.clew("record", "--blockers", BLOCKER)
    commit(home, repo)
    assert BLOCKER in start()
    assert "clew record fix-cart --close" in session.clew("done").stdout
    assert BLOCKER not in start()
    home.clew("groom", cwd=repo)
    assert BLOCKER not in start()
    assert BLOCKER in teammates_brief(repo, tmp_path / "one")
    session.clew("record", "fix-cart", "--close")
    commit(home, repo)
    assert teammates_brief(repo, tmp_path / "two") == ""
    # chamnan knows a section by its exact title.
    assert BLOCKER in text_of(repo) and not re.search("(?m)^## (Remaining|Blockers)$", text_of(repo))
    assert "already" in session.clew("record", "fix-cart", "--close").stdout


def test_done_on_unnamed_work_hides_its_record(claude, start):
    work.do(claude).clew("record", "--blockers", BLOCKER)
    assert "--close" in claude.clew("done").stdout
    assert BLOCKER not in start()


def test_an_old_session_of_the_same_name_hides_nothing(session, home, put, start):
    session.clew("done")
    os.utime(home.vault / "Sessions/fix-cart/_index.md", (1e9, 1e9))
    put(f"{day()}-cart.md", record(branch="main session=fix-cart"))
    assert BLOCKER in start()


def test_nothing_private_reaches_the_disk(claude, home, repo):
    claude.ask("Get the import to run")
    script = f"cat > {repo}/job.py <<'E'\nimport hidden_module\nE\npython {repo}/job.py"
    claude.shell(script, "Error: postgres://app@db7.corp.internal/x refused in /home/dana/job", code=1)
    pasted = "Keep it small:\n```python\ndef a():\n    b()\n    c()\n```"
    claude.clew("start", "import", "--goal", "Reach db7.corp.internal", "--next", "Write to dana@acme.io")
    claude.clew("save", "--decision", pasted)
    claude.clew("record", "--done", credentials.TEXT, "--files", "ECONNREFUSED 127.0.0.1:5432")
    text = text_of(repo) + records_of(repo)[0].name
    assert not credentials.leaked(text)
    for private in ("db7", "dana", str(home.path), "hidden_module", "def a"):
        assert private not in text
    assert "`python job.py`" in text and "ECONNREFUSED 127.0.0.1:5432" in text and "Keep it small" in text


@pytest.mark.parametrize(
    "pasted", ["User: why?\nAssistant: because.", "```js\nconst a = 1;\nconst b = 2;\nexport { a, b };\n```"]
)
def test_pasted_text_is_refused(home, repo, pasted):
    said = home.clew("record", "--title", "Cart", "--remaining", pasted, cwd=repo, code=2).stderr
    assert "nothing was written" in said and not (repo / ".chamnan").exists()


def test_the_writers_words_stay_words(home, repo):
    words = "One\n## Blockers\n```\n<!-- clew session=other -->"
    home.clew(
        "record",
        "--title",
        "Remaining",
        "--remaining",
        words,
        "--remaining=- a1\n- b2",
        "--files",
        "x",
        cwd=repo,
    )
    (listed,) = home.json("record", "--list", cwd=repo)
    assert listed["blockers"] == [] and listed["remaining"][1:] == ["a1", "b2"]
    assert listed["remaining"][0].startswith("One\n## Blockers")


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("../../Café: the Déjà-vu", "cafe-the-deja-vu"),
        ("แก้ไขตะกร้า", "session"),
        ("A title that goes on for rather longer than fits", "a-title-that-goes-on-for-rather-longer"),
    ],
)
def test_names_are_those_chamnan_would_give(home, repo, title, slug):
    for step in ("One", "Two"):
        home.clew("record", "--title", title, "--remaining", step, cwd=repo)
    assert [path.name for path in records_of(repo)] == [f"{day()}-{slug}.md"]


def test_it_never_guesses_whose_record_it_is(home, repo):
    assert "--title" in home.clew("record", "--remaining", "Something", cwd=repo, code=2).stderr
    assert "name it" in home.clew("record", "--close", cwd=repo, code=2).stderr
    assert "no record" in home.clew("record", "nonesuch", cwd=repo, code=1).stderr


def test_a_dry_run_writes_nothing(session, repo):
    assert "Use Decimal in src/cart.py" in session.clew("record", "--dry-run").stdout
    assert not (repo / ".chamnan").exists()


def test_over_mcp(session, home, repo):
    with serving(home, repo) as mcp:
        assert "Wrote" in mcp.call("record", caller=session, blockers=[BLOCKER])
        assert "nothing to mend" in mcp.call("record", caller=session, check=True)
        mcp.call("record", caller=session, state="-", fails=True)
        assert "Closed" in mcp.call("record", thread="fix-cart", close=True)
    assert BLOCKER in text_of(repo) and "Use Decimal" in text_of(repo)


@pytest.mark.parametrize("link", [".chamnan", ".chamnan/sessions"])
def test_a_link_is_neither_read_nor_written_nor_pruned(home, repo, start, link):
    elsewhere = home.path / "elsewhere"
    for name in ("sessions/2020-01-01-a.md", "2020-01-01-a.md", "STATE.md"):
        home.write(elsewhere / name, record())
    (repo / link).parent.mkdir(exist_ok=True)
    (repo / link).symlink_to(elsewhere)
    commit(home, repo)
    before = {path: path.read_bytes() for path in elsewhere.rglob("*") if path.is_file()}
    assert start() == ""
    assert "link" in home.clew("record", "--title", "A", "--remaining", "b", cwd=repo, code=1).stderr
    home.clew("record", "--state", "new", cwd=repo, code=None)
    home.clew("record", "a", "--close", cwd=repo, code=1)
    home.clew("groom", cwd=repo)
    assert before == {path: path.read_bytes() for path in elsewhere.rglob("*") if path.is_file()}


def test_a_linked_file_is_neither_read_nor_written(home, repo, put, start):
    private = home.write("private.md", record())
    put("README.md", "")
    for name in (f"sessions/{day()}-cart.md", "STATE.md"):
        (repo / ".chamnan" / name).symlink_to(private)
    assert start() == ""
    home.clew("record", "--title", "Cart", "--remaining", "Something", cwd=repo)
    home.clew("record", "--state", "new", cwd=repo, code=1)
    assert private.read_text() == record()


def test_work_that_goes_on_after_its_record_was_closed_reopens_it(session, repo):
    session.clew("record")
    session.clew("record", "--close")
    session.clew("save", "--next", "One more thing")
    session.clew("record")
    assert section(text_of(repo), "Remaining") == "- One more thing"


def test_a_branch_that_sounds_like_a_secret_is_no_secret(claude, home, repo):
    home.git(repo, "switch", "-qc", "fix-->auth-token")
    work.do(claude).clew("start", "api-key", "--goal", "Rotate it", "--next", REMAINING)
    claude.clew("record")
    claude.clew("record", "--check")
    assert home.json("record", "--list", cwd=repo)[0]["branch"] == "fix-->auth-token"
    assert "Record of" not in claude.start("compact")


@pytest.mark.parametrize("title", ["Cart totals", "Two  spaces", "Blockers", "Learn C #"])
def test_with_no_session_the_same_title_is_the_same_record(home, repo, title):
    for step in ("First this", "Then that"):
        home.clew("record", "--title", title, "--remaining", step, cwd=repo)
    assert section(text_of(repo), "Remaining") == "- Then that"


def test_a_terminal_is_told_which_conversations_it_could_mean(claude, home, repo):
    work.do(claude).stop()
    assert claude.id[-8:] in home.clew("record", cwd=repo, code=2).stderr


def test_work_in_another_worktree_is_outstanding_by_that_worktrees_files(home, terminal, repo):
    home.git(repo, "worktree", "add", "-q", "../side")
    agent = Claude(terminal(), home.path / "side")
    agent.start()
    agent.edit("src/cart.py")
    agent.stop()
    home.clew("record", agent.id, cwd=repo)
    assert "`src/cart.py`" in section(text_of(repo), "Remaining")


def test_backticks_in_a_name_or_a_command_stay_exact(claude, repo):
    claude.edit("a`b.py")
    claude.shell("make DAY=`date +%F`", "error: no rule for `all`", code=2)
    claude.clew("record")
    for span in ("`` a`b.py ``", "`` make DAY=`date +%F` ``", "`` error: no rule for `all` ``"):
        assert span in text_of(repo)


def test_it_says_whether_a_commit_would_share_the_record(home, repo):
    def written(title, folder=repo):
        return home.clew("record", "--title", title, "--remaining", REMAINING, cwd=folder).stdout

    assert "Commit it" in written("Plain")
    home.write(repo / ".gitignore", ".*\n")
    assert "Git ignores it" in written("Hidden")
    assert "teammates" not in written("Outside git", home.path)


def test_state_is_not_overwritten_with_the_name_of_a_file(home, repo):
    home.write(repo / "notes.md", "# State\n")
    state = home.write(repo / ".chamnan/STATE.md", "Kept\n")
    assert "--state - < notes.md" in home.clew("record", "--state", "notes.md", cwd=repo, code=2).stderr
    assert state.read_text() == "Kept\n"


@pytest.fixture
def elsewhere(home, terminal, repo, claude):
    """An agent that sees the record of fix-cart in the repository, and has neither its journal nor its vault."""
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals")
    claude.clew("record")
    return Claude(terminal(), repo, env={"CLEW_HOME": str(home.path / "other"), "CLAUDE_CONFIG_DIR": "/none"})


def test_a_teammates_record_of_other_work_with_the_same_name_is_left_alone(repo, elsewhere):
    before = text_of(repo)
    elsewhere.start(), work.do(elsewhere, "login").clew("start", "fix-cart", "--goal", "A login that works")
    elsewhere.clew("record")
    assert before in (path.read_text() for path in records_of(repo)) and len(records_of(repo)) == 2


@pytest.mark.parametrize(("goal", "is_listed"), [("A login that works", True), ("Right totals", False)])
def test_finishing_a_session_hides_a_record_from_elsewhere_only_if_the_goals_agree(
    elsewhere, goal, is_listed
):
    elsewhere.start(), elsewhere.clew("start", "fix-cart", "--goal", goal), elsewhere.clew("done")
    assert ("right-totals.md" in elsewhere.clew("record", "--list").stdout) == is_listed


def test_done_hides_the_record_although_the_goal_was_reworded(session, home, start):
    session.clew("record", "--blockers", BLOCKER)
    note = home.vault / "Sessions/fix-cart/_index.md"
    note.write_text(note.read_text().replace("Totals right to the cent", "Totals right to the penny"))
    session.clew("done")
    assert BLOCKER not in start()


def test_a_machine_without_the_evidence_does_not_empty_the_record(repo, elsewhere):
    elsewhere.start(), elsewhere.ask("Take this on")
    elsewhere.clew("start", "fix-cart", "--goal", "Right totals", "--next", "use Decimal")
    elsewhere.clew("record"), elsewhere.clew("record")
    assert "off by a cent" in section(text_of(repo), "Blockers")
    assert section(text_of(repo), "Remaining") == "- use Decimal"
    elsewhere.shell("pytest", "3 passed"), elsewhere.clew("record")
    assert "Blockers" not in text_of(repo)


def test_a_record_survives_another_remote_in_mid_conversation(home, repo, claude):
    work.do(claude).clew("record")
    home.git(repo, "remote", "set-url", "origin", "git@example.com:acme/store.git")
    claude.clew("record")
    assert "off by a cent" in section(text_of(repo), "Blockers")


def test_adding_a_blocker_keeps_the_news_of_what_moved(home, repo, start):
    home.clew("record", "--title", "Docs", "--remaining", "Rewrite README.md", cwd=repo)
    home.git(repo, "mv", "README.md", "GUIDE.md"), home.git(repo, "commit", "-qm", "Rename it")
    home.clew("record", "docs", "--blockers", "OPS-41", cwd=repo)
    assert "README.md moved to GUIDE.md" in start()
