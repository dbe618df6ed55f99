#!/usr/bin/env python3
"""Does search find the coding conversation that a query is about?

    coding_queries.py TRANSCRIPTS [--each N] [--seed N]

The transcripts are read into a scratch home, and each query goes through `clew search --all`.
Errors, paths and symbols are drawn from the journal, and a conversation is right if it had that
error, edited that file or defined that symbol. `words` asks for such a symbol as separate words.
Paraphrases come from paraphrases.tsv and are model-labelled. The baseline is SQLite's BM25 over the
same events, one row each, with porter stemming and the query's words joined by OR.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import apsw
from recall import NEEDED_FOR_MODEL_DOWNLOAD

CLEW = Path(sys.executable).with_name("clew")
# A query that fits more conversations than this says little about ranking.
MOST_ANSWERS = 3


def events_of(journal):
    return journal.execute(
        "SELECT c.id, kind, text, names, error FROM events JOIN conversations c ON c.number = conversation "
        "WHERE NOT inherited AND kind != 'tool' ORDER BY events.number"
    ).fetchall()


def queries_of(events, each, seed):
    """Return {kind of query: [(query, ids of the right conversations)]}."""
    found = {kind: defaultdict(set) for kind in ("errors", "paths", "symbols", "words")}
    for conversation, kind, text, names, error in events:
        for line in error.splitlines():
            if len(line.split()) >= 4:
                found["errors"][line].add(conversation)
        if kind == "edit":
            found["paths"]["/".join(text.split("/")[-2:])].add(conversation)
            for symbol in re.findall(r"(?m)^\w+$", names):
                parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", symbol)
                if len(parts) > 1:
                    found["symbols"][symbol].add(conversation)
                    found["words"][" ".join(parts).lower()].add(conversation)
    queries = {}
    for kind, answers in found.items():
        telling = sorted(query for query, ids in answers.items() if len(ids) <= MOST_ANSWERS)
        drawn = random.Random(f"{seed} {kind}").sample(telling, min(each, len(telling)))
        queries[kind] = [(query, answers[query]) for query in drawn]
    return queries | {"paraphrases": list(paraphrases({event[0] for event in events}))}


def paraphrases(conversations):
    for line in Path(__file__).with_name("paraphrases.tsv").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            ends, query = line.split("\t")
            if ids := {id for id in conversations if id.endswith(tuple(ends.split()))}:
                yield query, ids


def plain_bm25(events):
    db = apsw.Connection(":memory:")
    db.execute("CREATE VIRTUAL TABLE events USING fts5 (conversation UNINDEXED, text, tokenize = porter)")
    db.executemany("INSERT INTO events VALUES (?, ?)", ((row[0], "\n".join(row[2:])) for row in events))

    def search(query):
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)) or '""'
        rows = db.execute("SELECT conversation FROM events(?) ORDER BY rank", (match,))
        return list(dict.fromkeys(id for (id,) in rows))

    return search


def figures(search, queries):
    answers = [(search(query), right) for query, right in queries]
    return {
        f"hit@{k}": round(
            100 * statistics.mean(bool(right & set(ranked[:k])) for ranked, right in answers), 1
        )
        for k in (1, 5)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--each", type=int, default=100, help="how many queries to draw of each kind")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        env = {"HF_HOME": str(Path(tempfile.gettempdir(), "clew-bench-models"))}
        env |= {name: value for name, value in os.environ.items() if NEEDED_FOR_MODEL_DOWNLOAD.search(name)}
        env |= {"HOME": home, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}

        def clew(*words):
            done = subprocess.run([CLEW, *words], cwd=home, env=env, capture_output=True, check=True)
            return done.stdout

        def search(query):
            rows = json.loads(clew("search", "--all", "--format", "json", "--", query))
            return [row["conversation"] for row in rows]

        clew("ingest", args.transcripts.resolve())
        print(json.loads(clew("index", "--format", "json"))["search"], file=sys.stderr)
        events = events_of(apsw.Connection(f"{home}/.local/share/clew/journal.db"))
        baseline = plain_bm25(events)
        for kind, queries in queries_of(events, args.each, args.seed).items():
            measured = {"clew": figures(search, queries), "bm25": figures(baseline, queries)}
            print(json.dumps({"kind": kind, "queries": len(queries), **measured}), flush=True)


if __name__ == "__main__":
    main()
