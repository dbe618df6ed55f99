"""Which work a conversation continues."""

import shutil
import time

import apsw
import pytest

from tests.agents import Claude, Codex
from tests.resume import work

DAY = 86400


def crashed(terminal, repo, topic="cart", agent=Claude, **options):
    conversation = agent(terminal(), repo, **options)
    conversation.start()
    work.do(conversation, topic).terminal.kill()
    return conversation


def fresh_brief(terminal, cwd, **options):
    return Claude(terminal(), cwd, **options).start()


def test_a_first_start_is_silent(terminal, repo, agent):
    assert agent(terminal(), repo).fire("SessionStart", source="startup") == {}


@pytest.mark.parametrize("source", ["compact", "resume"])
def test_a_conversation_gets_its_own_evidence_and_not_its_neighbours(terminal, repo, agent, source):
    mine, theirs = agent(terminal(), repo), agent(terminal(), repo)
    mine.start(), theirs.start()
    work.do(mine), work.do(theirs, "invoice").stop()
    brief = mine.start(source)
    assert work.holds(brief)
    assert "AssertionError: invoice" not in brief


@pytest.mark.parametrize("successor", [Claude, Codex])
def test_work_that_died_without_a_hook_is_offered(terminal, repo, agent, successor):
    crashed(terminal, repo, agent=agent)
    assert work.holds(successor(terminal(), repo).start())


def test_work_for_which_no_hook_ever_fired_is_offered(terminal, repo, agent):
    work.do(agent(terminal(), repo))
    assert work.holds(fresh_brief(terminal, repo))


def test_a_subfolder_is_the_same_worktree(terminal, repo):
    crashed(terminal, repo)
    assert work.holds(fresh_brief(terminal, repo / "src"))


def test_live_work_is_not_offered(terminal, repo, claude):
    work.do(claude).stop()
    assert "AssertionError" not in fresh_brief(terminal, repo)


def test_the_latest_is_offered_and_the_other_is_a_line(terminal, repo):
    older = crashed(terminal, repo, "invoice", age=600)
    crashed(terminal, repo)
    brief = fresh_brief(terminal, repo)
    assert work.holds(brief)
    assert older.id[-8:] in brief and "AssertionError: invoice" not in brief


def test_work_on_another_branch_or_worktree_is_only_a_line(home, terminal, repo):
    dead = crashed(terminal, repo)
    home.git(repo, "worktree", "add", "-q", "-b", "elsewhere", home.path / "second")
    home.git(repo, "switch", "-qc", "other")
    for folder in (repo, home.path / "second"):
        brief = fresh_brief(terminal, folder)
        assert dead.id[-8:] in brief and "AssertionError" not in brief


def test_work_in_another_repository_or_older_than_three_days_is_not_mentioned(home, terminal, repo):
    crashed(terminal, home.repo("other"))
    crashed(terminal, repo, age=4 * DAY)
    assert fresh_brief(terminal, repo) == ""


def test_work_is_unfinished_until_its_edits_are_committed(home, terminal, repo, claude):
    claude.ask("Add the cart module to the shop")
    claude.edit("src/cart.py")
    claude.say("Added.")
    claude.end()
    assert "src/cart.py" in fresh_brief(terminal, repo)
    home.git(repo, "add", ".")
    home.git(repo, "commit", "-qm", "Add cart")
    assert "src/cart.py" not in fresh_brief(terminal, repo)


def test_many_quick_questions_do_not_bury_unfinished_work(terminal, repo, claude):
    crashed(terminal, repo, age=600)
    for number in range(12):
        quick = Claude(claude.terminal, repo)
        quick.ask(f"What does option {number} of the linter do?"), quick.say("It sorts imports.")
    assert work.holds(fresh_brief(terminal, repo))


def test_done_ends_the_offers_of_unnamed_work(home, terminal, repo):
    dead = crashed(terminal, repo)
    home.clew("done", dead.id, cwd=repo)
    assert fresh_brief(terminal, repo) == ""


def test_resuming_unnamed_work_keeps_it_through_a_compaction_and_from_others(terminal, repo):
    dead = crashed(terminal, repo)
    successor = Codex(terminal(), repo)
    successor.start()
    assert work.holds(successor.clew("resume", dead.id[-8:]).stdout)
    assert "AssertionError" not in fresh_brief(terminal, repo)
    assert work.holds(successor.start("compact"))


def test_a_headless_run_is_captured_but_neither_offers_nor_is_offered(home, terminal, repo):
    headless = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
    script = crashed(terminal, repo, "invoice", env=headless)
    assert fresh_brief(terminal, repo) == ""
    assert work.holds(home.clew("brief", script.id, cwd=repo).stdout, "invoice")
    crashed(terminal, repo)
    assert fresh_brief(terminal, repo, env=headless) == ""
    assert work.holds(fresh_brief(terminal, repo, env=headless | {"CLEW": "on"}))


