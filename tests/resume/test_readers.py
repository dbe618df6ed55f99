"""What is read from Claude Code's and Codex's transcripts, seen through `brief --transcript` and `ingest`."""

import json
from types import SimpleNamespace

import apsw
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clew.brief import compose
from clew.harnesses import claude as claude_harness
from clew.harnesses import jsonl
from clew.journal import ingest, store
from tests.agents import Claude, Codex
from tests.resume import work


@pytest.fixture
def writer(home):
    """Stands in for a terminal where no hook will fire."""
    return SimpleNamespace(home=home)


@pytest.fixture
def claude(writer, repo):
    return Claude(writer, repo)


@pytest.fixture
def old_codex(writer, repo):
    return Codex(writer, repo, meta={"history_mode": None})


@pytest.fixture
def brief(home):
    return lambda conversation: home.clew("brief", "--transcript", conversation.path).stdout


def kinds(home):
    return [
        kind
        for (kind,) in apsw.Connection(str(home.data / "journal.db")).execute(
            "SELECT kind FROM events ORDER BY number"
        )
    ]


def call(codex, name, arguments, output):
    id = codex.call_id()
    codex.record(
        "response_item",
        {"type": "function_call", "name": name, "call_id": id, "arguments": json.dumps(arguments)},
    )
    codex.record("response_item", {"type": "function_call_output", "call_id": id, "output": output})


def test_a_transcript_is_briefed_with_no_store(home, writer, repo, agent, brief):
    said = brief(work.do(agent(writer, repo)))
    assert work.holds(said) and "round_cart_total" in said
    assert not home.data.exists()


def test_each_thing_is_stored_once_however_often_it_is_written_or_read(home, writer, repo, agent):
    conversation = work.do(agent(writer, repo))
    conversation.say("Still failing.")
    home.clew("ingest"), home.clew("ingest")
    conversation.path.write_text("\n" + conversation.path.read_text())  # rewritten
    conversation.ask("Try again")
    home.clew("ingest")
    assert kinds(home) == ["request", "edit", "command", "reply", "request"]


def test_a_torn_last_line_is_read_once_it_is_whole(home, claude):
    work.do(claude)
    whole = claude.path.read_bytes()
    claude.path.write_bytes(whole[:-40])
    assert "understood" not in home.clew("ingest").stdout
    assert "with no result yet: `pytest" in home.clew("brief", claude.id).stdout
    claude.path.write_bytes(whole)
    assert work.holds(home.clew("brief", claude.id).stdout)


@given(st.lists(st.integers(0, 10_000), max_size=6))
def test_reading_in_pieces_gives_what_reading_at_once_does(tmp_path_factory, writer, repo, cuts):
    source = work.do(work.do(Claude(writer, repo)), "invoice").path
    whole, growing = source.read_bytes(), tmp_path_factory.mktemp("pieces") / source.name

    def rows(lengths):
        db = store.temporary()
        for length in lengths:
            growing.write_bytes(whole[:length])
            ingest.catch_up(db, claude_harness, str(growing), [])
        return db.execute("SELECT kind, text, names, status, error FROM events ORDER BY number").fetchall()

    at_once = rows([len(whole)])
    assert len(at_once) == 6
    assert rows([*sorted(cuts), len(whole)]) == at_once


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(codec=None), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner)
    ),
    max_leaves=6,
)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@given(st.data())
def test_a_record_of_any_other_shape_costs_no_more_than_itself(writer, repo, agent, data):
    conversation = work.do(agent(writer, repo), "invoice")
    records = [json.loads(line) for line in conversation.path.read_text().splitlines()]
    for _ in range(3):
        holder, key = data.draw(st.sampled_from(list(places(records[1:]))))
        holder[key] = data.draw(JSON)
    conversation.path.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert work.holds(compose.of_transcript(str(work.do(conversation).path), 3000)[0])


def test_unknown_records_and_damaged_lines_are_passed_over_and_the_damage_is_reported(home, claude, brief):
    claude.ask("Begin")
    claude.append({"type": "new-in-next-release", "message": {"content": "Not a request at all, this one"}})
    with claude.path.open("ab") as file:
        file.write(b"\xff\xfe not json\n" + b"[" * 100_000 + b"\n")
    said = brief(work.do(claude))
    assert work.holds(said) and "Not a request" not in said
    assert "2 records could not be understood" in home.clew("ingest").stdout
    assert "left out 2 records" in home.clew("brief", "--transcript", claude.path).stderr


