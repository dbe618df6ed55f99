"""The work as one HTML page that needs nothing else."""

import base64
import hashlib
import os
import time
from typing import NamedTuple

import jinja2

from clew import files, index, text
from clew.errors import ClewError
from clew.here import Here
from clew.report import board, history
from clew.vault import artifacts, catalog, fields, gates, milestones
from clew.vault.scope import Scope

USUAL_ENTRIES = 200
GENERATOR = '<meta name="generator" content="clew">'
_FOLDER = os.path.dirname(__file__)


class Inline(NamedTuple):
    """A style sheet or script, and the hash by which the page allows it and no other."""

    source: str
    hash: str


def usual_path() -> str:
    """Beside the index, so that `forget` erases it too."""
    return os.path.join(index.folder(), "report.html")


def render(here: Here, scope: Scope, limit: int) -> str:
    vault = here.vault
    sessions, tasks, made = catalog.sessions(vault), catalog.tasks(vault), artifacts.listed(vault)
    pieces = history.every_piece(here, scope, sessions, made)
    goals = [each for each in milestones.listed(vault) if each.status != "abandoned" and scope.holds(each)]
    goals.sort(key=lambda each: ("active", "planned", each.status).index(each.status))
    findings = artifacts.by_severity(each for each in made if each.kind == "finding" and scope.holds(each))
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "ago": text.ago,
        "count": text.count,
        "due": fields.due,
        "days_until": fields.days_until,
        "shorten": text.shorten,
        "when": lambda moment, form: time.strftime(form, time.localtime(moment)),
    }
    return environment.get_template("page.html").render(
        title=scope.repo.name if scope.repo else vault.label,
        now=time.time(),
        columns=board.COLUMNS,
        lanes=board.lanes(scope, [each.session for each in pieces if each.session], tasks),
        milestones=milestones.progress(vault, goals, sessions, tasks),
        gates=gates.approaching(scope, tasks),
        findings=findings,
        entries=list(history.entries(here, pieces[:limit])),
        earlier=len(pieces[limit:]),
        style=_inline("page.css"),
        script=_inline("page.js"),
    )


def write(path: str, page: str) -> None:
    if os.path.isdir(path):
        raise ClewError(f"{path} is a folder; name a file, such as {os.path.join(path, 'report.html')}")
    # It holds what was said in conversations, so a new file is as private as the journal.
    if not files.write(path, page, 0o600, only_if=lambda: _is_replaceable(path)):
        raise ClewError(f"{path} exists and is not a report of clew's; name another file")


def _is_replaceable(path: str) -> bool:
    if not os.path.isfile(path):
        return not os.path.exists(path)
    with open(path, "rb") as file:
        head = file.read(500)
    return not head or GENERATOR.encode() in head


def _inline(name: str) -> Inline:
    source = files.read(os.path.join(_FOLDER, name))
    return Inline(source, "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode())