def test_a_run_with_clew_off_is_told_nothing_and_never_read(home, terminal, repo):
    crashed(terminal, repo, "invoice", age=DAY)
    private = Claude(terminal(), repo, env={"CLEW": "off"})
    assert private.start() == ""
    work.do(private).stop()
    home.clew("ingest")
    assert b"off by a cent" in work.stored_bytes(home) and b"cart" not in work.stored_bytes(home)

    private.env = {}
    private.start("resume")
    work.do(private, "refund")
    brief = private.start("compact")
    assert work.holds(brief, "refund") and "cart" not in brief


def test_clear_gives_each_terminal_its_own_earlier_work(terminal, repo, claude):
    other = Claude(terminal(), repo)
    other.start()
    work.do(claude), work.do(other, "invoice")
    _, mine = claude.clear()
    _, theirs = other.clear()
    assert work.holds(mine) and "AssertionError: invoice" not in mine
    assert work.holds(theirs, "invoice") and "AssertionError: cart" not in theirs
    assert "may have dropped" in mine


def test_clear_looks_through_empty_conversations_and_inherits_the_session(home, claude):
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals")
    empty, _ = claude.clear()
    third, brief = empty.clear()
    assert work.holds(brief) and "Session fix-cart" in brief
    third.clew("save", "--next", "use Decimal")
    assert "use Decimal" in home.clew("bookmark", "fix-cart").stdout


def test_resume_none_drops_the_inherited_session(claude):
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals")
    successor, _ = claude.clear()
    successor.clew("resume", "--none")
    assert "no session yet" in successor.clew("save", "--next", "x", code=1).stderr


@pytest.mark.parametrize("ending", ["park", "done"])
def test_clear_after_parking_or_finishing_is_a_fresh_start(claude, ending):
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals")
    claude.clew(ending, "--next", "use Decimal")
    successor, brief = claude.clear()
    assert work.holds(brief) == (ending == "park")
    assert "may have dropped" not in brief
    successor.clew("save", "--next", "x", code=1)


def test_a_fork_that_copies_records_keeps_the_session_and_counts_nothing_twice(home, terminal, repo, claude):
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals")
    fork = Claude(terminal(), repo)
    fork.path.write_text(claude.path.read_text().replace(claude.id, fork.id))
    brief = fork.start("fork")
    assert work.holds(brief) and "Session fix-cart" in brief
    journal = apsw.Connection(str(home.data / "journal.db"))
    assert journal.execute("SELECT count(*) FROM events WHERE kind = 'command' AND NOT inherited").get == 1


def test_a_fork_that_copies_nothing_gets_the_history_up_to_the_fork(terminal, repo):
    parent = work.do(Codex(terminal(), repo))
    fork = Codex(terminal(), repo, meta={"forked_from_id": parent.id})
    parent.edit("src/later.py")
    brief = fork.start("fork")
    assert work.holds(brief) and "later.py" not in brief


def test_a_fork_whose_transcript_is_not_written_yet_gets_its_origin_and_no_offer(terminal, repo, claude):
    work.do(claude).stop()
    crashed(terminal, repo, "invoice")
    assert work.holds(Claude(terminal("--resume", claude.id, "--fork-session"), repo).start("fork"))

    unknown = Claude(terminal("--continue", "--fork-session"), repo)
    assert unknown.start("fork") == ""
    unknown.path.write_text(claude.path.read_text().replace(claude.id, unknown.id))
    assert work.holds(unknown.hook("UserPromptSubmit", prompt="go on"))


@pytest.mark.parametrize("start", ["clear", "startup"])
@pytest.mark.parametrize(
    ("asked", "edited", "goes_on"),
    [
        ("weiter", None, True),
        ("Please continue where we left off.", None, True),
        ("go on", "src/money.py", True),
        ("Use Decimal for the amounts instead", "src/cart.py", True),
        ("fix login", "src/login.py", False),
        ("Continue with the login page", None, False),
    ],
)
def test_going_on_with_shown_work_keeps_its_history_with_no_command(claude, start, asked, edited, goes_on):
    work.do(claude).end()
    successor = Claude(claude.terminal, claude.cwd)
    successor.start(start)
    successor.ask(asked)
    if edited:
        successor.edit(edited)
    assert ("Make the cart round" in successor.start("compact")) == goes_on


