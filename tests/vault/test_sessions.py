import json
import os
import re
import time

import pytest

from clew.cli import parser
from clew.errors import ClewError
from clew.here import Here
from clew.vault import lifecycle, registry, sessions
from clew.vault.changes import Changes
from clew.vault.sessions import GitRow
from tests import credentials
from tests.vault import sample

LOGIN, SHOP = "Sessions/login/_index.md", "Projects/🟢 Shop.md"


def test_with_no_vault_reading_finds_nothing_and_makes_nothing(home):
    assert home.clew("sessions").stdout.startswith(
        "Sessions — none yet\n→ resume #, new <name>, or skip\nAGENT "
    )
    assert home.clew("status").stdout == home.clew("nudge").stdout == home.clew("worktrees").stdout == ""
    assert home.clew("next").stdout.startswith("No tasks yet")
    assert home.clew("groom").stdout == "Nothing to archive.\n"
    assert home.json("projects") == home.json("worktrees") == []
    assert "no such session: x" in home.clew("bookmark", "x", code=1).stderr
    assert not home.vault.exists()


def test_the_picker_groups_by_project_and_counts_what_is_due(home, shop):
    more = {
        "loose": sample.session("loose", project="", days=8),
        "old": sample.session("old", "parked", "Alpha", 3),
    }
    sample.write(shop, {f"Sessions/{name}/_index.md": text for name, text in more.items()})
    assert home.clew("sessions").stdout.splitlines()[:3] == [
        "Sessions — Vault: Shop: 1 login(0d·active) · 2 audit(30d·parked) Alpha: 3 old(3d·parked)"
        " (no project): 4 loose(8d·active)",
        "→ resume #, new <name>, or skip",
        "⚠ Vault: 1 done to archive, 1 parked cold >21d, 1 active stale >7d, 1 task stale >14d — run `clew groom`",
    ]


def test_old_sessions_do_not_hide_todays(home, shop):
    sample.write(
        shop, {f"Sessions/a{n}/_index.md": sample.session(f"a{n}", project="A", days=365) for n in range(7)}
    )
    first_line = home.clew("sessions").stdout.splitlines()[0]
    assert "login(0d·active)" in first_line
    assert first_line.endswith("… 3 more (clew sessions --all)")
    assert len(home.json("sessions", "--all")) == 10


def test_numbers_are_unique_across_vaults_and_the_directive_is_configurable(home):
    for name in ("a", "b"):
        sample.write(home.path / name, {f"Log/in-{name}/_index.md": sample.session(f"in-{name}")})
    tables = "".join(f'[vault.{name}]\npath = "~/{name}"\nsessions = "Log"\n' for name in "ab")
    home.write(".config/vaultmem/config.toml", f'[defaults]\ndirective_file = "~/say"\n{tables}')
    home.write("say", "Ask me first.\n")
    listed = home.json("sessions")
    assert [(each["number"], each["vault"], each["thread"]) for each in listed] == [
        (1, "a", "in-a"),
        (7, "b", "in-b"),
    ]
    assert home.clew("sessions").stdout.endswith("or skip\nAsk me first.\n")
    assert "finish in-b" in home.clew("resume", "7").stdout


def test_bookmark_prints_both_sections_whole(home, shop):
    text = sample.session("login")
    sections = text[text.index("## Bookmark") : text.index("\n## Work log")]
    assert home.clew("bookmark", "login").stdout == f"▸ Bookmark: login\n{sections}"


def test_worktrees(home, shop):
    assert home.clew("worktrees").stdout == "login  shop  work/login  #12  [open]\n"
    home.clew("groom")
    assert home.clew("worktrees", "shipped", "--format", "json").stdout == (
        '[{"thread":"shipped","repo":"shop","worktree":"work/shipped","pr":"#12","state":"open"}]\n'
    )
    home.clew("start", "bare", "--goal", "x")
    assert "no Git state rows" in home.clew("worktrees", "bare").stdout
    assert "--format wants cli|json" in home.clew("worktrees", "--format", "files", code=1).stderr
    home.clew("worktrees", "nobody", code=1)


def test_status_answers_to_the_name_it_is_called_by(home, shop):
    (home.path / "vaultmem").symlink_to(home.run("which", "clew").stdout.strip())
    lines = home.run(home.path / "vaultmem", "status").stdout.splitlines()
    assert lines[0] == "vaultmem: 0 indexed notes · MOCs: Payments"
    assert lines[1].startswith("  reflex:")
    assert lines[2].startswith("  ⚠ Vault: 1 done to archive")


def test_nudge_speaks_when_notes_changed_and_no_session_did(home, shop):
    def after_touching(*names):
        time.sleep(0.02)
        for name in names:
            os.utime(shop / name)
        return home.clew("nudge").stdout

    assert after_touching(SHOP) == ""
    assert "_index.md" in after_touching(SHOP)
    assert after_touching() == after_touching(SHOP, LOGIN) == ""


