#!/usr/bin/env python3
"""Time every hook, command and MCP tool as users meet it, on stores of three sizes.

    python -m bench.speed TRANSCRIPTS [--size NAME]... [--only WORD] [--sessions N] [--records N]

TRANSCRIPTS holds real transcripts in claude-code/ and codex/. Figures are medians of whole processes in P,
the time of `python -c pass` taken between the same runs. MCP calls go to a running server, and are in ms.
"""

import argparse
import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from bench import stores
from bench.cases import cases
from tests.mcp_client import serving
from tests.scratch import CLEW, OUTER_ENV

GIGABYTE = 1 << 30


def spawn(home, cwd, argv, stdin=""):
    """Seconds and peak megabytes of one process."""
    payload, said = home.write("stdin", stdin), home.path / "said"
    os.chdir(cwd)
    streams = [
        (os.POSIX_SPAWN_OPEN, 0, payload, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, said, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600),
        (os.POSIX_SPAWN_DUP2, 1, 2),
    ]
    began = time.perf_counter()
    _, status, usage = os.wait4(
        os.posix_spawn(argv[0], list(map(str, argv)), home.env, file_actions=streams), 0
    )
    seconds = time.perf_counter() - began
    # These report findings by their exit code.
    if status and argv[1] not in ("doctor", "verify") and "--check" not in argv:
        raise SystemExit(f"{argv} failed: {said.read_text()}")
    return seconds, usage.ru_maxrss / 1024


def measure(size, args, folder):
    """{case: figure}"""
    size = size._replace(
        **{key: n for key in ("sessions", "records") if (n := getattr(args, key)) is not None}
    )
    home, repo, names = stores.build(folder, size, args.transcripts, args.seed)
    home.env |= {name: value for name, value in OUTER_ENV.items() if name.startswith(("HF_", "SSL_"))}
    del home.env["HF_HUB_OFFLINE"]
    megabytes = sum(path.stat().st_size for path in home.path.rglob("*.jsonl")) / 1e6
    figures = {"transcripts": f"{megabytes:.0f} MB"}
    figures["backfill"] = f"{megabytes / spawn(home, repo, [CLEW, 'ingest'])[0]:.0f} MB/s"
    figures["cold index of the vault"] = f"{spawn(home, repo, [CLEW, 'doctor'])[0]:.2f} s"
    spawn(home, repo, [CLEW, "index"])
    figures["search index from nothing"] = f"{spawn(home, repo, [CLEW, 'index', '--rebuild'])[0]:.2f} s"

    with serving(home, repo) as mcp:
        counter = itertools.count()
        for label, prepare in cases(SimpleNamespace(home=home, run=home.run), repo, names).items():
            if args.only not in label:
                continue
            times, units = [], []
            for _ in range(args.runs + 1):
                match prepare(next(counter)):
                    case str(tool), dict(arguments):
                        began = time.perf_counter()
                        mcp.call(tool, **arguments)
                        times.append(time.perf_counter() - began)
                    case list(words), str(stdin):
                        times.append(spawn(home, repo, [CLEW, *words], stdin)[0])
                        units.append(spawn(home, repo, [sys.executable, "-c", "pass"])[0])
            median = statistics.median(times[1:])
            figures[label] = (
                f"{median / statistics.median(units):.1f} P" if units else f"{median * 1000:.0f} ms"
            )
    unit = statistics.median(spawn(home, repo, [sys.executable, "-c", "pass"])[0] for _ in range(21))
    if (log := home.data / "hook-failures.log").exists():
        raise SystemExit(f"a hook failed: {log.read_text()}")
    return {"P": f"{unit * 1000:.1f} ms"} | figures


def measure_huge(args, folder):
    """One transcript of a gigabyte, made of the largest real one again and again."""
    home, repo, names = stores.build(folder, stores.Size(20, 0, 0.01), args.transcripts, args.seed)
    hooks = cases(SimpleNamespace(home=home, run=home.run), repo, names)
    words, payload = hooks["hook: turn end"](0)
    transcript = Path(json.loads(payload)["transcript_path"])
    largest = max((args.transcripts / "claude-code").rglob("*.jsonl"), key=lambda path: path.stat().st_size)
    with transcript.open("ab") as file:
        for copy in range(GIGABYTE // largest.stat().st_size + 1):
            file.write(stores.moved(largest.read_bytes(), repo, copy).rstrip() + b"\n")
    seconds, peak = spawn(home, repo, [CLEW, "ingest", transcript])
    print(
        f"\nA 1 GB transcript: read at {transcript.stat().st_size / 1e6 / seconds:.0f} MB/s in {peak:.0f} MB."
    )
    for label in ("hook: turn end", "hook: start after compaction"):
        ratios = []
        for number in range(args.runs):
            words, payload = hooks[label](number)
            unit = spawn(home, repo, [sys.executable, "-c", "pass"])[0]
            ratios.append(spawn(home, repo, [CLEW, *words], payload)[0] / unit)
        print(f"Then {label}: {statistics.median(ratios):.1f} P")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("transcripts", type=lambda word: Path(word).resolve())
    parser.add_argument("--size", action="append", choices=[*stores.SIZES, "huge"])
    parser.add_argument("--only", default="", help="time only the cases that have this in their name")
    parser.add_argument("--sessions", type=int, help="how many the vault holds, whatever the size")
    parser.add_argument("--records", type=int, help="how many the repository holds, whatever the size")
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--seed", type=int, default=7, help="of the generated vault")
    parser.add_argument("--keep", type=Path, help="build the stores in this new folder, and leave them there")
    args = parser.parse_args()
    sizes = args.size or [*stores.SIZES, "huge"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        columns = {
            name: measure(size, args, folder / name) for name, size in stores.SIZES.items() if name in sizes
        }
        print("| | " + " | ".join(columns) + " |\n|---" + "|--:" * len(columns) + "|")
        for label in next(iter(columns.values()), ()):
            print(f"| {label} | " + " | ".join(figures[label] for figures in columns.values()) + " |")
        if "huge" in sizes:
            measure_huge(args, folder / "huge")


if __name__ == "__main__":
    main()