@pytest.mark.parametrize("named", [True, False])
def test_work_after_done_is_new_work_and_thanks_is_none(terminal, repo, claude, named):
    work.do(claude)
    if named:
        claude.clew("start", "fix-cart", "--goal", "Right totals")
    claude.clew("done")
    (
        claude.hook("UserPromptSubmit", prompt="thanks"),
        claude.ask("thanks"),
        claude.say("Welcome."),
        claude.end(),
    )
    assert "AssertionError" not in fresh_brief(terminal, repo)
    work.do(claude, "login")
    brief = fresh_brief(terminal, repo)
    assert work.holds(brief, "login") and "src/cart.py" not in brief


def test_evidence_stays_with_the_session_that_it_was_for(home, claude):
    home.clew("start", "login", "--goal", "Fix login")
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals")
    claude.ask("Leave that, and go back to the login work")
    claude.clew("resume", "login")
    work.do(claude, "login").clew("save", "--next", "retry")
    cart, login = (home.clew("brief", thread, cwd=claude.cwd).stdout for thread in ("fix-cart", "login"))
    assert work.holds(cart) and "src/login.py" not in cart
    assert work.holds(login, "login") and "go back to the login" in login and "src/cart.py" not in login


@pytest.mark.parametrize(
    ("asked", "ends_it"), [("carry on and finish that", True), ("deploy staging", False)]
)
@pytest.mark.parametrize("named", [True, False])
def test_done_ends_the_work_that_was_shown_only_after_a_go_on(terminal, repo, claude, asked, ends_it, named):
    successor, _ = work.do(claude).clear()
    successor.ask(asked)
    if named:
        successor.clew("start", "next-thing", "--goal", "Whatever was asked")
    successor.clew("done"), successor.say("Done."), successor.end()
    assert ("Make the cart round" in fresh_brief(terminal, repo)) != ends_it


def test_work_that_was_really_continued_stays_when_its_session_is_resumed(home, repo, claude):
    home.clew("start", "fix-cart", "--goal", "Right totals", cwd=repo)
    successor, _ = work.do(claude).clear()
    successor.ask("go on"), successor.edit("src/cart.py"), successor.clew("resume", "fix-cart")
    assert work.holds(successor.start("compact"))


@pytest.mark.parametrize("left_by", ["clear", "park"])
def test_other_work_that_is_named_late_does_not_go_to_the_old_session(home, repo, claude, left_by):
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals")
    if left_by == "clear":
        claude, _ = claude.clear()
        work.do(claude, "invoice")
    else:
        claude.clew("park", "--next", "use Decimal")
        work.do(claude, "invoice").ask("Give this work a name")
    claude.clew("start", "fix-invoice", "--goal", "Right invoices")
    cart, invoice = (home.clew("brief", name, cwd=repo).stdout for name in ("fix-cart", "fix-invoice"))
    assert work.holds(cart) and "invoice" not in cart
    assert work.holds(invoice, "invoice") and "cart" not in invoice


def test_work_that_was_resumed_by_mistake_stays_out_of_the_right_session(home, terminal, repo, claude):
    wrong = crashed(terminal, repo)
    home.clew("start", "fix-invoice", "--goal", "Right invoices", cwd=repo)
    claude.clew("resume", wrong.id), claude.clew("resume", "fix-invoice")
    assert "src/cart.py" not in claude.start("compact")


def test_saving_to_anothers_session_does_not_join_it(home, terminal, repo, claude):
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals")
    other = Claude(terminal(), repo)
    other.start()
    work.do(other, "login").clew("save", "fix-cart", "--log", "for your information")
    assert "login" not in (home.vault / "Sessions/fix-cart/_index.md").read_text()
    assert "Session fix-cart" not in other.clear()[1]


def test_work_survives_git_init_and_a_first_remote(home, terminal):
    folder = home.write("new/notes.txt", "").parent
    crashed(terminal, folder)
    for command in (["init", "-q"], ["remote", "add", "origin", "git@example.com:acme/new.git"]):
        home.git(folder, *command)
        assert work.holds(home.clew("brief", cwd=folder).stdout)


def test_work_survives_a_renamed_remote(home, terminal, repo):
    crashed(terminal, repo)
    home.clew("ingest")
    home.git(repo, "remote", "set-url", "origin", "git@example.com:acme/store.git")
    assert work.holds(fresh_brief(terminal, repo))


@pytest.mark.parametrize("remote", [None, "git@example.com:acme/draft.git"])
def test_work_survives_a_moved_folder(home, terminal, remote):
    folder = home.repo("draft", remote)
    crashed(terminal, folder)
    home.clew("ingest")
    assert work.holds(fresh_brief(terminal, folder.rename(home.path / "product")))


