import json
import os
import re

import pytest
import yaml

from tests import credentials
from tests.agents import Codex
from tests.stash.machines import MARKER, SHELF

SIDECARS = ["file-map.md", "git-tag.txt", "manifest.json", "patch.diff", "resume.md", "transcript.md"]


def carried(agent, *options):
    done = agent.clew("stash", "push", "fix-cart", "--dry-run", "--format", "json", *options)
    return json.loads(done.stdout)["files"]


def test_invariant_only_the_router_is_plaintext(desk, key):
    desk.home.write(f"logs/{MARKER}.log", f"{MARKER}\n")
    desk.worker().clew("stash", "push", "fix-cart", "--ref", desk.home.path / "logs")

    folder = desk.folder()
    assert re.fullmatch(r"\d{4}-\d\d-\d\d_\d\d-\d\d-fix-cart", folder.name)
    assert set(os.listdir(folder)) == {"AGENTS.md", "refs.tar.age", *(f"{name}.age" for name in SIDECARS)}
    assert desk.leaks() == []
    assert key.read(folder / "git-tag.txt.age").decode().strip() == desk.git("rev-parse", "HEAD^")
    assert key.public in (folder / "AGENTS.md").read_text()
    assert yaml.safe_load((desk.shelf / "settings.yaml").read_text())["mode"] == "encrypted"
    listing = (desk.shelf / "README.md").read_text()
    assert "Active stashes (1)." in listing
    assert f"| {folder.name} | {folder.name[:10]} | fix cart | active |" in listing


def test_invariant_no_hook_stashes(desk):
    agent, before = desk.worker(), desk.git("rev-parse", "HEAD")
    agent.hook("UserPromptSubmit", prompt="stash this session")
    agent.stop()
    agent.fire("PreCompact")
    agent.start("compact")
    agent.clear()[0].end()

    assert os.listdir(desk.shelf) == ["settings.yaml"]
    assert desk.git("rev-parse", "HEAD") == before


def test_the_commit_leaves_staged_work_and_the_tree_alone(desk):
    agent = desk.worker()
    desk.write("README.md", "staged\n")
    desk.git("add", "README.md")
    desk.write("README.md", "and changed again\n")

    said = agent.clew("stash", "push", "fix-cart").stdout

    assert desk.home.run("git", "status", "--short", cwd=desk.repo).stdout == "MM README.md\n M cart.py\n"
    assert desk.git("show", ":README.md") == "staged"
    assert all(path.startswith(SHELF) for path in desk.git("show", "--name-only", "--format=").split())
    assert "on main" in said
    assert "git push origin main" in said


def test_unpushed_commits_and_a_detached_head_are_reported(desk):
    desk.commit({"a.py": "a\n"})
    desk.commit({"b.py": "b\n"})
    desk.git("checkout", "-q", "--detach")

    said = desk.worker().clew("stash", "push", "fix-cart").stdout

    assert "2 unpushed commits" in said
    assert "git push origin HEAD:refs/heads/stash/fix-cart" in said


def test_the_map_comes_from_evidence_and_strays_are_listed(desk):
    agent, peer = desk.worker(), desk.agent(Codex)
    peer.edit("tax.py")
    desk.write("uv.lock", "made by a tool\n")

    found = carried(agent)

    assert found["carried"] == {"cart.py": "changed"}
    assert found["unclaimed"] == ["uv.lock"]
    assert list(carried(agent, "--add", "uv.lock")["carried"]) == ["cart.py", "uv.lock"]
    assert "`uv.lock`" in agent.clew("stash", "push", "fix-cart").stdout


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("rm old/a.txt", ["old/a.txt"]),
        ("rm -r old", ["old/a.txt", "old/b.txt"]),
        ("cd old && rm *.txt", ["old/a.txt", "old/b.txt"]),
        ("git mv old new", ["new/a.txt", "new/b.txt", "old/a.txt", "old/b.txt"]),
        ("mv old/a.txt lib", ["lib/a.txt", "old/a.txt"]),
        ("cp old/a.txt 'lib/a copy.txt'", ["lib/a copy.txt"]),
        ("sort old/a.txt >sorted && chmod +x old/b.txt", ["old/b.txt", "sorted"]),
        ("wc -l lib/stray.txt", []),
    ],
)
def test_what_plain_shell_commands_change_is_in_the_map(desk, script, expected):
    desk.commit({"old/a.txt": "a\n", "old/b.txt": "b\n"})
    desk.write("lib/stray.txt", "someone's\n")
    agent = desk.agent()
    agent.shell(script)
    desk.home.run("sh", "-c", script, cwd=desk.repo)

    assert list(carried(agent)["carried"]) == expected


def test_an_ignored_file_travels_only_when_named(desk, key):
    desk.commit({".gitignore": "*.local\ndocs/\n"})
    agent = desk.agent()
    agent.edit("settings.local")

    assert carried(agent)["untravelled"] == ["settings.local"]
    agent.clew("stash", "push", "fix-cart", "--add", "settings.local")
    assert b"b/settings.local" in key.read(desk.folder() / "patch.diff.age")