def test_one_save_changes_just_what_it_means_to(home, shop, repo):
    before = sample.read(shop)
    (shop / LOGIN).chmod(0o640)
    home.git(repo, "checkout", "-qb", "work/login")
    words = [
        "--next",
        "merge",
        "--log",
        "fixed",
        "--pin",
        "use UTC",
        "--pin",
        "port 5433",
        "--decision",
        "retry",
    ]
    home.clew(
        "save", "login", *words, "--state", "merged", "--replace", "STEP 2", "--with", "step two", cwd=repo
    )
    after = sample.read(shop)
    commit = home.git(repo, "rev-parse", "--short=12", "HEAD")
    expected = (
        sample.undated(before.pop(LOGIN))
        .replace("DATE\n---", f"DATE\nremote: example.com/acme/shop\ncommit: {commit}\n---")
        .replace("ship it", "merge")
        .replace("5433\n", "5433\n- use UTC\n")
        .replace("step 2", "step two")
        .replace("step 3\n", "step 3\n- DATE fixed\n")
        .replace("a queue\n", "a queue\n- retry\n")
        .replace("| open |", "| merged |")
    )
    assert sample.undated(after.pop(LOGIN)).replace(f'"{commit}"', commit) == expected
    assert after == before
    assert (shop / LOGIN).stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("words", "cause"), [("step", "3 entries hold"), ("absent", "no entry")])
def test_an_unsure_correction_saves_nothing(home, shop, words, cause):
    before = sample.read(shop)
    assert cause in home.clew("save", "login", "--log", "x", "--replace", words, "--with", "", code=1).stderr
    assert sample.read(shop) == before


def test_a_note_without_the_spine_gets_the_sections_it_needs_in_order(home, shop):
    (shop / LOGIN).write_text("Some thoughts\n\n## Decisions\n- old")
    home.clew("save", "login", "--log", "did", "--next", "go", "--decision", "new")
    assert sample.undated((shop / LOGIN).read_text()) == (
        "---\nupdated: DATE\n---\nSome thoughts\n\n## Bookmark\nNext: go\n\n## Work log\n- DATE did\n\n"
        "## Decisions\n- old\n- new\n"
    )


def test_a_save_rewrites_its_own_evidence_and_not_the_users(home, shop):
    note, vault = shop / LOGIN, registry.load().default
    theirs = sample.session("login") + "\n## Evidence\n- the dump shows a race\n"
    note.write_text(theirs)
    for lines in (["one", "two"], ["ran [[ -f x ]]"]):
        lifecycle.save(vault, "login", Changes(evidence=lines))
    ours = f"\n{sessions.EVIDENCE_MARK}\n- ran \\[[ -f x ]]\n"
    assert sample.undated(note.read_text()) == sample.undated(theirs) + ours
    assert len(sessions.read(vault, "login").evidence) == 1


def test_git_state_has_each_repositorys_present_branch_first(home, shop):
    note, vault = shop / LOGIN, registry.load().default
    note.write_text(note.read_text() + "| `shop` | `fix` (~/wt) | #13 | draft |\n")
    for row in (GitRow("shop", "fix", state="open"), GitRow("cart", "a", "#1"), GitRow("cart", "b")):
        lifecycle.save(vault, "login", Changes(git=[row]))
    assert note.read_text().endswith(
        "|\n| `shop` | `fix` (~/wt) | #13 | open |\n| shop | work/login | #12 | open |\n"
        "| cart | b |  |  |\n| cart | a | #1 |  |\n"
    )


def test_a_pull_request_stays_with_its_branch_and_can_be_updated_from_another(home, shop, repo):
    def rows_after(branch, *options):
        home.git(repo, "checkout", "-qB", branch)
        home.clew("save", "login", *options, cwd=repo)
        return [(row["worktree"], row["pr"], row["state"]) for row in home.json("worktrees", "login")]

    first = ("work/login", "#12", "merged")
    assert rows_after("main", "--state", "merged") == [("main", "", ""), first]
    assert rows_after("more", "--pr", "#13", "--state", "draft") == [("more", "#13", "draft"), first]
    url = "https://example.com/acme/shop/pull/12"
    assert rows_after("more", "--pr", url, "--state", "reverted")[1] == ("work/login", "#12", "reverted")
    assert rows_after("more", "--pr", "#14")[0] == ("more", "#14", "")
    assert len(home.json("worktrees", "login", "-n", "1")) == 1
    home.clew("park", "login")
    assert "| shop | [[login]] | more | #14 |" in (shop / "Sessions/_meta.md").read_text()


def test_a_new_session_joins_the_project_that_lists_the_repository(home, shop, repo):
    listing = sample.project("Shop", repos="acme/shop, cart").replace(
        "updated", 'moc: "[[MOC - Gone]]"\nupdated'
    )
    sample.write(shop, {SHOP: listing, "Repos/cart.md": "# cart\n"})
    home.clew("start", "tax", "--goal", "Round tax", cwd=repo)
    notes = sample.read(shop)
    assert "repos: [acme/shop, cart]\n" in notes["Sessions/tax/_index.md"]
    assert (
        "**Goal:** Round tax   **Project:** [[Shop]]   **MOCs:** MOC - Gone\n**Repos:** acme/shop, [[cart]]\n"
        in notes["Sessions/tax/_index.md"]
    )
    assert "## Sessions\n- [[tax]] — Round tax (status: active)\n" in notes[SHOP]
    home.clew("verify", shop / "Sessions/tax/_index.md")
    assert "already exists" in home.clew("start", "TAX", "--goal", "Other", code=1).stderr


