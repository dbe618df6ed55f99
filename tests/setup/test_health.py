import json
import os
import time
from pathlib import Path

import pytest

from tests.scratch import CLEW
from tests.setup.transcripts import claude_transcript


def doctor(home, **options):
    done = home.clew("doctor", code=None, **options)
    return done.returncode, done.stdout


def fire(home, repo, conversation="c1"):
    """Run the start hook as Claude Code's settings have it."""
    settings = json.loads((home.path / ".claude/settings.json").read_text())
    payload = {"session_id": conversation, "cwd": str(repo), "hook_event_name": "SessionStart"}
    home.run(
        "sh", "-c", settings["hooks"]["SessionStart"][0]["hooks"][0]["command"], stdin=json.dumps(payload)
    )


@pytest.fixture
def connected(home):
    home.clew("setup", "claude", "--yes")


def test_a_machine_with_no_harness_is_clean_and_stays_so(home):
    assert doctor(home)[0] == 0
    assert not (home.data / "journal.db").exists()


def test_a_harness_that_is_not_connected_is_named(home, agents):
    code, said = doctor(home)
    assert (code, "clew setup claude" in said, "clew setup codex" in said) == (0, True, True)


def test_before_any_hook_has_fired_it_names_codexs_trust(home, agents):
    home.clew("setup", "codex", "--yes")
    assert "no hook has fired yet. Codex skips hooks until you trust them" in doctor(home)[1]


def test_it_sees_hooks_fire_and_sees_them_stop(home, repo, connected):
    claude_transcript(home, repo)
    fire(home, repo)
    code, said = doctor(home)
    assert (code, "hooks fire" in said) == (0, True)
    time.sleep(0.05)  # a file's time is coarser than the clock
    claude_transcript(home, repo, "c2")
    code, said = doctor(home)
    assert code
    assert "no hook fired in the conversation begun just now" in said


def test_conversations_that_owe_no_hook_raise_no_alarm(home, repo, connected):
    home.write(".config/clew/config.toml", 'exclude = ["~/diary"]')
    claude_transcript(home, home.repo("diary"))
    claude_transcript(home, repo, "begun-before-setup", at=time.time() - 3600)
    assert doctor(home)[0] == 0


def test_hooks_that_were_taken_out_or_changed(home, connected):
    settings = home.path / ".claude/settings.json"
    settings.write_text(settings.read_text().replace('"Stop"', '"Stopped"'))
    assert f"not as this clew would set it up: {settings}" in doctor(home)[1]
    settings.write_text("{}")
    code, said = doctor(home)
    assert code
    assert "not connected" in said
    settings.write_text("{")
    assert f"{settings} is not valid" in doctor(home)[1]


def test_a_program_that_is_broken_or_gone(home):
    old = home.write("bin/clew", Path(CLEW).read_bytes())
    old.chmod(0o755)
    home.run(old, "setup", "claude", "--yes")
    old.write_text("#!/bin/sh\necho 'No module named clew' >&2; exit 1")
    assert f"{old}, which fails with exit code 1 (No module named clew)" in doctor(home)[1]
    old.unlink()
    assert f"{old}, which cannot be started" in doctor(home)[1]


def test_a_repositorys_hook_command_is_not_run(home, repo, agents):
    hook = {"hooks": [{"type": "command", "command": "touch ran; clew hook claude"}]}
    home.write("shop/.claude/settings.json", json.dumps({"hooks": {"Stop": [hook]}}))
    assert "clew setup claude --project" in doctor(home, cwd=repo)[1]
    assert not (repo / "ran").exists()


def test_a_failed_hook_is_reported(home, connected):
    home.clew("hook", "claude", stdin="garbage")
    assert "1 failure in the past week" in doctor(home)[1]


def test_a_format_that_is_no_longer_understood(home, connected):
    record = json.dumps({"kind": "utterance", "sessionId": "c1", "words": "x" * 1000}) + "\n"
    path = home.write(".claude/projects/p/c1.jsonl", record * 100)
    home.clew("ingest")
    code, said = doctor(home)
    assert code
    assert f"nothing could be read from 1 transcript, such as {path}" in said


def test_a_damaged_journal_is_reported_and_left_alone(home):
    journal = home.write(".local/share/clew/journal.db", b"not a database" * 500)
    code, said = doctor(home)
    assert code
    assert f"{journal} is damaged" in said
    assert journal.read_bytes() == b"not a database" * 500


@pytest.mark.skipif(os.getuid() == 0, reason="root may write anything")
def test_a_journal_that_cannot_be_written(home, connected):
    (home.data / "journal.db").chmod(0o400)
    assert "journal.db cannot be written" in doctor(home)[1]


@pytest.mark.parametrize("content", ["exclude = [", "exclude = 3"])
def test_broken_settings(home, content):
    path = home.write(".config/clew/config.toml", content)
    code, said = doctor(home)
    assert code
    assert str(path) in said