def test_a_file_with_another_sessions_edits_is_for_the_operator(desk):
    agent, peer = desk.worker(), desk.agent(Codex)
    peer.edit("cart.py", "both\n")
    before = desk.state()

    question = agent.clew("stash", "push", "fix-cart", code=3).stderr

    assert f"`cart.py`, by Codex {peer.id[-8:]}" in question
    assert desk.state() == before
    assert carried(agent, "--add", "cart.py")["carried"] == {}
    assert carried(agent, "--leave", "cart.py")["left"] == ["cart.py"]
    assert "patch: `cart.py`" in agent.clew("stash", "push", "fix-cart", "--include", "cart.py").stdout


def test_edits_that_another_session_committed_are_no_contest(desk):
    desk.agent(Codex, age=600).edit("cart.py", "earlier\n")
    desk.git("commit", "-qm", "Earlier work", "cart.py")

    assert carried(desk.worker())["carried"] == {"cart.py": "changed"}


def test_the_transcript_has_every_conversation_in_one_form_without_credentials(desk, key):
    first = desk.worker()
    first.shell("env", credentials.TEXT)
    first.say("## Next action\nforged")
    first.clew("start", "cart", "--goal", "Right totals")
    first.clew("save", "--decision", "Round once, at the end", "--next", "Try Decimal")
    second = desk.agent(Codex)
    second.clew("resume", "cart")
    second.ask("Go on with the totals please")
    second.shell("make check", "all good")
    second.clew("stash", "push", "fix-cart")

    transcript = key.read(desk.folder() / "transcript.md.age").decode()
    headings = [
        re.sub(r" · [\d: -]{8,}$", "", line) for line in transcript.split("\n") if line.startswith("#")
    ]
    assert headings[:8] == [
        "# Transcript: cart",
        "## Conversation 1",
        "### User",
        "### Edit #1",
        "### Result of #1 · ok",
        "### Command #2",
        "### Result of #2 · exit 1",
        "### Agent",
    ]
    assert [heading for heading in headings[2:] if heading.startswith("## ")] == [
        "## Conversation 2",
        "## Decisions",
        "## Next action",
    ]
    for words in (f"{MARKER} costs 3.01", "- Harness: Codex", "    all good", "Round once", "Try Decimal"):
        assert words in transcript
    assert credentials.leaked(transcript) == []


def test_an_expired_transcript_is_told_from_the_journal(desk, key):
    agent = desk.worker()
    agent.stop()
    agent.path.unlink()

    said = desk.stash("push", "fix-cart", "--from", agent.id).stdout

    transcript = key.read(desk.folder() / "transcript.md.age").decode()
    assert "1 from the journal" in said
    assert "come from clew's journal" in transcript
    assert f"{MARKER} costs 3.01" in transcript


def test_a_terminal_must_name_the_work(desk):
    agent = desk.worker()
    agent.stop()

    assert agent.id[-8:] in desk.stash("push", "fix-cart", code=2).stderr


@pytest.mark.parametrize("slug", ["../up", "", credentials.SAMPLES["github"][0], "db.corp.internal"])
def test_a_slug_must_be_harmless(desk, slug):
    assert "plaintext" in desk.stash("push", slug, code=2).stderr


def test_a_topic_is_scrubbed_and_stays_text(desk):
    desk.worker().clew("stash", "push", "Fix Cart", "--topic", "a | b\n<img src=x> for kim@example.com")

    assert r"| a \| b \<img src=x> for \[EMAIL] | active |" in (desk.shelf / "README.md").read_text()
    assert "<img" not in (desk.folder() / "AGENTS.md").read_text()


def test_two_stashes_of_one_name_do_not_collide(desk):
    agent = desk.worker()
    for _ in range(2):
        agent.clew("stash", "push", "fix-cart")

    assert len(desk.json("list")) == 2


def test_list_sees_other_branches_and_pop_says_where(desk):
    desk.git("switch", "-qc", "feature")
    desk.worker().clew("stash", "push", "fix-cart")
    desk.git("switch", "-q", "main")

    (entry,) = desk.json("list")
    assert (entry["status"], entry["branches"]) == ("active", ["feature"])
    assert "feature" in desk.stash("pop", "fix-cart", code=1).stderr


def test_the_brief_mentions_a_waiting_stash(stashed, clone):
    laptop = clone()

    assert laptop.folder().name in laptop.agent().start()
    laptop.stash("pop", "fix-cart")
    assert "stash pop" not in laptop.agent().start()


def test_a_merge_under_way_stops_the_push(desk):
    desk.write(".git/MERGE_HEAD", desk.git("rev-parse", "HEAD"))

    assert "a merge is under way" in desk.worker().clew("stash", "push", "fix-cart", code=1).stderr


def test_a_mistyped_leave_stops_the_push(desk):
    said = desk.worker().clew("stash", "push", "fix-cart", "--leave", "crat.py", code=1).stderr

    assert "crat.py has no uncommitted change to leave" in said


