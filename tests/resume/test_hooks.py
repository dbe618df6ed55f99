"""A hook never hurts."""

import json
import subprocess
import sys

import apsw
import pytest

from tests import credentials
from tests.agents import Claude
from tests.resume import work
from tests.scratch import CLEW


def failures(home):
    log = home.data / "hook-failures.log"
    return log.read_text() if log.exists() else ""


@pytest.mark.parametrize("words", [["claude"], ["codex"], ["auto"], ["nonesuch"], [], ["--bad", "flag"]])
@pytest.mark.parametrize(
    "payload", ["", "\udcff\0", "[1]", "[" * 99_999, '{"hook_event_name": "Stop", "cwd": 7}'], ids=len
)
def test_garbage_exits_0_in_silence_and_is_logged(home, words, payload):
    done = home.clew("hook", *words, stdin=payload)
    assert done.stdout == done.stderr == ""
    assert failures(home)


def test_input_that_never_ends_is_given_up(home):
    with subprocess.Popen([CLEW, "hook", "claude"], stdin=subprocess.PIPE, env=home.env) as hook:
        assert hook.wait(30) == 0
    assert "took more than" in failures(home)


def test_a_locked_journal_loses_nothing_and_a_compaction_is_still_briefed(home, claude):
    holder = apsw.Connection(str(home.data / "journal.db"))
    holder.execute("BEGIN IMMEDIATE")
    assert work.do(claude).stop() == ""
    assert work.holds(claude.start("compact"))
    assert "locked" in failures(home)
    holder.close()
    claude.stop()
    claude.path.unlink()
    assert work.holds(claude.start("compact"))


def test_a_clear_that_met_a_locked_journal_is_made_up_for_at_the_next_prompt(home, claude):
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals")
    holder = apsw.Connection(str(home.data / "journal.db"))
    holder.execute("BEGIN IMMEDIATE")
    successor, brief = claude.clear()
    holder.close()
    assert brief == ""
    assert work.holds(successor.hook("UserPromptSubmit", prompt="go on"))
    assert successor.clew("save", "--next", "use Decimal").stdout == "Saved fix-cart.\n"
    assert successor.hook("UserPromptSubmit", prompt="go on") == ""


def test_a_corrupt_journal_is_never_replaced(home, claude):
    for path in home.data.glob("journal.db*"):
        path.write_bytes(b"damaged" * 999)
    assert work.holds(work.do(claude).start("compact"))
    assert (home.data / "journal.db").read_bytes() == b"damaged" * 999
    assert "damaged" in home.clew("ingest", code=1).stderr


def test_a_journal_from_a_later_release_is_left_alone(home, claude):
    apsw.Connection(str(home.data / "journal.db")).pragma("user_version", 99)
    assert "newer clew" in home.clew("ingest", code=1).stderr


def mounted(home, script):
    """Run a script where it may mount over the stores."""
    done = (
        home.run("unshare", "--map-root-user", "--mount", "true", code=None)
        if sys.platform == "linux"
        else None
    )
    if not done or done.returncode:
        pytest.skip("needs Linux's user namespaces")
    return home.run(
        "unshare", "--map-root-user", "--mount", "sh", "-ec", script, cwd=home.path / "shop"
    ).stdout


def hook_command(conversation, event, **fields):
    payload = {
        "session_id": conversation.id,
        "transcript_path": str(conversation.path),
        "cwd": str(conversation.cwd),
    }
    return f"echo '{json.dumps(payload | {'hook_event_name': event, **fields})}' | clew hook claude"


def test_under_a_read_only_home_reads_work_and_a_write_names_the_tool(home, claude):
    work.do(claude).clew("start", "fix-cart", "--goal", "Right totals", "--next", "use Decimal")
    claude.ask("Something not yet in the journal")
    said = mounted(
        home,
        f"""mount --bind ~ ~; mount -o remount,bind,ro ~; export CLAUDE_CODE_SESSION_ID={claude.id}
        {hook_command(claude, "Stop")}; clew brief; clew bookmark fix-cart; clew save --next x 2>&1 || echo failed""",
    )
    assert work.holds(said) and said.count("use Decimal") == 2
    assert "MCP tools" in said and said.endswith("failed\n")


