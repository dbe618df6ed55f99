"""What is peculiar to Gemini CLI, Copilot CLI, OpenCode and pi, in the real clients."""

import json
import sys

import pytest

from tests.clients.drivers.common import ALL, only
from tests.clients.rig.steps import Call, Say
from tests.clients.work import Work
from tests.harnesses.journal import column, stored
from tests.scratch import CLEW

pytestmark = pytest.mark.clients


@pytest.fixture
def work(home, repo):
    return Work(home, repo, "refunds")


def brief(client, *name):
    return client.home.clew("brief", "--all", *name, cwd=client.repo).stdout


@only(*ALL)
def test_neither_a_brief_nor_a_summary_comes_back_as_a_request(client, work, home):
    work.do(client)
    assert work.found_in(client.run("Carry on").requests[0].recalled) == work.facts
    client.compact(client.latest(), "Keep going")
    home.clew("ingest")
    requests = [text for text in stored(home, "request") if text != "Fill the context"]
    assert requests == [work.request, "Carry on", "Keep going"]
    assert stored(home, "command").count(work.command) == 1
    assert len(stored(home, "compaction")) == 1
    assert home.json("ingest")["bytes"] == 0


@only(*ALL)
def test_nothing_is_lost_without_hooks(bare_client, work, home):
    work.do(bare_client)
    assert home.json("ingest")["misread"] == 0
    (conversation,) = column(home, "SELECT id FROM conversations")
    assert work.found_in(brief(bare_client, conversation)) == work.facts


@only(*ALL)
def test_an_edit_that_failed_is_not_reported(client, work):
    client.run(work.request, client.edit("README.md", "no such text", "other text"), *work.steps(client))
    assert [line for line in brief(client).splitlines() if line.startswith("- ") and "README" in line] == []
    assert f"- {work.file}" in brief(client)


@only(*ALL)
def test_the_shell_knows_whose_session_it_saves(client, home):
    client.run(
        "Name it", client.shell("clew start refunds --goal Exact"), client.shell("clew save --next Compare")
    )
    assert "Compare" in (home.vault / "Sessions/refunds/_index.md").read_text()


@only(*ALL)
def test_the_model_is_offered_the_skill(client):
    assert "clew-session" in client.run("Anything").requests[0].text


@only(*ALL)
def test_a_note_is_checked_after_an_edit_and_that_is_no_evidence(client, home, repo):
    home.write(".config/vaultmem/config.toml", f'[vault.main]\npath = "{repo}/notes"\n')
    home.clew("start", "refunds", "--goal", "Exact", cwd=repo)
    turn = client.run("Write it up", client.write("notes/Rounding.md", "See [[Nowhere]].\n"))
    assert "Nowhere" in turn.requests[-1].recalled
    assert "Nowhere" not in brief(client)


def set_up_then_uninstalled(home):
    """The path at which the hooks expect clew."""
    link = home.path / "bin/clew"
    link.parent.mkdir()
    link.symlink_to(CLEW)
    home.run(link, "setup", "--yes", env={"PATH": f"{link.parent}:{home.env['PATH']}"})
    link.unlink()
    return link


@only(*ALL)
def test_a_client_works_on_once_clew_is_uninstalled(bare_client, work, home, repo):
    set_up_then_uninstalled(home)
    work.do(bare_client)
    assert (repo / work.file).read_text() == "DIGITS = 2\n"
    assert stored(home, "request") == []


# Stands in for the bridge, which decides when to deny. The harness's module is the real one.
DENYING = f"""#!{sys.executable}
import json, sys
from clew import harnesses
verb, name, event = (*sys.argv[1:], "", "")[:3]
harness = harnesses.load(name)
call = harness.parse_hook(event, json.load(sys.stdin))
if call and call.moment == "before_tool" and call.edits[0].endswith("refunds.py"):
    print(json.dumps(harness.answer(call, "", "Locked by a peer")))
"""


@only(*ALL)
def test_a_denial_stops_that_edit_alone_and_the_model_hears_why(bare_client, work, home, repo):
    home.write(set_up_then_uninstalled(home), DENYING).chmod(0o755)
    turn = bare_client.run(work.request, *work.steps(bare_client), bare_client.write("other.py", "x = 1\n"))
    assert (repo / work.file).read_text() == "DIGITS = 3\n"
    assert (repo / "other.py").exists()
    assert "Locked by a peer" in turn.requests[-1].text


SUBAGENTS = {
    "gemini": ("invoke_agent", {"agent_name": "generalist"}),
    "copilot": (
        "task",
        {"name": "helper", "description": "Help", "agent_type": "general-purpose", "mode": "sync"},
    ),
    "opencode1": ("task", {"description": "Help", "subagent_type": "general"}),
    "opencode2": ("subagent", {"description": "Help", "agent": "general"}),
}