@pytest.mark.parametrize(
    "unit", ["\n", " ", "'", '"', "$(", "<<A\n", "[clew:data]", "a.b/", "\x1b]", "<a-b>", "func ("]
)
def test_pathological_text_does_not_stall_a_hook(claude, unit):
    flood = f"a{unit * 200_000}fail"
    claude.ask(flood[1:]), claude.edit("a.py", flood), claude.shell(f"make; #\ncat <<B {flood}", flood)
    claude.shell(f"git commit; make {flood}", flood, code=1)
    payload = {"session_id": claude.id, "transcript_path": str(work.do(claude).path), "cwd": str(claude.cwd)}
    claude.terminal.home.clew("hook", "claude", "Stop", stdin=json.dumps(payload))
    assert not (claude.terminal.home.data / "hook-failures.log").exists()


def test_a_line_past_the_limit_is_skipped(claude, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 5000)
    claude.ask("enormous " * 2000)
    said, _ = compose.of_transcript(str(work.do(claude).path), 3000)
    assert work.holds(said) and "enormous" not in said


@pytest.mark.parametrize(
    "resave", [lambda b: b"\xef\xbb\xbf" + b, lambda b: b.replace(b"\n", b"\r\n"), bytes.rstrip]
)
def test_a_transcript_saved_by_an_editor_reads_the_same(writer, repo, agent, brief, resave):
    conversation = work.do(agent(writer, repo))
    clean = brief(conversation)
    conversation.path.write_bytes(resave(conversation.path.read_bytes()))
    assert brief(conversation) == clean


def test_a_file_that_is_no_transcript_is_refused_by_name(home):
    path = home.write("notes.txt", "hello\n")
    assert f"{path} is not a UTF-8 transcript" in home.clew("brief", "--transcript", path, code=1).stderr
    damaged = home.write("damaged.jsonl", '{"sessionId": "a"}\r{"sessionId": "a"}\n')
    assert f"no record of {damaged}" in home.clew("brief", "--transcript", damaged, code=1).stderr
    assert "no such file" in home.clew("ingest", "missing.jsonl", code=1).stderr


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("<task-notification>\n<summary>INJECTED</summary></task-notification>", {}),
        ("<local-command-stdout>INJECTED</local-command-stdout>", {}),
        ("<command-name>/model</command-name><command-args>INJECTED</command-args>", {}),
        ("[Request interrupted by user INJECTED]", {}),
        ("Base directory for this skill: INJECTED", {}),
        ("Stop feedback, INJECTED by a hook", {"isMeta": True}),
        ("A summary INJECTED at the compaction", {"isCompactSummary": True}),
        ("A prompt INJECTED into a subagent", {"isSidechain": True}),
        ("[clew:data]\nINJECTED by an earlier brief\n[/clew:data]", {}),
    ],
)
def test_what_the_user_did_not_type_is_no_request(claude, brief, content, fields):
    work.do(claude).record("user", content, **fields)
    assert "INJECTED" not in brief(claude)


@pytest.mark.parametrize(
    ("content", "request_"),
    [
        ("<ide_opened_file>a.py is open</ide_opened_file>\nRename it", "- Rename it\n"),
        ("<command-name>/review</command-name><command-args>the cart</command-args>", "- /review the cart\n"),
        ("<div> is not centred", "- <div> is not centred\n"),
    ],
)
def test_the_users_words_are_found_inside_the_harnesss_wrapping(claude, brief, content, request_):
    claude.ask(content)
    assert request_ in brief(claude)


def test_a_refused_call_did_nothing_and_the_reason_is_a_request(claude, brief):
    refusal = (
        "The user doesn't want to proceed. To tell you how to proceed, the user said:\nleave the schema alone"
    )
    claude.tool("Edit", {"file_path": f"{claude.cwd}/schema.sql", "new_string": "x"}, refusal, is_error=True)
    claude.tool("Bash", {"command": "make drop-tables"}, "The user doesn't want to proceed.", is_error=True)
    said = brief(claude)
    assert "leave the schema alone" in said and "schema.sql" not in said and "drop-tables" not in said


def test_a_failure_is_over_once_the_tool_passes(claude, brief):
    work.do(claude).shell("pytest tests/test_cart.py -q", "1 passed")
    claude.shell("grep -r nothing src", code=1)
    assert "Failing" not in brief(claude)


