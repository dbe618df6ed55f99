"""Transcripts of Gemini CLI, Copilot CLI, OpenCode and pi, through `brief --transcript` and `ingest`."""

import hashlib
import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clew import harnesses
from clew.errors import ClewError
from clew.harnesses import documents
from clew.journal import ingest, store
from tests.harnesses import samples
from tests.harnesses.journal import stored
from tests.harnesses.samples import COMMAND, DOCUMENTS, ERROR, FACTS, REPLY, REQUEST, STREAMS


def brief(home, path):
    return home.clew("brief", "--all", "--transcript", path).stdout


def missing(text):
    return [fact for fact in FACTS if fact not in text]


@pytest.mark.parametrize("write", [*STREAMS, *DOCUMENTS, samples.opencode])
def test_the_work_is_recalled_and_stored_once(home, repo, write):
    path = write(home, repo)
    assert missing(brief(home, path)) == []
    for _ in range(2):
        os.utime(path)
        assert home.json("ingest", path)["misread"] == 0
    assert stored(home, "request") == [REQUEST]
    assert stored(home, "command", "text || ' in ' || root") == [f"{COMMAND} in {repo}"]


@pytest.mark.parametrize("write", [*STREAMS, samples.gemini_document, samples.opencode, samples.cursor])
def test_transcripts_are_found_where_the_harness_keeps_them(home, repo, write):
    write(home, repo)
    home.clew("ingest")
    assert stored(home, "request", "text || ' in ' || root") == [f"{REQUEST} in {repo}"]


@pytest.mark.parametrize("write", [*STREAMS, *DOCUMENTS, samples.cursor])
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(home, repo, write):
    path = write(home, repo)
    clean = brief(home, path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert brief(home, path) == clean


@pytest.mark.parametrize("write", STREAMS)
def test_reading_while_it_is_written_gives_the_same(home, repo, write):
    path = write(home, repo)
    whole = path.read_bytes()
    for end in (*range(300, len(whole), 300), len(whole)):
        path.write_bytes(whole[:end])
        assert home.json("ingest")["misread"] == 0
    assert missing(home.clew("brief", "--all", samples.ID, cwd=repo).stdout) == []
    assert stored(home, "command") == [COMMAND]


@pytest.mark.parametrize("write", DOCUMENTS)
def test_a_document_that_is_too_large_too_deep_or_cut_short_is_refused(home, repo, write):
    path = write(home, repo)
    start = path.read_text()[:400]
    os.truncate(path, documents.MAX_BYTES + 1)
    assert "limit of 64 MiB" in home.clew("ingest", path, code=1).stderr
    for damaged in (start, start.partition('"messages"')[0] + '"messages": ' + "[" * 100_000):
        path.write_text(damaged)
        assert f"{path} is damaged" in home.clew("brief", "--transcript", path, code=1).stderr


REOPENED, TOUCHED = {"$set": {"sessionId": samples.ID}}, {"$set": {"lastUpdated": samples.stamp(9)}}


def test_a_gemini_compression_adds_no_request_and_removes_no_evidence(home, repo):
    path = samples.gemini(
        home,
        repo,
        REOPENED,
        samples.gemini_message(10, "user", [{"text": "The user wants rounding."}]),
        samples.gemini_message(11, "gemini", [{"text": "Got it. Thanks for the additional context!"}]),
        samples.gemini_message(12, "user", [{"text": REQUEST}]),
        {"$patch": {"removeIds": ["m1", "m2", "m3"]}},
    )
    home.clew("ingest")
    assert (stored(home, "request"), stored(home, "reply")) == ([REQUEST], [REPLY])
    assert len(stored(home, "compaction")) == 1
    assert missing(brief(home, path)) == []


def test_a_gemini_prompt_straight_after_a_resume_is_a_request(home, repo):
    samples.gemini(
        home, repo, REOPENED, samples.gemini_message(10, "user", [{"text": "Now the taxes"}]), TOUCHED
    )
    home.clew("ingest")
    assert (stored(home, "request"), stored(home, "compaction")) == ([REQUEST, "Now the taxes"], [])


@pytest.mark.parametrize(
    "parts",
    [
        ["<hook_context>Another tool's words</hook_context>\n\nNow the taxes"],
        ["Now the taxes", "<hook_context>clew: a brief</hook_context>"],
        ["Now the taxes", "\n--- Content from referenced files ---", "RATE = 0.2"],
    ],
)
def test_what_gemini_glues_to_a_prompt_is_not_the_users(home, repo, parts):
    prompt = samples.gemini_message(10, "user", [{"text": part} for part in parts])
    samples.gemini(home, repo, prompt, samples.gemini_message(11, "user", "System: Please continue."))
    home.clew("ingest")
    assert stored(home, "request") == [REQUEST, "Now the taxes"]


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("Output: Exit Code: 9\nall well\nProcess Group PGID: 4", 0),
        ("Output: no\nExit Code: 2\nProcess Group PGID: 4\n\n<hook_context>Exit Code: 0</hook_context>", 2),
        (
            "Command: make\nOutput: no\nError: (none)\nExit Code: 2\nSignal: (none)\nBackground PIDs: (none)",
            2,
        ),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 4", -2),
        ("Command moved to background (PID: 4). Output hidden.", None),
    ],
)
def test_geminis_exit_code_is_read_from_the_end_of_the_output(home, repo, output, status):
    call = samples.gemini_call("run_shell_command", {"command": "make"}, output) | {"id": "later"}
    samples.gemini(home, repo, samples.gemini_message(10, "gemini", "", call))
    home.clew("ingest")
    assert stored(home, "command", "status") == [3, status]


