"""The manual's table of what works where says yes exactly where a real client is tested."""

import re
import sys

from tests.clients.conftest import DRIVERS
from tests.scratch import CHECKOUT

COLUMNS = ("claude", "codex", "gemini", "copilot", "opencode1", "opencode2", "pi0", "pi1")
MCP = "Saves through MCP"
EVIDENCE = {
    "Work survives `kill -9`": ["test_after_kill_9"],
    "Brief on resume": ["test_a_resumed_conversation_gets_its_own_work_and_not_the_latest"],
    "Brief after compaction": [
        "test_after_a_compaction_in_the_middle_of_the_first_turn",
        "test_after_a_compaction_that_no_start_follows",
        "test_after_a_compaction_between_prompts",
    ],
    "Brief after `/clear`": [
        "test_work_and_session_outlast_clear",
        "test_after_clear_each_terminal_has_its_own_work_and_session",
    ],
    "Brief in a fork": [
        "test_a_fork_gets_the_work_of_its_parent_and_not_the_latest",
        "test_a_fork_is_told_of_its_parents_work_and_takes_its_session",
    ],
    "Takes up Claude Code's work": ["test_work_crosses_from_claude_code"],
    "Claude Code takes up its work": ["test_work_crosses_to_claude_code"],
    "Headless runs kept apart": [
        "test_a_headless_run_is_captured_but_offered_to_nobody",
        "test_a_headless_run_is_told_nothing_and_offered_to_nobody",
    ],
    MCP: ["test_a_save_through_mcp_reaches_the_next_conversation"],
}


def test_the_table_is_that_of_the_client_tests(home):
    collect = (
        sys.executable,
        "-m",
        "pytest",
        "--collect-only",
        "-q",
        "-p",
        "no:cacheprovider",
        "tests/clients",
    )
    tested = set(re.findall(r"::(\w+)\[(\w+)\]", home.run(*collect, cwd=CHECKOUT).stdout))
    assert set(COLUMNS) == set(DRIVERS)

    def cell(row, client):
        is_skipped = row == MCP and not DRIVERS[client].has_mcp
        return "yes" if not is_skipped and any((test, client) in tested for test in EVIDENCE[row]) else "–"

    table = "".join(
        f"| {row} | {' | '.join(cell(row, client) for client in COLUMNS)} |\n" for row in EVIDENCE
    )
    assert f"---|\n{table}\n" in (CHECKOUT / "docs/harnesses.md").read_text(), f"it should be:\n{table}"


def test_the_versions_are_those_that_the_tests_install():
    pinned = re.findall(r"(?m)^install \w+ \S+@([\d.]+)", (CHECKOUT / "scripts/install-clients").read_text())
    heading = next(
        line for line in (CHECKOUT / "docs/harnesses.md").read_text().splitlines() if line.startswith("| |")
    )
    assert re.findall(r"\d[\d.]+", heading) == pinned