def delegate(client, *steps):
    """A step that has a subagent take these steps, and the subagent's turn."""
    tool, arguments = SUBAGENTS[client.name]
    call = Call(tool, arguments | {"prompt": "Write the helper"})
    turn = client.model.script(
        steps,
        lambda request: (
            client.is_agent(request) and "Write the helper" in request.text and "Split" not in request.text
        ),
    )
    return call, turn


@only(*SUBAGENTS)
def test_a_subagents_edits_are_its_parents_and_its_prompt_is_no_request(client, home):
    call, helper = delegate(client, client.write("helper.py", "def assist(): pass\n"))
    client.run("Split the module", call)
    assert helper.played
    assert "helper.py: assist" in brief(client)
    assert stored(home, "request") == ["Split the module"]
    assert home.json("ingest")["conversations"] == 1


@only("gemini")
def test_a_brief_that_is_owed_does_not_go_to_a_subagent(client, work):
    call, helper = delegate(client, client.write("helper.py", "x = 1\n"))
    filling, _ = client.overflow()
    client.run("Say hello")
    turn = client.run("Split the module", *work.steps(client), filling, call, resume=client.latest())
    assert helper.played and not helper.requests[-1].recalled
    assert work.error in turn.requests[-1].recalled


@only("gemini")
def test_gemini_keeps_a_briefed_prompt_on_resume(client, work):
    work.do(client)
    assert client.run("Carry on with the ledger").requests[0].recalled
    contents = client.run("Once more", resume=client.latest()).requests[0].body["contents"]
    assert "Carry on with the ledger" in [
        part.get("text") for content in contents for part in content["parts"]
    ]


@only("gemini", "copilot", "opencode1", "opencode2")
def test_after_a_compaction_that_no_start_follows(client, work):
    """The brief at the resume is made before the work, and so cannot stand in."""
    client.run("Say hello")
    *_, before, after = client.run(
        work.request, *work.steps(client), client.overflow(), resume=client.latest()
    ).requests
    assert work.error not in before.recalled
    assert work.found_in(after.recalled) == work.facts


@only("pi0", "pi1")
def test_after_a_compaction_between_prompts(client, work):
    first = client.script(work.request, [*work.steps(client), Say("Full.", tokens=199_000)])
    second = client.model.script([], lambda request: client.is_agent(request) and "Carry on" in request.text)
    client.launch("-p", work.request, "Carry on").wait(120)
    assert not work.found_in(first.requests[-1].recalled)
    assert work.found_in(second.requests[0].recalled) == work.facts


TODOS = {
    "gemini": Call("write_todos", {"todos": [{"description": "Tell accounts", "status": "pending"}]}),
    "copilot": Call(
        "sql", {"description": "Plan", "query": "INSERT INTO todos (id, title) VALUES ('a', 'Tell accounts')"}
    ),
    "opencode1": Call(
        "todowrite", {"todos": [{"content": "Tell accounts", "status": "pending", "priority": "low"}]}
    ),
}


@only(*TODOS)
def test_open_todos_are_recalled(client):
    client.run("Plan the work", TODOS[client.name])
    assert "Tell accounts" in client.run("Carry on").requests[0].recalled


@only("copilot")
def test_a_copilot_command_that_fails_in_the_background(client, work):
    started = Call("bash", {"command": f"sleep 1; {work.command}", "description": "Check", "mode": "async"})
    client.run(work.request, started, Call("read_bash", {"shellId": "0", "delay": 10}))
    assert "(exit 1)" in brief(client) and work.error in brief(client)


@only("copilot")
def test_copilot_running_claude_codes_hooks_is_captured_once(client, work, home, repo):
    home.clew("setup", "claude", "--project", "--yes", cwd=repo)
    settings = json.loads((repo / ".claude/settings.json").read_text())
    settings["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "touch ~/ran"}]})
    (repo / ".claude/settings.json").write_text(json.dumps(settings))
    env = {"GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS": "true"}
    work.do(client, env=env)
    assert (home.path / "ran").exists()
    assert client.run("Carry on", env=env).requests[0].recalled.count(work.error) == 1
    assert column(home, "SELECT harness FROM conversations") == ["copilot", "copilot"]
    assert stored(home, "command") == [work.command]


@only("opencode1", "opencode2")
def test_an_opencode_export_reads_as_its_session_does(bare_client, work, home):
    work.do(bare_client)
    command = "export" if bare_client.name == "opencode1" else "session export --standalone"
    home.run("sh", "-c", f"opencode {command} {bare_client.latest()} >~/export.json", env=bare_client.env)
    exported = home.clew("brief", "--transcript", "export.json").stdout
    assert work.found_in(exported) == work.facts
    assert exported == home.clew("brief", "--transcript", ".local/share/opencode/opencode.db").stdout


@only(*ALL)
def test_setup_in_a_project_alone(bare_client, work, home, repo):
    home.clew("setup", "--project", "--yes", cwd=repo)
    env = {"GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS": "true"}
    work.do(bare_client, env=env)
    assert work.found_in(bare_client.run("Carry on", env=env).requests[0].recalled) == work.facts
