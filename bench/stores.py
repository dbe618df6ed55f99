"""Scratch homes of three sizes for the speed benchmark."""

import json
import re
import sys
import uuid
from pathlib import Path
from typing import NamedTuple

from tests.scratch import Home


class Size(NamedTuple):
    sessions: int  # in the vault
    records: int  # in the repository, all unfinished
    copies: float  # of the real transcripts


SIZES = {"small": Size(20, 20, 0.1), "usual": Size(200, 200, 1), "tenfold": Size(2000, 2000, 10)}
RECORD = "# Rework step {0}\n\n## Done\n- Split `src/step_{0}.py`\n\n## Remaining\n- Test `src/step_{0}.py`\n"


def build(folder, size, transcripts, seed):
    """A home, its repository, and names that exist in its vault."""
    home = Home(folder)
    repo = home.repo("payments-service", remote="git@example.com:acme/payments-service.git")
    registry = home.path / ".config/vaultmem/config.toml"
    maker = Path(__file__).with_name("make_vault.py")
    made = home.run(
        sys.executable, maker, home.path / "vault", size.sessions, "--seed", seed, "--config", registry
    )
    for number in range(size.records):
        name = f"2026-{1 + number % 12:02}-{1 + number % 28:02}-step-{number}.md"
        home.write(repo / ".chamnan/sessions" / name, RECORD.format(number))
    home.git(repo, "add", ".")
    home.git(repo, "commit", "--allow-empty", "-qm", "Add records")

    for harness, target in (
        ("claude-code", ".claude/projects/real"),
        ("codex", ".codex/sessions/2026/01/01"),
    ):
        paths = sorted((transcripts / harness).rglob("*.jsonl"))[:: max(1, round(1 / size.copies))]
        for copy in range(max(1, round(size.copies))):
            for path in paths:
                home.write(f"{target}/{uuid.uuid4()}.jsonl", moved(path.read_bytes(), repo, copy))
    return home, repo, json.loads(made.stdout)


def moved(transcript, repo, copy):
    """As another conversation, in this repository, where every query must face it."""
    if cwd := re.search(rb'"cwd": ?"([^"]+)"', transcript):
        transcript = transcript.replace(cwd[1], bytes(repo))
    transcript = re.sub(
        rb'"timestamp": ?"(\d{4})', lambda year: b'"timestamp":"%d' % (int(year[1]) - 2 * copy), transcript
    )
    return re.sub(
        rb'("(?:id|sessionId|parent_thread_id)": ?"[0-9a-f]{6})[0-9a-f]{2}-',
        rb"\g<1>%02d-" % copy,
        transcript,
    )