def test_several_fitting_projects_are_the_operators_choice(home, shop, repo):
    home.clew("add", "project", "Cart", cwd=repo)
    question = home.clew("start", "tax", "--goal", "x", cwd=repo, code=3).stderr
    assert all(f"--project {option}" in question for option in ('"Cart"', '"Shop"', "none"))
    assert not (shop / "Sessions/tax").exists()
    assert home.json("start", "tax", "--goal", "x", "--project", "none", cwd=repo)["project"] == ""


def test_parking_updates_glyph_row_and_meta_and_lists_what_is_not_distilled(home, shop):
    assert "use a queue" in home.clew("park", "login").stdout
    notes = sample.read(shop)
    assert "status: parked   # by hand\n" in notes[LOGIN]
    assert "# 💤 login\n" in notes[LOGIN]
    assert "- [[login]] — by hand (status: parked)\n" in notes[SHOP]
    meta = sample.undated(notes["Sessions/_meta.md"])
    assert "| [[login]] | DATE | parked | finish login |\n" in meta
    assert "| shop | [[login]] | work/login | #12 | open |\n" in meta
    assert meta.endswith("## Timeline\n- DATE [[login]] parked — finish login\n")


def test_a_meta_file_written_by_hand_keeps_its_shape_and_ten_events(home, shop):
    events = "".join(f"- 2026-01-{day:02} event {day}\n" for day in range(1, 11))
    table = "## All sessions\n| Status | Name | Owner |\n|-|-|-|\n| active | login | Zoë |\n"
    sample.write(shop, {"Sessions/_meta.md": f"{table}\n## Recent parks\n{events}"})
    home.clew("park", "login")
    meta = sample.undated((shop / "Sessions/_meta.md").read_text())
    assert meta.startswith(table.replace("active | login", "parked | [[login]]"))
    assert meta.count("\n- DATE") == 10
    assert "event 1\n" not in meta


def test_an_archived_session_comes_back_when_it_is_resumed(home, shop):
    home.clew("groom")
    home.clew("resume", "shipped")
    assert "# 🟢 shipped" in (shop / "Sessions/shipped/_index.md").read_text()
    assert "[[shipped]] — by hand (active)" in (shop / SHOP).read_text()
    assert not (shop / "Sessions/_archive/shipped").exists()


def test_two_homes_on_one_vault_resume_each_others_sessions(home, tmp_path):
    other = type(home)(tmp_path / "other")
    for each in (home, other):
        each.env["VAULTMEM_VAULT"] = str(tmp_path / "synced")
    home.clew("start", "tax", "--goal", "Round tax", "--next", "try half-even")
    assert "try half-even" in other.clew("resume", "1").stdout
    other.clew("park", "tax", "--next", "ask finance")
    assert "tax(0d·parked)" in home.clew("sessions").stdout
    assert "ask finance" in home.clew("resume", "tax").stdout


def test_over_mcp_another_vault_is_neither_seen_nor_changed(home, repo):
    private = sample.read(sample.write(home.path / "private", sample.notes()))
    tables = '[vault.private]\npath = "~/private"\n[vault.work]\npath = "~/work"\nmatch_owners = "acme"\n'
    home.write(".config/vaultmem/config.toml", tables)
    home.clew("start", "tax", "--goal", "x", cwd=repo)

    def ask(line):
        return parser.run(line.split(), Here(str(repo), over_mcp=True))

    for line in ("sessions", "sessions --all", "status", "next", "projects", "worktrees", "groom"):
        assert not re.search("login|audit|Shop|refund|Payments|private", str(ask(line))), line
    for line in (
        "bookmark login",
        "task refund",
        "project Shop",
        "set login a=b",
        "rm refund",
        "next -v private",
    ):
        with pytest.raises(ClewError):
            ask(line)
    assert sample.read(home.path / "private") == private


def test_credentials_reach_no_note(home, shop):
    text = credentials.TEXT
    home.clew("start", "tax", f"--goal={text}", "--project", "Shop")
    options = [f"--{name}={text}" for name in ("last", "next", "open", "log", "pin", "decision", "scope")]
    home.clew("park", "tax", *options)
    home.clew("checkpoint", "tax", "--log", "all", f"--summary={text}")
    home.clew("add", "task", "Rotate", f"--brief={text}", f"--criterion={text}", f"--linear={text}")
    home.clew("add", "moc", "Keys", f"--brief={text}")
    home.clew("set", "Shop", f"note={text}", "password=" + "hunter2" * 2)
    everything = json.dumps(sample.read(shop))
    assert not credentials.leaked(everything)
    assert "hunter2" not in everything
