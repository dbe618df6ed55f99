"""Time the per-prompt and per-edit hooks among live peers, on the local store and on PostgreSQL.

    python -m bench.bridge [--runs N]

Figures are medians of whole processes in P, the time of `python -c pass` taken between the same runs.
"""

import argparse
import json
import statistics
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from bench.speed import spawn
from tests.agents import Claude, Terminal
from tests.bridge import helpers, postgres
from tests.scratch import CLEW, Home

PEERS = 3


def measure(home, runs):
    repo = home.repo("shop", remote="git@example.com:acme/shop.git")
    with ExitStack() as stack:
        for number in range(PEERS):
            peer = Claude(Terminal(home), repo)
            stack.callback(peer.terminal.kill)
            peer.start()
            peer.clew("claim", f"part{number}", "--level", "locked")
            helpers.after_edit(peer, f"part{number}/a.py")
        edit = {"tool_name": "Edit", "tool_input": {"file_path": str(repo / "src/a.py")}}
        for event, fields in (
            ("UserPromptSubmit", {"prompt": "go on"}),
            ("PreToolUse", edit),
            ("PostToolUse", edit),
        ):
            payload = json.dumps(
                {"session_id": "timed", "cwd": str(repo), "hook_event_name": event, **fields}
            )
            commands = ([CLEW, "hook", "claude"], [sys.executable, "-c", "pass"])
            pairs = [[spawn(home, repo, command, payload)[0] for command in commands] for _ in range(runs)]
            hook, unit = map(statistics.median, zip(*pairs, strict=True))
            yield f"{event} {hook / unit:.1f} P ({hook * 1000:.0f} ms)"
    if (log := home.data / "hook-failures.log").exists():
        raise SystemExit(f"a hook failed: {log.read_text()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=21)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as scratch, closing(postgres.Server()) as server:
        local, registered, team = (Home(Path(scratch, name)) for name in ("local", "registered", "team"))
        registered.write(".config/vaultmem/config.toml", '[vault.main]\npath = "~/Notes"\n')
        helpers.join(team, server.new_database())
        for label, home in (("SQLite", local), ("SQLite, with a registry", registered), ("PostgreSQL", team)):
            print(f"{label}: {', '.join(measure(home, runs))}")


if __name__ == "__main__":
    main()