def test_a_full_disk_loses_nothing(home, claude):
    work.do(claude, "invoice").stop()
    work.do(claude)
    said = mounted(
        home,
        f"""cp -a {home.data} ~/kept; mount -t tmpfs -o size=1m none {home.data}; cp -a ~/kept/. {home.data}
        cat /dev/zero > {home.data}/filler 2>/dev/null || true
        {hook_command(claude, "Stop")}; echo exit $?; rm {home.data}/filler; clew brief {claude.id}""",
    )
    assert said.startswith("exit 0\n") and work.holds(said) and "src/invoice.py" in said


def test_many_first_hooks_at_once_all_succeed(home, terminal, repo):
    conversations = [work.do(Claude(terminal(), repo)) for _ in range(6)]
    home.run("sh", "-c", "".join(f"{hook_command(each, 'Stop')} &\n" for each in conversations) + "wait")
    # On a slow machine one may have run out of time, which the next reading makes up for.
    assert all("locked" in line or "held" in line for line in failures(home).splitlines())
    assert home.json("ingest")["conversations"] == 6


def test_of_hooks_that_fire_together_only_one_brings_the_brief(home, claude):
    work.do(claude).stop()
    # Staggered, so that some prompt arrives while the start is putting the brief together.
    prompts = [f"sleep 0.0{n}; {hook_command(claude, 'UserPromptSubmit')}" for n in range(6)]
    hooks = [hook_command(claude, "SessionStart", source="compact"), *prompts]
    for _ in range(5):
        said = home.run("sh", "-c", "".join(f"({hook}) &\n" for hook in hooks) + "wait").stdout
        assert said.count("AssertionError: cart") == 1


def test_the_journal_is_private(home, claude):
    work.do(claude).stop()
    assert {
        path.stat().st_mode & 0o777 for path in home.data.glob("journal.db*") if path.suffix != ".lock"
    } == {0o600}


def test_credentials_reach_no_file_and_identifiers_come_through(home, claude):
    identifiers = "a29362d0c1 in src/tok.py:9, ECONNREFUSED 127.0.0.1:5432"
    claude.clew("start", "rotate-keys", "--goal", "Rotate the keys")
    for text, _ in credentials.SAMPLES.values():
        claude.ask(text), claude.say(text)
        claude.shell(f"./deploy {text}", f"error: {text}", code=1)
        claude.tool("TodoWrite", {"todos": [{"content": text, "status": "pending"}]})
        claude.append({"type": "custom-title", "customTitle": text})
    claude.ask(identifiers)
    claude.clew("save", "--log", credentials.TEXT, "--next", credentials.TEXT)
    brief = claude.start("compact")
    home.clew("hook", "claude", stdin=credentials.TEXT)
    home.clew("search", "deploy", cwd=claude.cwd)
    assert len(credentials.SAMPLES) >= 30
    assert not credentials.leaked(work.stored_bytes(home)) and not credentials.leaked(brief)
    assert identifiers in brief


def test_an_excluded_folder_is_neither_read_nor_briefed(home, terminal, repo):
    home.write(".config/clew/config.toml", 'exclude = ["~/shop"]\n')
    private = work.do(Claude(terminal(), repo))
    assert private.start("compact") == ""
    work.do(Claude(terminal(), home.repo("shop-public")), "invoice")
    assert home.json("ingest")["conversations"] == 1
    assert b"cart" not in work.stored_bytes(home)


