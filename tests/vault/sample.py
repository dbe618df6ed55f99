"""A small vault written by hand, as people and agents write them."""

import re
from datetime import UTC, datetime, timedelta

GLYPHS = {"active": "🟢", "parked": "💤", "done": "✅"}


def ago(days):
    return f"{datetime.now(UTC) - timedelta(days=days, minutes=5):%Y-%m-%d %H:%M}"


def session(thread, status="active", project="Shop", days=0, next="ship it", log=3):
    entries = "".join(f"- 2026-01-0{n % 9 + 1} 10:00 step {n + 1}\n" for n in range(log))
    return f"""\
---
thread: {thread}
project: {project}
status: {status}   # by hand
aliases: [{thread}]
updated: {ago(days)}
---
# {GLYPHS[status]} {thread}
**Goal:** finish {thread}   **People:** Zoë

## Bookmark
Last: wrote tests · Next: {next} · Open: who reviews

## Pinned
- run `make test`
```sh
## not a heading
[[not a link]]
```
- port 5433

## Work log
{entries}
## Analysis
Two  spaces and a tab\tstay.{" " * 2}

## Decisions
- use a queue

## Git state
| Repo | Branch / worktree | PR | State |
|---|---|---|---|
| shop | work/{thread} | #12 | open |
"""


def project(name, status="active", rows=None, repos="shop"):
    listed = "".join(f"- [[{thread}]] — by hand ({state})\n" for thread, state in (rows or {}).items())
    return f"""\
---
type: project
status: {status}
repos: [{repos}]
aliases: ["{name}"]
updated: 2026-01-01
---
# {GLYPHS[status]} {name}

## Sessions
{listed}
## Pinned
- staging is slow

## Decisions
"""


def task(slug, status="backlog", project="Shop", days=0, blocked_by=""):
    return f"""\
---
type: task
status: {status}
project: {project}
blocked_by: {blocked_by}
updated: {ago(days)}
---
# Do {slug}

The brief of {slug}.
"""


def notes():
    rows = {"login": "status: active", "audit": "SHOP-7, parked", "shipped": "done"}
    return {
        "Home.md": "---\nschema: 1\n---\n# Home\n<!-- AGENT-INDEX:START -->\n<!-- AGENT-INDEX:END -->\n",
        "MOCs/MOC - Payments.md": "# MOC - Payments\n> Money.\n\n- [[Shop]]\n",
        "Projects/🟢 Shop.md": project("Shop", rows=rows),
        "Sessions/login/_index.md": session("login"),
        "Sessions/audit/_index.md": session("audit", "parked", days=30),
        "Sessions/shipped/_index.md": session("shipped", "done", days=2, next="none"),
        "Tasks/refund.md": task("refund", "next", days=20),
        "Tasks/report.md": task("report", blocked_by="refund"),
    }


def write(root, texts):
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode("utf-8", "surrogateescape"))
    return root


def read(root):
    """Every note, with its line ends as they are."""
    paths = sorted(root.rglob("*.md"))
    return {
        str(path.relative_to(root)): path.read_bytes().decode("utf-8", "surrogateescape") for path in paths
    }


def undated(text):
    return re.sub(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?", "DATE", text)
