"""The files that a new vault, or a new registry, starts with."""

import os

from clew import files
from clew.errors import ClewError
from clew.vault import registry
from clew.vault.registry import PROJECTS, TASKS, TEMPLATES, Vault

HOME = """\
---
schema: 1
---
# Home

List the notes that an agent should know of between the two markers, under `###` headings, as table rows
with a link in the first cell and a summary in the second. `clew index` prints them.

<!-- AGENT-INDEX:START -->
<!-- AGENT-INDEX:END -->
"""
GIT_HEAD = "| Repo | Branch / worktree | PR | State |\n|---|---|---|---|"
SESSION_SPINE = f"""

## Bookmark
Last: · Next: · Open:

## Pinned

## Work log

## Decisions

## Git state
{GIT_HEAD}
"""
PROJECT_SPINE = "\n## Sessions\n\n## Pinned\n\n## Decisions\n"
# Obsidian's Templates plugin fills in what stands between double braces.
TEMPLATE_TEXTS = {
    "Project.md": """\
---
type: project
status: active # active | parked | done
repos: []
aliases: ["{{title}}"]
updated: "{{date}}"
---
# 🟢 {{title}}
"""
    + PROJECT_SPINE,
    "Task.md": """\
---
type: task
status: backlog # backlog | next | active | done
project:
repos: []
blocked_by:
updated: "{{date}}"
---
# {{title}}

## Acceptance criteria
- [ ]
""",
    "Session _index.md": """\
---
thread: THREAD
project:
status: active # active | parked | done
aliases: [THREAD]
updated: "{{date}} {{time}}"
---
# 🟢 THREAD
**Goal:**
"""
    + SESSION_SPINE,
}
STARTER_REGISTRY = """\
[defaults]
vault = "{id}"

[vault.{id}]
label = "Personal"
path = "{path}"

# A second vault takes the repositories that one of its rules matches.
# [vault.work]
# label = "Work"
# path = "~/Obsidian/Work"
# match_owners = "acme,acme-*"
# match_paths = "~/work/*"
"""


def ensure(vault: Vault) -> None:
    """Call before a write. A folder that is there already is the user's, and gets nothing unasked."""
    if not os.path.isdir(vault.root):
        make(vault)


def make(vault: Vault) -> list[str]:
    """Add the folders and files that are missing, and return the paths of those files."""
    texts = {vault.path(TEMPLATES, name): text for name, text in TEMPLATE_TEXTS.items()}
    texts[vault.path(vault.home)] = HOME
    for folder in (vault.sessions, vault.mocs, PROJECTS, TASKS):
        os.makedirs(vault.path(folder), exist_ok=True)
    return [path for path, text in texts.items() if _create(path, text)]


def make_registry() -> str:
    """Notes that were written without a registry stay in sight: the first vault is the one that has them."""
    path = registry.path()
    if not os.path.lexists(path):
        # It keeps its id, by which conversations, claims and settings know it.
        in_use = registry.load().default
        id, root = (
            (in_use.id, in_use.root) if os.path.isdir(in_use.root) else ("personal", "~/Obsidian/Personal")
        )
        if _create(path, STARTER_REGISTRY.format(id=id, path=root.replace("\\", "\\\\").replace('"', '\\"'))):
            return path
    raise ClewError(f"{path} already exists; edit it to add a vault")


def _create(path: str, text: str) -> bool:
    return files.write(path, text, only_if=lambda: not os.path.lexists(path))
