#!/usr/bin/env python3
"""Time `stash push` and `stash pop`, and take their peak memory, git's included.

    python -m bench.stash TRANSCRIPT [--runs N] [--megabytes N]

TRANSCRIPT is a real one of Claude Code. Each push finds it unread by any hook, and each pop claims the stash on
a remote on this machine and applies its patch.
"""

import argparse
import statistics
import tempfile
from pathlib import Path
from types import SimpleNamespace

from bench.speed import spawn
from bench.stores import moved
from tests.agents import Claude
from tests.scratch import CLEW, Home


def round_trip(fill):
    """Seconds and megabytes of a push and of a pop, and the sizes of the transcript and of its sidecar."""
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder).resolve() / "home")
        home.git(home.path, "init", "-q", "--bare", "origin.git")
        repo = home.repo("shop", remote=home.path / "origin.git")
        home.clew("stash", "key", cwd=repo)
        agent = Claude(SimpleNamespace(home=home, run=home.run), repo)
        agent.start()
        agent.edit("cart.py")
        fill(agent)
        home.env[agent.variable] = agent.id
        push = spawn(home, repo, [CLEW, "stash", "push", "timed"])
        (sidecar,) = repo.glob("docs/session-stash/*/transcript.md.age")
        sizes = agent.path.stat().st_size / 1e6, sidecar.stat().st_size / 1e6
        home.git(repo, "push", "-q", "origin", "main")
        (repo / "cart.py").unlink()
        return *sizes, *push, *spawn(home, repo, [CLEW, "stash", "pop", "timed", "--apply"])


def repeated(transcript, megabytes):
    def fill(agent):
        with agent.path.open("ab") as file:
            for copy in range(max(1, round(megabytes * 1e6 / len(transcript)))):
                file.write(moved(transcript, agent.cwd, copy).rstrip() + b"\n")

    return fill


def all_output(transcript, megabytes):
    """The worst case: nearly every byte is a tool's output, and so ends up in the stash."""

    def fill(agent):
        while agent.path.stat().st_size < megabytes * 1e6:
            at = agent.calls * 50_000 % len(transcript)
            agent.shell("cat log", transcript[at : at + 50_000].decode(errors="replace"))

    return fill


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("transcript", type=Path)
    parser.add_argument("--runs", type=int, default=7, help="of the small cases, whose medians are given")
    parser.add_argument("--megabytes", type=int, default=400, help="of the large cases")
    args = parser.parse_args()
    real = args.transcript.read_bytes()
    print("| Transcript | Its size | Sidecar | Push | Peak | Pop | Peak |\n|---" + "|--:" * 6 + "|")
    for megabytes, runs in ((len(real) / 1e6, args.runs), (args.megabytes, 1)):
        for label, kind in (("real", repeated), ("all tool output", all_output)):
            figures = zip(*(round_trip(kind(real, megabytes)) for _ in range(runs)), strict=True)
            row = "| {} | {:.1f} MB | {:.1f} MB | {:.2f} s | {:.0f} MB | {:.2f} s | {:.0f} MB |"
            print(row.format(label, *map(statistics.median, figures)), flush=True)


if __name__ == "__main__":
    main()