@pytest.mark.parametrize(
    "setting",
    [
        'exclude = "~/shop"',
        'exclude = ["shop"]',
        'exclude = ["~/sh*"]',
        'excludes = ["~/shop"]',
        "[search]\nexclude = []",
    ],
)
def test_an_unclear_exclusion_lets_nothing_in(home, terminal, repo, setting):
    home.write(".config/clew/config.toml", setting)
    work.do(Claude(terminal(), repo)).stop()
    assert "exclude" in home.clew("ingest", code=1).stderr
    assert "exclude" in home.clew("doctor", code=None).stdout
    assert b"cart" not in work.stored_bytes(home)


def test_what_is_done_in_an_excluded_subfolder_is_left_out(home, repo, claude):
    home.write(".config/clew/config.toml", 'exclude = ["$HOME/shop/private"]')
    work.do(claude).cwd = repo / "private"
    claude.edit("falcon.py"), claude.shell("make falcon", "error: falcon", code=2)
    claude.cwd = repo
    assert work.holds(claude.start("compact")) and b"falcon" not in work.stored_bytes(home)


def test_a_conversation_stays_excluded_after_it_leaves_the_folder(home, terminal, repo, agent):
    home.write(".config/clew/config.toml", 'exclude = ["~/lab"]')
    private = agent(terminal(), home.repo("lab"))
    private.start()
    work.do(private, "falcon").cwd = repo
    private.stop()
    assert private.start("resume") == "" and b"falcon" not in work.stored_bytes(home)


@pytest.mark.parametrize(
    "script",
    ["cd ~/lab && make", "cd test; make", "./test/run.sh", "make F=test/f.csv", "bash -c 'cat ../lab/f.csv'"],
)
def test_a_command_that_reaches_into_an_excluded_folder_is_left_out(home, claude, script):
    home.write(".config/clew/config.toml", 'exclude = ["~/lab", "~/shop/test"]')
    work.do(claude).shell(script, "error: falcon", code=2)
    claude.shell("npm test", "error: no such script", code=1)
    brief = claude.start("compact")
    assert work.holds(brief) and "`npm test`" in brief and b"falcon" not in work.stored_bytes(home)


def test_clew_home_moves_every_store(home, terminal, repo):
    conversation = work.do(Claude(terminal(), repo, env={"CLEW_HOME": str(home.path / "elsewhere")}))
    conversation.start(), conversation.clew("start", "fix-cart", "--goal", "Right totals")
    assert (home.path / "elsewhere/data/vault/Sessions/fix-cart/_index.md").exists()
    assert work.stored_bytes(home) == b""


def test_the_agent_is_told_once_that_its_bookmark_is_behind(claude):
    claude.clew("start", "fix-cart", "--goal", "Right totals")
    assert claude.hook("UserPromptSubmit", prompt="go") == ""
    claude.age = -300
    for number in range(30):
        claude.edit(f"src/{number}.py")
    assert claude.stop() == ""
    assert "30 edits and commands since the last save" in claude.hook("UserPromptSubmit", prompt="go")
    assert claude.hook("UserPromptSubmit", prompt="go") == ""


def test_the_agent_is_told_once_that_a_checkpoint_is_due(claude):
    claude.clew("start", "fix-cart", "--goal", "Right totals")
    claude.clew("save", *(f"--log=entry {number}" for number in range(150)))
    assert "clew checkpoint" in claude.hook("UserPromptSubmit", prompt="go")
    assert claude.hook("UserPromptSubmit", prompt="go") == ""


def test_the_agent_is_told_once_that_its_edit_broke_a_note(home, claude):
    claude.clew("start", "fix-cart", "--goal", "Right totals", "--next", "use Decimal")
    note = home.vault / "Sessions/fix-cart/_index.md"
    assert claude.hook("PostToolUse", **claude.editing(note)) == ""
    note.write_text(note.read_text() + "\nSee [[Nowhere]].\n")
    assert "Nowhere" in claude.hook("PostToolUse", **claude.editing(note))
    assert claude.hook("PostToolUse", **claude.editing(note)) == ""