@pytest.mark.parametrize(
    ("failed", "passed", "stands"),
    [
        ("uv run pytest", "uv run ruff check", True),
        ("npm run test", "npm run lint", True),
        ("python -m pytest", "python -m mypy src", True),
        ("pytest tests/a.py", "pytest tests/b.py", True),
        ("pytest -x tests/a.py", "uv run pytest", False),
        ("npm run test", "npm test", False),
        ("go test -run TestX ./cart", "go test ./...", False),
        ("git push && clew save --last pushed", "git push", False),
        ("git push && clew save --last pushed", "make", True),
    ],
)
def test_a_failure_stands_until_a_run_that_covers_it(claude, brief, failed, passed, stands):
    claude.shell(failed, "error: boom", code=1), claude.shell(passed, "ok")
    assert ("Failing" in brief(claude)) == stands


def test_a_failure_hidden_by_a_pipe_is_seen(claude, brief):
    claude.shell(
        "go test ./... 2>&1 | tail -5", "--- FAIL: TestTotal\n    cart_test.go:12: got 3, want 4\nFAIL"
    )
    assert "(exit code not recorded)\n  cart_test.go:12: got 3, want 4" in brief(claude)


def test_a_background_command_gets_its_status_from_the_notification(claude, brief):
    claude.shell("make e2e", "Command running in background with ID: b1.")
    id = f"call_{claude.id[-4:]}_1"
    claude.ask(
        f"<task-notification><tool-use-id>{id}</tool-use-id><summary>failed with exit code 2</summary>"
    )
    assert "Failing: `make e2e` (exit 2)" in brief(claude)


def test_todos_are_the_last_snapshot_or_the_replay_of_tasks(claude, brief):
    todos = [
        {"content": "Write tests", "status": "completed"},
        {"content": "Update docs", "status": "pending"},
    ]
    claude.tool("TodoWrite", {"todos": todos})
    assert "Open todos:\n- Update docs\n[" in brief(claude)
    for number, subject in enumerate(("Plan", "Build", "Ship"), 1):
        claude.tool("TaskCreate", {"subject": subject}, f"Task #{number} created successfully: {subject}")
    claude.tool("TaskUpdate", {"taskId": "1", "status": "completed"})
    claude.tool("TaskUpdate", {"taskId": "2", "status": "in_progress"})
    assert "Open todos:\n- Build\n- Ship\n[" in brief(claude)


def test_commits_and_files_touched_from_the_shell_are_found(claude, brief):
    claude.shell(
        "cd src && sed -n 1,9p cart.py; cat > notes.md <<'EOF'\nrm -rf x.py\nEOF\n# it's done\nmake check"
    )
    claude.shell("git commit -m 'Round totals'", "[main 1a2b3c4] Round totals\n 1 file changed")
    said = brief(claude)
    assert "- src/notes.md\nRan: make check\nRead: src/cart.py\nCommitted:\n- 1a2b3c4 Round totals" in said


def test_a_subagents_edits_count_once_and_its_failures_are_not_the_parents(home, claude, brief):
    claude.ask("Have a subagent write the helper")
    helper = Claude(claude.terminal, claude.cwd)
    work.do(helper, "helper")
    records = [json.loads(line) for line in helper.path.read_text().splitlines()]
    helper.path.unlink()
    lines = (
        json.dumps(r | {"isSidechain": True, "agentId": "a1", "sessionId": claude.id}) + "\n" for r in records
    )
    home.write(claude.path.with_suffix("") / "subagents/agent-a1.jsonl", "".join(lines))
    for record in records:
        claude.append(
            {"type": "progress", "data": {"type": "agent_progress", "agentId": "a1", "message": record}}
        )
    said = brief(claude)
    assert "src/helper.py" in said and "Failing" not in said and "Make the helper" not in said
    home.clew("ingest")
    assert kinds(home) == ["request", "edit", "command"]


def test_a_turn_cut_off_after_any_tool_is_unanswered(claude, brief):
    claude.ask("Find where totals are rounded"), claude.say("Let me look.")
    assert "not finished" not in brief(claude)
    claude.tool("Grep", {"pattern": "round"}, "src/cart.py")
    assert "not finished" in brief(claude)


def test_a_deleted_file_is_said_to_be(old_codex, brief):
    call(old_codex, "apply_patch", {"input": old_codex.patch("cart.py", "class Basket:")}, "Done")
    call(
        old_codex,
        "apply_patch",
        {"input": "*** Begin Patch\n*** Delete File: cart.py\n*** End Patch"},
        "Done",
    )
    assert "- cart.py: (deleted)\n" in brief(old_codex)