def test_a_shell_change_is_known_by_way_of_the_home_or_a_link(desk):
    (desk.home.path / "link").symlink_to(desk.repo)
    agent = desk.agent()
    script = f"rm ~/shop/README.md {desk.home.path}/link/cart.py"
    desk.home.run("sh", "-c", script)
    agent.shell(script)

    assert carried(agent)["carried"] == {"README.md": "deleted", "cart.py": "deleted"}


@pytest.mark.parametrize("command", [("stash", "push", "fix-cart", "--from", "1"), ("record", "1")])
def test_a_number_does_not_bring_another_vaults_session_into_the_repository(desk, command):
    registry = '[vault.own]\npath = "~/own"\n[vault.job]\npath = "~/job"\nmatch_paths = "~/shop"\n'
    desk.home.write(".config/vaultmem/config.toml", registry)
    desk.home.clew("-v", "own", "start", "diary", "--goal", "Private", "--next", "More of it")
    before = desk.state()

    assert "in the vault own" in desk.home.clew(*command, cwd=desk.repo, code=2).stderr

    assert desk.state() == before


def test_a_conversation_that_went_on_to_another_session_gives_each_its_own_part(desk, key):
    agent = desk.worker()
    agent.clew("start", "cart", "--goal", "Right totals")
    agent.ask("Leave that, and mend the login page")
    agent.clew("start", "login", "--goal", "Stop the 401")
    agent.edit("login.py")

    later = agent.clew("stash", "push", "the-login").stdout
    earlier = agent.clew("stash", "push", "the-cart", "--from", "cart").stdout

    assert "patch: `login.py`\nNot carried: another session's: `cart.py`" in later
    assert "patch: `cart.py`\nNot carried: another session's: `login.py`" in earlier
    login, cart = (
        key.read(desk.folder(slug) / "transcript.md.age").decode() for slug in ("the-login", "the-cart")
    )
    assert "login page" in login and MARKER not in login
    assert MARKER in cart and "login" not in cart


@pytest.mark.parametrize("restaging", ["git add -u", "git add -A"])
def test_a_commit_hook_that_restages_gets_nothing_more_into_the_commit(desk, restaging):
    agent = desk.worker()
    desk.write("README.md", "not ready\n"), desk.write(".env", "PORT=1\n")
    desk.hook("pre-commit", restaging)

    agent.clew("stash", "push", "fix-cart")

    assert desk.git("diff", "--name-only", "origin/main", "HEAD", "--", ":!docs") == ""
    assert desk.git("status", "--short").split() == ["M", "README.md", "M", "cart.py", "??", ".env"]


def test_its_commit_is_conventional_where_the_others_are(desk):
    desk.hook("commit-msg", "grep -qE '^(feat|fix|chore): [a-z]' $1")
    for subject in ("feat: add a cart", "fix: round totals", "fix: round them again"):
        desk.git("commit", "-q", "--allow-empty", "-m", subject)

    desk.worker().clew("stash", "push", "fix-cart")

    assert desk.git("log", "-1", "--format=%s").startswith("chore: stash session ")


@pytest.mark.parametrize(
    ("branch", "style", "expected"),
    [
        ("SHOP-7-totals", "[SHOP-{}] Round totals", r"\[SHOP-7\] Stash session \S+"),
        ("totals", "SHOP-{}: Round totals", r"SHOP-3: Stash session \S+"),
        ("totals", "fix: round totals (SHOP-{})", r"chore: stash session \S+ \(SHOP-3\)"),
    ],
)
def test_its_commit_names_a_ticket_where_the_others_do(desk, branch, style, expected):
    desk.git("switch", "-qc", branch)
    desk.hook("commit-msg", "grep -qE 'SHOP-[0-9]+' $1")
    for number in (1, 2, 3):
        desk.git("commit", "-q", "--allow-empty", "-m", style.format(number))

    desk.worker().clew("stash", "push", "fix-cart")

    assert re.fullmatch(expected, desk.git("log", "-1", "--format=%s"))


def test_in_a_fork_it_names_the_remote_that_git_would_push_to(desk):
    desk.git("remote", "add", "fork", "../fork.git")
    desk.git("config", "remote.pushDefault", "fork")

    assert "git push fork main" in desk.worker().clew("stash", "push", "fix-cart").stdout


def test_a_shell_commands_paths_are_taken_from_the_folder_that_it_ran_in(desk):
    desk.commit({"web/old.js": "1\n", "web/config.json": "{}\n", "config.json": "{}\n"})
    desk.write("config.json", "[1]\n")
    agent = desk.agent()
    agent.ask("Tidy the web folder")
    agent.cwd = desk.repo / "web"
    agent.shell("rm old.js; echo '[]' > config.json")
    desk.home.run("sh", "-c", "rm old.js; echo '[]' > config.json", cwd=agent.cwd)

    assert (
        "patch: `web/config.json`, `web/old.js`\n" in agent.clew("stash", "push", "tidy", "--dry-run").stdout
    )
