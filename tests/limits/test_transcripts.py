"""Transcripts and hook payloads that are too large, too deep, or hold what cannot be stored."""

import json
import os
from contextlib import closing

import apsw
import pytest

from clew.harnesses import documents, jsonl
from clew.hooks import MAX_PAYLOAD_BYTES
from tests.harnesses import samples
from tests.harnesses.journal import stored
from tests.harnesses.samples import COMMAND, REPLY, REQUEST, pi_call, pi_message
from tests.limits.targets import WRITERS

STREAMS = {name: write for name, write in WRITERS.items() if write not in samples.DOCUMENTS}
UNSTORABLE = {
    "far date": pi_message(6, "user", "Later") | {"timestamp": 1e300},
    "no date": pi_message(6, "user", "Later") | {"timestamp": float("nan")},
    "exit code": pi_message(
        6, "toolResult", f"Command exited with code {1 << 70}", toolCallId="x", isError=1
    ),
    "nul in a path": pi_message(6, "assistant", pi_call("write", path="/a\0b")),
    "nul in a folder": pi_message(6, "assistant", pi_call("bash", command="make", cwd="/a\0b")),
    "long path": pi_message(6, "assistant", pi_call("read", path="a/" * 3000)),
}


def misread(capped, *paths):
    return json.loads(capped("--format", "json", "ingest", *paths).stdout)["misread"]


@pytest.mark.parametrize("write", STREAMS.values(), ids=STREAMS)
def test_a_line_too_long_or_too_deep_is_counted_and_the_rest_is_read(home, repo, capped, write):
    path = write(home, repo)
    first, rest = path.read_bytes().split(b"\n", 1)
    with path.open("wb") as file:
        file.write(first + b"\n" + b"[" * 1_000_000 + b"\n")
        file.seek(jsonl.MAX_LINE_BYTES, os.SEEK_CUR)
        file.write(b"\n" + rest)
    assert misread(capped, path) == 2
    assert stored(home, "reply") == [REPLY]


@pytest.mark.parametrize("record", UNSTORABLE.values(), ids=UNSTORABLE)
def test_a_record_that_cannot_be_stored_costs_only_itself(home, repo, capped, record):
    home.write(".config/clew/config.toml", 'exclude = ["~/clients"]')
    assert misread(capped, samples.pi(home, repo, record)) == 1
    assert REQUEST in capped("history", cwd=repo).stdout


def test_half_a_character_in_an_id_or_a_path_is_replaced(home, repo, capped):
    call = pi_call("write", path="caf\ud83d.py") | {"id": "\ud83d"}
    assert misread(capped, samples.pi(home, repo, pi_message(6, "assistant", call))) == 0
    assert stored(home, "edit")[-1] == "caf?.py"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: os.truncate(path, documents.MAX_BYTES + 1), "limit of 64 MiB"),
        (
            lambda path: path.write_text('{"projectHash": "0", "messages": ' + "[" * 100_000),
            "nested too deeply",
        ),
        (
            lambda path: path.write_text('{"projectHash": "0", "messages": [' + "[]," * 20_000_000),
            "5,000,000",
        ),
    ],
    ids=["size", "depth", "values"],
)
@pytest.mark.parametrize(
    "command", [["ingest"], ["setup", "gemini", "pi", "--yes"]], ids=lambda words: words[0]
)
def test_a_document_past_a_limit_is_refused_and_stops_no_other(home, repo, capped, command, damage, cause):
    damage(path := samples.gemini_document(home, repo))
    samples.pi(home, repo)
    refusal = capped(*command, code=None).stderr
    assert str(path) in refusal
    assert cause in refusal
    assert stored(home, "command") == [COMMAND]


def test_a_message_in_opencodes_database_that_is_not_utf8_costs_only_itself(home, repo, capped):
    with closing(apsw.Connection(str(samples.opencode(home, repo)))) as db:
        db.execute("UPDATE part SET data = CAST(x'ff' AS TEXT) WHERE message_id = 1")
    assert misread(capped) == 1
    assert stored(home, "command") == [COMMAND]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(lambda: f'"{"x" * MAX_PAYLOAD_BYTES}"', "limit of 64 MiB"), (lambda: "[" * 1_000_000, "recursion")],
    ids=["size", "depth"],
)
def test_a_payload_past_a_limit_is_ignored_and_logged(home, capped, text, cause):
    done = capped("hook", "claude", stdin=f'{{"prompt": {text()}}}')
    assert (done.stdout, done.stderr) == ("", "")
    assert cause in (home.data / "hook-failures.log").read_text()


@pytest.mark.parametrize(
    "words",
    ["<a-" + "b" * 500_000, "https://" * 100_000, "password=" * 100_000, "-----BEGIN PRIVATE KEY" * 50_000],
    ids=lambda words: words[:8],
)
def test_text_that_almost_matches_over_and_over_is_read_quickly(home, repo, capped, words):
    path = WRITERS["claude"](home, repo)
    text = path.read_text().replace(REQUEST, words).replace("[main 1a2b3c4] Round", words)
    path.write_text(text.replace("git commit", "gh pr create").replace(samples.ERROR, words))
    assert COMMAND in capped("brief", "--transcript", path).stdout


def test_a_path_that_cannot_exist_is_not_stored_from_a_payload(home, repo, capped):
    payload = {"session_id": "a", "cwd": str(repo), "transcript_path": "/a\0b"}
    capped("hook", "claude", "SessionStart", stdin=json.dumps(payload))
    assert "holds a NUL" in (home.data / "hook-failures.log").read_text()
    capped("brief", cwd=repo)


def test_a_file_whose_name_is_not_utf8_stops_no_other(home, repo, capped):
    path = samples.pi(home, repo)
    path.with_name("0\udcff.jsonl").write_bytes(path.read_bytes())
    assert ".jsonl" in capped("ingest", code=1).stderr
    assert stored(home, "command") == [COMMAND]