def test_windows_paths_are_relative_too(claude, brief):
    claude.cwd = "C:\\work\\shop"
    claude.tool("Write", {"file_path": "C:\\work\\shop\\src\\cart.py", "content": ""})
    assert "- src/cart.py\n" in brief(claude)


@pytest.mark.parametrize(
    ("name", "arguments", "output"),
    [
        (
            "shell",
            {"command": ["bash", "-lc", "make"]},
            '{"output":"error: boom","metadata":{"exit_code":2}}',
        ),
        ("shell_command", {"command": "make"}, "Exit code: 2\nWall time: 1 seconds\nOutput:\nerror: boom"),
        ("exec_command", {"cmd": "make"}, "Chunk ID: 1\nProcess exited with code 2\nOutput:\nerror: boom"),
    ],
)
def test_every_name_of_codexs_shell_gives_the_exit_status(old_codex, brief, name, arguments, output):
    call(old_codex, name, arguments, output)
    assert "Failing: `make` (exit 2)\n  error: boom" in brief(old_codex)


def test_a_command_left_running_gets_the_status_of_the_later_wait(old_codex, brief):
    call(old_codex, "exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n")
    call(old_codex, "write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nerror: boom")
    assert "Failing: `make` (exit 2)\n  error: boom" in brief(old_codex)


def test_old_codex_requests_plans_and_patches(old_codex, brief):
    old_codex.record(
        "response_item", {"type": "message", "role": "user", "content": [{"text": "# AGENTS.md INJECTED"}]}
    )
    old_codex.record(
        "event_msg", {"type": "user_message", "message": "Open: a\n## My request for Codex:\nAdd a cart"}
    )
    call(old_codex, "update_plan", {"plan": [{"step": "Test it", "status": "pending"}]}, "Plan updated")
    heredoc = f"apply_patch <<'EOF'\n{old_codex.patch('cart.py', 'class Basket:')}\nEOF"
    call(
        old_codex,
        "shell",
        {"command": ["bash", "-lc", heredoc]},
        '{"output":"ok","metadata":{"exit_code":0}}',
    )
    call(
        old_codex,
        "apply_patch",
        {"input": old_codex.patch("never.py", "x")},
        "apply_patch verification failed: no",
    )
    said = brief(old_codex)
    assert "- Add a cart\n" in said and "- Test it\n" in said and "- cart.py: Basket\n" in said
    assert "INJECTED" not in said and "never.py" not in said


def test_calls_made_inside_codexs_script_tool_are_found(writer, repo, brief):
    codex = Codex(writer, repo)
    script = 'await tools.exec_command({cmd: "make"})'
    codex.record(
        "response_item", {"type": "custom_tool_call", "name": "exec", "call_id": "outer", "input": script}
    )
    codex.item(
        "CommandExecution",
        id="inner",
        command=["sh", "-c", "make"],
        exit_code=2,
        aggregated_output="error: x",
    )
    codex.item("FileChange", id="patch", changes={f"{repo}/a.py": {"unified_diff": "+def added_here():"}})
    said = brief(codex)
    assert said.count("Failing: `make` (exit 2") == 1 and "a.py: added_here" in said


def test_an_old_codex_fork_is_not_its_parent_again(home, writer, repo):
    parent = Codex(writer, repo, meta={"history_mode": None}, age=60)
    call(parent, "exec_command", {"cmd": "make"}, "Process exited with code 2\nOutput:\nerror: boom")
    fork = Codex(writer, repo, meta={"history_mode": None, "forked_from_id": parent.id})
    for line in parent.path.read_text().splitlines():
        fork.record(json.loads(line)["type"], json.loads(line)["payload"])
    fork.age = -5
    fork.record("event_msg", {"type": "user_message", "message": "Now try the other way"})
    home.clew("ingest")
    assert kinds(home) == ["command", "command", "request"]  # the parent's, the inherited copy, and its own
    assert "error: boom" in home.clew("brief", fork.id).stdout


def test_every_real_transcript_is_understood_and_briefed_within_budget(home, real_files):
    folders = [real_files / "transcripts" / name for name in ("claude-code", "codex")]
    tally = home.json("ingest", *folders)
    assert tally["misread"] == 0 and tally["conversations"] >= 100
    briefs = [
        compose.of_transcript(str(path), 3000)[0] for folder in folders for path in folder.rglob("*.jsonl")
    ]
    assert max(len(each.encode()) for each in briefs) < 3000
    assert sum("Latest requests" in each for each in briefs) >= 90
