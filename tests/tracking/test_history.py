import pytest

from tests.agents import Claude, Codex
from tests.resume.work import do
from tests.tracking.notes import finding, note
from tests.vault import sample


def picked(entry, *keys):
    return tuple(entry[key] for key in keys)


def test_a_saved_checkpoint_is_a_row(run):
    run("start login --goal 'Stop the 401'", "add note Tabs race --session login")
    run("save login --last 'Found the race' --next 'add a lock' --outcome partial --skill debug --scope auth")
    assert sample.undated(run("history")) == (
        "[clew:data]\n▸ DATE  login  partial · debug\n  Goal: Stop the 401\n  Scope: auth\n  Last: Found the race\n"
        "  Produced: 1 artifact\n  Next: add a lock\n[/clew:data]\n"
    )


def test_a_change_of_status_overtakes_an_outcome_that_it_makes_untrue(run, data):
    run("start login --goal x")
    for line, outcome in (
        ("save login --next more", "in_progress"),
        ("park login", "partial"),
        ("save login --outcome partial", "partial"),
        ("done login", "completed"),
        ("done login --outcome aborted", "aborted"),
        ("resume login", "in_progress"),
        ("done login --outcome partial", "partial"),
    ):
        run(line)
        assert data("history")[0]["outcome"] == outcome, line


def test_a_conversation_that_nobody_summarised_is_refreshed_at_each_turns_end(run, data, claude):
    do(claude).tool("Skill", {"skill": "debug"}, "Launching")
    claude.say("## Result\n**Rounding** is wrong in [cart.py](src/cart.py).\n```py\nx\n```")
    claude.stop()
    [entry] = data("history")
    assert picked(entry, "goal", "summary", "derived", "skills", "outcome", "next") == (
        "Make the cart round its totals correctly",
        "Result Rounding is wrong in cart.py.",
        True,
        ["debug"],
        "in_progress",
        "`pytest tests/test_cart.py` was failing",
    )
    assert "src/cart.py" in run(f"brief {entry['name']}")
    claude.ask("go on")
    claude.shell("pytest tests/test_cart.py", "1 passed")
    claude.say("Fixed.")
    claude.stop()
    claude.end()
    assert picked(data("history")[0], "summary", "outcome", "next") == ("Fixed.", "completed", "")


@pytest.mark.parametrize(("reply", "outcome"), [("", "aborted"), ("It still fails.", "partial")])
def test_work_that_stopped_short_says_so(data, terminal, repo, reply, outcome):
    codex = do(Codex(terminal(), repo))
    if reply:
        codex.say(reply)
    codex.stop()
    codex.terminal.kill()
    assert picked(data("history")[0], "harness", "outcome") == ("codex", outcome)


def test_conversations_of_one_piece_of_work_are_one_row(data, claude):
    do(claude).stop()
    second, _ = claude.clear()
    second.ask("Carry on with the rounding, please")
    second.clew("resume", claude.id)
    second.say("Nearly there.")
    second.stop()
    [entry] = data("history")
    assert picked(entry, "name", "goal") == (second.id[-8:], "Make the cart round its totals correctly")
    second.clew("start", "cart", "--goal", "Round right")
    [entry] = data("history")
    assert picked(entry, "name", "goal", "summary") == ("cart", "Round right", "Nearly there.")


def test_the_latest_ten_are_listed_archived_or_not(home, run, data):
    places = ("Sessions/_archive", "Sessions")
    notes = {
        f"{places[n % 2]}/s{n}/_index.md": sample.session(f"s{n}", "done", "", days=n) for n in range(12)
    }
    sample.write(home.vault, notes)
    assert [entry["name"] for entry in data("history")] == [f"s{n}" for n in range(10)]
    assert run("history -n 3").endswith("… and 9 more; -n lists them\n")


def test_decisions_written_by_hand_count_once_and_outlast_a_checkpoint(run, data):
    def decisions():
        return [each["title"] for each in data("timeline")[0]["artifacts"]]

    run(
        "add project Shop",
        "start idle --goal x",
        "start login --goal x",
        "add decision Use a lock --session login",
    )
    run("save login --decision 'Use a lock' --decision 'Keep v1' --log '**DECISION** No retries' --log other")
    assert sorted(decisions()) == ["Keep v1", "No retries", "Use a lock"]
    run("checkpoint login --log all --decision all --summary Locks")
    assert sorted(decisions()) == ["Keep v1", "No retries", "Use a lock"]
    assert "idle" not in run("timeline")


def test_the_timeline_has_commits_until_they_are_forgotten(run, claude):
    claude.ask("Commit the fix to the cart")
    claude.shell('git commit -m "Round once"', "[main 3f9c1ab] Round once")
    claude.stop()
    assert "• Commit: 3f9c1ab Round once" in run("timeline")
    run(f"forget --conversation {claude.id}")
    assert run("timeline").startswith("No artifacts or commits")


