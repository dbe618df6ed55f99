"""A small, healthy vault, and the ways in which people's tools save one."""

import re
import unicodedata

NOTES = {
    "Home.md": """\
---
schema: 1
---
# Home
<!-- AGENT-INDEX:START -->
### Architecture
| Note | Summary |
|---|---|
| [[Notes/Ledger design\\|ledger]] | Why refunds are idempotent |
| [[Projects/Café billing]] | The billing rewrite |

### Debugging
| Note | Summary |
|---|---|
| [[Notes/C++ (notes)]] | Linker errors |
<!-- AGENT-INDEX:END -->
""",
    "MOCs/MOC - Payments.md": """\
---
type: moc
aliases: [Payments]
---
# MOC - Payments
> How money moves.

- [[Ledger design]], on refunds
""",
    "Notes/Ledger design.md": """\
---
status: active
updated: 2026-03-24
---
# Ledger design
Refunds are idempotent. Über alles: call refund(order) once. See [[Payments]] and [[C++ (notes)#Linking|this]].
""",
    "Notes/C++ (notes).md": "# C++ (notes)\n## Linking\nUndefined symbols, in 東京 too.\n",
    "Projects/🟢 Café billing.md": """\
---
type: project
status: active
aliases: [Café billing]
moc: "[[MOC - Payments]]"
---
# 🟢 Café billing

## Sessions
- [[fix-refunds]] — Stop double refunds (status: active)
""",
    "Sessions/fix-refunds/_index.md": """\
---
thread: fix-refunds
project: Café billing
status: active
aliases: [fix-refunds]
updated: 2026-03-24 10:00
---
# 🟢 fix-refunds
**Project:** [[Café billing]]

## Bookmark
Last: read [[Ledger design]] · Next: add the key

## Pinned
- Run it so:
```sh
# a comment
## not a heading
echo m[[0]]
```
- Never `x[[1]]` twice.

## Work log
""",
    "Tasks/audit-payouts.md": "---\nstatus: next\nupdated: 2026-03-24\n---\n# Audit payouts\n",
    "Templates/Task.md": "---\nupdated: {{date}}\n---\nrefunds [[<project>]]\n",
}


def _fields(pattern, replacement):
    return lambda text: re.sub(pattern, replacement, text, flags=re.M)


def _decomposed(text):
    return unicodedata.normalize("NFD", text)


# Each is what happens to a file's name, and to its text.
SAVINGS = {
    "CRLF and a BOM": (str, lambda text: "\ufeff" + text.replace("\n", "\r\n")),
    "no last line end": (str, str.rstrip),
    "quoted values": (str, _fields(r"^(status|thread|type|updated): (.*)", r'\1: "\2"')),
    "dash lists": (str, _fields(r"^aliases: \[(.*)\]", r"aliases:\n  - \1")),
    "capitals": (str, _fields(r"^status: active", "status: Active  # for now")),
    "other dates": (str, _fields(r"^updated: 2026-03-24", "updated: March 24, 2026")),
    "unquoted links": (str, _fields(r'^moc: "(.*)"', r"moc: \1")),
    "a linked project": (str, _fields(r"^project: (.*)", r'project: "[[\1]]"')),
    "decomposed names": (_decomposed, str),
    "decomposed text": (str, _decomposed),
}


def write_vault(root, notes=NOTES, saving=(str, str)):
    for name, text in notes.items():
        path = root / saving[0](name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(saving[1](text).encode())
    return root


def snapshot(root):
    return {str(path.relative_to(root)): path.is_file() and path.read_bytes() for path in root.rglob("*")}