def test_a_gemini_log_that_has_lost_its_header_is_still_the_same_conversation(home, repo):
    path = samples.gemini(home, repo)
    path.write_text(samples.lines([samples.GEMINI_HEADER]))
    home.clew("ingest")
    path.write_text(samples.lines(samples.gemini_messages()))
    home.clew("ingest")
    assert stored(home, "request", "conversations.id") == [samples.ID]


def test_an_old_gemini_transcript_is_placed_by_the_hash_of_its_folder(home, repo):
    read = samples.gemini_call("read_file", {"absolute_path": f"{repo}/src/deep/a.py"}, "")
    header = samples.GEMINI_HEADER | {"projectHash": hashlib.sha256(bytes(repo)).hexdigest()}
    path = home.write(
        "old.json", json.dumps(header | {"messages": [samples.gemini_message(1, "gemini", "", read)]})
    )
    home.clew("ingest", path)
    assert stored(home, "read", "root || ' ' || text") == [f"{repo} src/deep/a.py"]


def test_pi_calls_that_were_aborted_did_not_happen(home, repo):
    aborted = samples.pi_message(
        10, "assistant", samples.pi_call("edit", path="never.py"), stopReason="aborted"
    )
    assert "never.py" not in brief(home, samples.pi(home, repo, aborted))


def test_a_command_of_the_persons_own_leaves_no_turn_unfinished_in_pi(home, repo):
    ran = samples.pi_message(10, "bashExecution", command="make docs", output="", exitCode=0)
    private = samples.pi_message(11, "bashExecution", command="make keys", output="", excludeFromContext=True)
    told = brief(home, samples.pi(home, repo, ran, private))
    assert "make docs" in told and "make keys" not in told and "not finished" not in told


def test_a_pi_skill_is_recalled_as_it_was_typed(home, repo):
    expanded = '<skill name="review" location="/s/SKILL.md">\nA long text\n</skill>\n\nthe refunds'
    samples.pi(home, repo, samples.pi_message(10, "user", expanded))
    home.clew("ingest")
    assert stored(home, "request") == [REQUEST, "/skill:review the refunds"]


def test_an_old_pi_file_that_pi_rewrites_with_ids_is_not_stored_twice(home, repo):
    path = samples.pi(home, repo)
    home.clew("ingest")
    entries = map(json.loads, path.read_text().splitlines())
    path.write_text(
        samples.lines({"type": entry["type"], "id": f"{n:08}"} | entry for n, entry in enumerate(entries))
    )
    assert home.json("ingest")["bytes"] == path.stat().st_size
    assert (stored(home, "request"), stored(home, "command")) == ([REQUEST], [COMMAND])


def test_a_copilot_command_left_running_takes_its_result_from_the_call_that_waits(home, repo):
    samples.copilot(
        home,
        repo,
        *samples.copilot_call(
            10, "bash", {"command": "make"}, "<command with shellId: 7 is still running after 30 s>"
        ),
        *samples.copilot_call(
            11, "read_bash", {"shellId": "7"}, "fatal: no rule\n<shellId: 7 completed with exit code 2>"
        ),
        *samples.copilot_call(12, "read_bash", {"shellId": "7"}, "<shellId: 7 completed with exit code 2>"),
    )
    home.clew("ingest")
    assert stored(home, "command", "status || ' ' || error") == [f"3 {ERROR}", "2 fatal: no rule"]


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places(inner)


@pytest.mark.parametrize("write", [*STREAMS, *DOCUMENTS, samples.cursor])
def test_no_value_in_the_wrong_place_crashes_a_reader(home, repo, write):
    path = write(home, repo)
    harness, original = harnesses.identify(str(path)), path.read_text()
    odd = st.sampled_from(
        [None, True, -1, 1e300, 10**30, "", "\ud800", "\0", "//", [], [None], {}, {"text": 1}]
    )

    @given(st.data())
    def check(data):
        records = [json.loads(text) for text in ([original] if write in DOCUMENTS else original.splitlines())]
        for holder, key in data.draw(
            st.lists(st.sampled_from(list(places(records))), min_size=1, max_size=4)
        ):
            holder[key] = data.draw(odd)
        path.write_text(samples.lines(records))
        try:
            assert sum(batch.size for batch in ingest.batches(store.temporary(), harness, str(path), []))
        except ClewError as refusal:
            assert write in DOCUMENTS and "damaged" in str(refusal)

    check()


@pytest.mark.parametrize(
    ("folder", "harness"),
    [
        ("gemini", "gemini"),
        ("copilot-cli", "copilot"),
        ("opencode", "opencode"),
        ("pi", "pi"),
        ("cursor", "cursor"),
    ],
)
def test_every_real_transcript_gives_the_users_words_and_none_of_the_harnesss(
    home, real_files, folder, harness
):
    paths = sorted(real_files.glob(f"**/transcripts/{folder}/*/*.json*"))
    assert home.json("ingest", *paths)["misread"] == 0
    assert set(stored(home, "request", "harness")) == {harness}
    assert len(set(stored(home, "request", "conversation"))) == len(paths)
    injected = ("<skill-context", "<user_query>", "<current_datetime>", "System: Please", "--- Content from")
    assert [text for text in stored(home, "request") if any(mark in text for mark in injected)] == []
    for path in paths:
        told = home.clew("brief", "--transcript", path).stdout
        assert "Latest request" in told and len(told.encode()) <= 3001