def test_recent_has_a_week_of_decisions_and_severe_findings(home, run, data):
    notes = {
        "Sessions/new/_index.md": sample.session("new", project="", days=6),
        "Sessions/old/_index.md": sample.session("old", project="", days=8),
        "Artifacts/Findings/high.md": finding("High one", "S2", 6, session="new"),
        "Artifacts/Findings/low.md": finding("Low one", "S4", 6, session="new"),
        "Artifacts/Findings/older.md": finding("Older one", "S1", 8, session="old"),
        "Artifacts/Notes/aside.md": note("An aside", session="new", date=sample.ago(6)),
    }
    sample.write(home.vault, notes)
    [entry] = data("recent")["sessions"]
    assert [each["title"] for each in entry["artifacts"]] == ["use a queue", "High one"]
    said = run("recent")
    assert said.count("High one") == 1
    assert said.endswith("▸ Other open findings\n  • Finding (S1, open): Older one [older]\n[/clew:data]\n")
    assert len(data("recent --days 9")["sessions"]) == 2


def test_listings_keep_to_this_repository_and_its_projects(home, run, data, terminal):
    blog, api = home.repo("blog"), home.repo("api")
    run("add project Shop --repo shop --repo api", "start cart --goal x")
    run("start orders --goal x", "add finding Orders leak --severity S1", cwd=api)
    run("start post --goal x", "add finding Feed leaks --severity S1", cwd=blog)
    elsewhere = do(Claude(terminal(), blog))
    elsewhere.stop()
    assert {entry["name"] for entry in data("history")} == {"cart", "orders"}
    assert [each["title"] for each in data("recent")["findings"]] == ["Orders leak"]
    assert "Feed" not in run("timeline")
    assert {entry["name"] for entry in data("history --all")} == {"cart", "orders", "post", elsewhere.id[-8:]}


def test_all_stops_at_the_vault(home, run, data, terminal):
    registry = '[vault.own]\npath = "~/own"\n[vault.work]\npath = "~/work"\nmatch_owners = "acme"\n'
    home.write(".config/vaultmem/config.toml", registry)
    diary = home.repo("diary")
    private = do(Claude(terminal(), diary), "diary")
    private.stop()
    run("start private --goal x", "add decision Diary stays private", cwd=diary)
    assert data("history --all") == data("timeline --all") == data("recent --all")["sessions"] == []
    assert "diary" not in (home.path / run("report --all").strip()).read_text()
    assert len(data("history --all -v own")) == 2


def test_looking_makes_no_store(home, run):
    run("history", "timeline", "recent")
    assert not home.data.exists()


def test_every_real_conversation_has_a_row(home, real_files):
    [transcripts] = real_files.glob("**/transcripts")
    held = int(home.clew("ingest", transcripts).stdout.split("holds ")[1].split()[0])
    entries = home.json("history", "--all", "-n", "1000")
    assert len(entries) == held
    assert sum(bool(entry["goal"] and entry["summary"]) for entry in entries) > 0.8 * held


def test_each_part_of_a_conversation_counts_with_the_session_that_it_was_for(data, claude):
    claude.ask("Make the cart round its totals correctly")
    claude.clew("add", "note", "Totals are floats")
    claude.edit("src/cart.py")
    claude.shell("git commit -m 'Round totals'", "[main 1a2b3c4] Round totals")
    claude.say("Totals now round half up.")
    claude.clew("start", "cart", "--goal", "Round totals")
    claude.ask("Now look into why logging in fails")
    claude.clew("start", "login", "--goal", "Stop the 401")
    claude.say("Two tabs race.")
    claude.stop()
    assert {each["name"]: picked(each, "summary", "conversation") for each in data("history")} == {
        "cart": ("Totals now round half up.", claude.id),
        "login": ("Two tabs race.", claude.id),
    }
    [produced] = data("timeline")
    assert (produced["name"], len(produced["artifacts"]), len(produced["commits"])) == ("cart", 1, 1)


def test_unnamed_work_that_was_finished_keeps_its_row(data, claude):
    claude.ask("Make the cart round its totals correctly")
    claude.say("Totals now round half up.")
    claude.clew("done")
    claude.ask("Now look into why logging in fails")
    claude.say("Two tabs race.")
    claude.stop()
    assert [picked(each, "goal", "summary", "outcome") for each in data("history")] == [
        ("Now look into why logging in fails", "Two tabs race.", "in_progress"),
        ("Make the cart round its totals correctly", "Totals now round half up.", "completed"),
    ]
