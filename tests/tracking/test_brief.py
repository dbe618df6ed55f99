import apsw
import pytest

from tests.agents import Claude
from tests.resume.work import do, holds
from tests.tracking.notes import finding, in_days, note, task
from tests.vault import sample


@pytest.fixture
def fresh(terminal, repo):
    def brief(**options):
        conversation = Claude(terminal(), repo, **options)
        said = conversation.start()
        conversation.terminal.kill()
        return said

    return brief


def tracked(many=1):
    notes = sample.notes()
    for n in range(many):
        notes[f"Artifacts/Findings/f{n}.md"] = finding(f"Refund {n} is paid twice", days=n, project="Shop")
        notes[f"Milestones/Beta {n}.md"] = note(
            "Beta", "## Work\n[[shipped]] [[login]]\n", target_date=in_days(9 + n)
        )
        notes[f"Tasks/drop-v{n}.md"] = task("drop", gate="clients have moved", gate_date=in_days(3))
    return notes


def test_a_start_is_told_of_findings_sessions_milestones_and_gates(home, fresh):
    sample.write(home.vault, tracked())
    said = fresh()
    assert "Open findings:\n- S1 Refund 0 is paid twice\n" in said
    assert (
        "Recent sessions:\n- login: wrote tests · Next: ship it\n- shipped (completed, 2 days ago): wrote tests\n"
        in said
    )
    assert "Milestones: Beta 0 (1/2 done, due in 9 days)\n" in said
    assert "Gates near: drop-v0 (due in 3 days): clients have moved\n" in said


def test_it_is_silent_on_what_is_settled_minor_far_off_or_anothers(home, fresh):
    notes = {
        "Artifacts/Findings/a.md": finding("Resolved", status="resolved"),
        "Artifacts/Findings/b.md": finding("Minor", "S3"),
        "Artifacts/Findings/c.md": finding("Another's", repos="[blog]"),
        "Milestones/Later.md": note("Later", status="planned"),
        "Milestones/Theirs.md": note("Theirs", project="Blog"),
        "Tasks/far.md": task("far", gate_date=in_days(40)),
    }
    sample.write(home.vault, notes)
    assert fresh() == ""


def test_unnamed_work_is_a_recent_session_once_it_has_changed_something_and_ended(
    home, repo, terminal, fresh
):
    question, headless = (
        Claude(terminal(), repo),
        Claude(terminal(), repo, env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}),
    )
    question.ask("What does the cart module do?")
    worker = Claude(terminal(), repo)
    for each, topic in ((worker, "cart"), (headless, "tax")):
        each.start()
        each.ask(f"Make the {topic} round its totals")
        each.edit(f"{topic}.py")
    home.git(repo, "add", ".")
    home.git(repo, "commit", "-m", "Round")
    for each in (question, worker, headless):
        each.say("Done.")
        each.stop()
    question.end()
    headless.end()
    assert "Recent sessions" not in fresh()
    worker.end()
    assert (
        f"Recent sessions:\n- {worker.id[-8:]} (just now): Make the cart round its totals\n[/clew:data]"
        in fresh()
    )


@pytest.mark.parametrize("ending", ["park", "done"])
def test_a_session_that_has_just_ended_is_told_once(claude, fresh, ending):
    claude.ask("Stop the 401 at login")
    claude.clew("start", "login", "--goal", "Stop the 401")
    claude.clew(ending, "--last", "Refresh now takes a lock", "--next", "ship it")
    claude.end()
    assert fresh().count("Refresh now takes a lock") == 1


def test_a_session_stays_recent_in_the_archive(home, run, claude, fresh):
    claude.ask("Stop the 401 at login")
    claude.clew("start", "login", "--goal", "Stop the 401")
    claude.clew("save", "--last", "Refresh now takes a lock")
    claude.clew("done")
    claude.end()
    # For its first half hour, the summary that was shared with other agents speaks for it.
    apsw.Connection(str(home.data / "bridge-main.db")).execute("UPDATE bridge_messages SET at = at - 3600")
    run("groom")
    assert "- login (completed, just now): Refresh now takes a lock" in fresh()


def test_a_compacted_conversation_is_told_only_of_findings(home, claude):
    sample.write(home.vault, tracked())
    said = do(claude).start("compact")
    assert "S1 Refund 0" in said
    assert not any(heading in said for heading in ("Recent sessions", "Milestones", "Gates"))


@pytest.fixture
def everything(home, repo, terminal):
    """A crashed session to offer, with every kind of surrounding, and too many of most."""
    sample.write(home.vault, tracked(many=40))
    home.write(repo / ".chamnan/STATE.md", "# State\n" + "".join(f"- staging fact {n}\n" for n in range(60)))
    home.write(repo / "docs/session-stash/2026-03-14_09-30-ledger/AGENTS.md", "")
    crashed = Claude(terminal(), repo)
    crashed.start()
    crashed.clew("start", "cart", "--goal", "Totals right to the cent", "--next", "use Decimal")
    for n in range(60):
        crashed.edit(f"src/pricing/rules/rule_{n}.py", f"def apply_rule_{n}(): ...\n")
    do(crashed).stop()
    crashed.terminal.kill()
    peer = Claude(terminal(), repo)
    peer.start()
    peer.ask("Translate the footer into French")
    peer.edit("footer.html")
    peer.stop()
    return peer


def test_with_everything_at_once_each_part_has_its_place_inside_the_budget(everything, fresh):
    said = fresh()
    assert len(said.encode()) <= 3000
    assert holds(said)
    order = ("Next: use Decimal", everything.id[-8:], "S1 Refund 0", "ledger", "STATE.md", "Sessions — ")
    order += ("Recent sessions:", "Milestones: Beta 0", "Gates near: drop-v0")
    assert all(part in said for part in order), said
    assert sorted(order, key=said.index) == list(order)
    assert "40 in all" in said
    assert (
        said.count("Totals right to the cent")
        == said.count("use Decimal")
        == said.count("Translate the")
        == 1
    )


@pytest.mark.parametrize("budget", [500, 1200, 9000])
def test_any_budget_holds_and_keeps_the_next_step(everything, run, budget):
    said = run(f"brief --budget {budget}")
    assert len(said.encode()) <= budget
    assert "Next: use Decimal" in said