def test_another_repository_cloned_into_the_same_folder_gets_none_of_its_work(home, terminal, repo):
    crashed(terminal, repo)
    home.clew("ingest")
    shutil.rmtree(repo)
    assert fresh_brief(terminal, home.repo("shop", remote="git@example.com:me/blog.git")) == ""


def test_a_bare_go_on_is_no_second_piece_of_unfinished_work(terminal, repo):
    crashed(terminal, repo)
    successor = Claude(terminal(), repo)
    successor.start(), successor.ask("go on"), successor.say("Looking."), successor.end()
    crashed(terminal, repo, "invoice")
    _, _, others = fresh_brief(terminal, repo).partition("Other unfinished work here:\n")
    assert others.startswith(f"- {successor.id[-8:]} (main, just now): Make the cart round")
    assert others.count("Make the cart round") == 1


def test_a_namesake_of_another_owner_is_another_repository(home, terminal, claude):
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals", "--next", "use Decimal")
    claude.end()
    assert "AssertionError" not in fresh_brief(
        terminal, home.repo("mine/shop", remote="git@example.com:me/shop")
    )


def test_resuming_elsewhere_or_by_script_does_not_rewrite_where_the_work_was(home, terminal, repo, claude):
    work.do(claude).stop()
    home.git(repo, "switch", "-qc", "other")
    claude.env = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
    assert "the branch is now other, not main" in claude.start("resume")
    claude.end()
    home.git(repo, "switch", "-q", "main")
    assert work.holds(fresh_brief(terminal, repo))


def test_work_that_moves_into_a_worktree_is_offered_there(home, terminal, repo, claude):
    claude.ask("Use a worktree for the next change")
    home.git(repo, "worktree", "add", "-q", "-b", "side", home.path / "side")
    claude.cwd, claude.branch = home.path / "side", "side"
    claude.hook("UserPromptSubmit", prompt="go")
    work.do(claude).terminal.kill()
    assert work.holds(fresh_brief(terminal, home.path / "side"))


def test_a_start_reads_no_other_repositorys_transcripts(home, terminal, repo):
    work.do(Codex(terminal(), home.repo("other")), "falcon")
    fresh_brief(terminal, repo)
    assert b"falcon" not in work.stored_bytes(home)


class TestDaemon:
    """Codex runs every terminal's hooks in one process."""

    @pytest.fixture
    def daemon(self, terminal):
        return terminal("app-server")

    def working(self, daemon, repo, topic):
        conversation = Codex(daemon, repo)
        conversation.start()
        work.do(conversation, topic).stop()
        return conversation

    def test_the_only_open_conversation_is_the_predecessor(self, daemon, repo):
        self.working(daemon, repo, "invoice").end()
        self.working(daemon, repo, "cart")
        assert work.holds(Codex(daemon, repo).start("clear"))

    def test_several_get_a_line_each_and_no_binding(self, daemon, repo):
        first, second = self.working(daemon, repo, "cart"), self.working(daemon, repo, "invoice")
        first.clew("start", "fix-cart", "--goal", "Right totals")
        cleared = Codex(daemon, repo)
        brief = cleared.start("clear")
        assert first.id[-8:] in brief and second.id[-8:] in brief and "AssertionError" not in brief
        cleared.clew("save", "--next", "x", code=1)

    def test_one_that_ended_after_the_clear_is_still_a_candidate(self, daemon, repo):
        left = self.working(daemon, repo, "cart")
        self.working(daemon, repo, "invoice")
        cleared = Codex(daemon, repo)
        time.sleep(0.01)
        left.end()
        assert "AssertionError" not in cleared.start("clear")

    def test_a_terminal_cleared_before_its_first_prompt_does_not_get_the_others_work(
        self, home, daemon, repo
    ):
        self.working(daemon, repo, "cart")
        home.write(f".codex/thread-writer-locks/{Codex(daemon, repo, age=5).id}.lock", "")
        assert "AssertionError" not in Codex(daemon, repo).start("clear")

    def test_the_daemons_log_settles_it(self, home, daemon, repo):
        first, second = self.working(daemon, repo, "cart"), self.working(daemon, repo, "invoice")
        cleared = Codex(daemon, repo)
        log = apsw.Connection(str(home.path / ".codex/logs_2.sqlite"))
        log.execute("CREATE TABLE logs (process_uuid, thread_id, feedback_log_body)")
        for conversation, connection in ((first, 1), (second, 12), (cleared, 1)):
            line = f"thread/start app_server.connection_id={connection} ok"
            log.execute("INSERT INTO logs VALUES ('pid:1', ?, ?)", (conversation.id, line))
        brief = cleared.start("clear")
        assert work.holds(brief) and "AssertionError: invoice" not in brief
