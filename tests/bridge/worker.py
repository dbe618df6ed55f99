"""One of many agents, making mixed calls: python -m tests.bridge.worker NAME CALLS. Prints what it did."""

import json
import os
import random
import sys
import time

from clew.bridge import claims, identity, messages, presence, store, targets
from clew.here import Here

PATHS = ("src", "src/a", "src/a/x.py", "src/b", "src/ab", "docs", "docs/y.md", "lib")
CALLS_PER_CONNECTION = 20


def main(name, calls):
    here, choose = Here(os.getcwd()), random.Random(name).choice
    shared, heard, locks, held = [], [], [], None
    print("ready", flush=True)
    sys.stdin.readline()
    for first in range(0, calls, CALLS_PER_CONNECTION):
        with store.opened(here) as opened:
            me = presence.in_repo(opened, name, "mcp", here.repo)
            me = presence.beat(opened, me._replace(process=identity.this_process(), watched=1), 600)
            for number in range(first, min(first + CALLS_PER_CONNECTION, calls)):
                action = choose(("share", "lock", "lock", "beat", "edit", "look", "hear"))
                if action == "lock" and held:
                    # The lock was held from after the claim to before the release, at the least.
                    locks.append((*held, time.monotonic()))
                    claims.release(opened, name)
                    held = None
                elif action == "lock":
                    path = choose(PATHS)
                    if claims.claim(opened, me, targets.named(here, [path]), "locked").id:
                        held = (path, time.monotonic())
                elif action == "share":
                    shared.append(messages.share(opened, me, f"{name} {number}").text)
                elif action == "beat":
                    me = presence.beat(opened, me, 600)
                elif action == "edit":
                    claims.note_edits(opened, name, targets.named(here, [f"f{number}"]))
                    shared.append(f"{name} f{number}")
                elif action == "look":
                    assert name in presence.live(opened)
                elif batch := messages.deliver(opened, presence.get(opened, name)):
                    heard += [message.id for message in batch]
    locks += [(*held, time.monotonic())] if held else []
    print(json.dumps({"written": shared, "heard": heard, "locks": locks}), flush=True)
    sys.stdin.readline()  # stay alive, so that nothing of this agent's is swept before it is counted


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
