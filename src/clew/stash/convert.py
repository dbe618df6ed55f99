"""Closing a stash without popping it: as a plan, a musing, a task or a ticket, or just into the backlog."""

import os
import re
from typing import NamedTuple

from clew import files, text
from clew.errors import ClewError
from clew.git import Repo
from clew.redact import scrub
from clew.stash import branches, claim, commit, listing, shelf, sidecars
from clew.stash.shelf import RESUME, Stash
from clew.stash.sidecars import Opened
from clew.vault import catalog, fields, projects, tasks
from clew.vault.registry import Vault

FOLDERS = {"plan": "docs/plans", "musing": "docs/musings"}
_TO_JIRA = (
    (r"[{}\[\]]", r"\\\g<0>"),  # these would open a macro or a link
    (r"(?m)^```.*", "{noformat}"),
    (r"(?m)^(#{1,6}) ", lambda heading: f"h{len(heading[1])}. "),
    (r"(?m)^ *- ", "* "),
    (r"\*\*([^*\n]+)\*\*", r"*\1*"),
    (r"`([^`\n]+)`", r"{{\1}}"),
)


class Request(NamedTuple):
    target: str
    title: str = ""
    body: str = ""  # by default, the stash's resume
    reference: str = ""  # the ticket's key or address, if it exists already
    offline: bool = False


class Converted(NamedTuple):
    name: str
    path: str  # of the stash, in the backlog
    target: str
    made: str  # the file or the task; empty for a ticket
    title: str
    body: str
    remote: str = ""  # where it was claimed, beside this clone


def convert(repo: Repo, vault: Vault, given: str, request: Request) -> Converted:
    with commit.turn(repo):
        stash = _open_one(repo, given)
        opened = sidecars.open_stash(repo, stash)
        remote = "" if request.offline else branches.remote_of(repo, branches.sightings(repo, stash.name))
        with claim.taken(repo, stash.name, remote):
            converted = _convert(repo, vault, opened, request)
        claim.finish(repo, stash.name)
    return converted._replace(remote=remote)


def to_backlog(repo: Repo, names: list[str]) -> list[str]:
    with commit.turn(repo):
        chosen = list(dict.fromkeys(_open_one(repo, given) for given in names))
        for stash in chosen:
            if stash.place == shelf.BACKLOG:
                raise ClewError(f"{stash.name} is in the backlog already")
            sidecars.inspect(stash)
        for stash in chosen:
            _archive(repo, stash, {}, f"Move stash {stash.name} to the backlog")
    return [stash.name for stash in chosen]


def as_jira(markdown: str) -> str:
    for pattern, replacement in _TO_JIRA:
        markdown = re.sub(pattern, replacement, markdown)
    return markdown


def _convert(repo: Repo, vault: Vault, opened: Opened, request: Request) -> Converted:
    stash = opened.stash
    archived = stash._replace(place=shelf.BACKLOG)
    title = text.shorten(scrub(request.title or _topic(opened)), 160)
    resume = re.sub(r"\A# .*", "", files.decode(opened.held[RESUME]))
    body = f"{scrub(request.body or resume).strip()}\n\nFrom the session stash `{archived.relative}/`.\n"
    texts, made = {}, ""
    if request.target in FOLDERS:
        made = f"{FOLDERS[request.target]}/{fields.today()}-{stash.slug}.md"
        if os.path.lexists(os.path.join(repo.root, made)):
            raise ClewError(f"{made} already exists; rename it first")
        texts[made] = body if body.startswith("# ") else f"# {title}\n\n{body}"
    elif request.target == "task":
        draft = tasks.Draft(title, _task_slug(vault, stash), body, project=projects.listing(vault, repo))
        made = tasks.add(vault, draft).slug
    into = " ".join(filter(None, [request.target, text.one_line(scrub(made or request.reference))]))
    texts[f"{archived.relative}/{shelf.CROSS_REFERENCE}"] = (
        f"# Converted: {stash.name}\n\n- Converted: {fields.today()}\n- Into: {into}\n\n"
        "That is now the source of truth, and this stash is closed.\n"
    )
    try:
        _archive(repo, stash, texts, f"Convert stash {stash.name} to a {request.target}")
    except ClewError:
        if request.target == "task":
            tasks.remove(vault, made)
        raise
    return Converted(stash.name, archived.relative, request.target, made, title, body)


def _open_one(repo: Repo, given: str) -> Stash:
    stash = branches.locate(repo, given)
    claim.check_open(repo, stash, branches.sightings(repo, stash.name))
    commit.check_possible(repo)
    return stash


def _topic(opened: Opened) -> str:
    return (opened.manifest and opened.manifest.topic) or opened.stash.words


def _task_slug(vault: Vault, stash: Stash) -> str:
    """The session that was stashed may well have the stash's own name."""
    is_taken = catalog.find_session(vault, stash.slug) or catalog.find_task(vault, stash.slug)
    return stash.dated_slug if is_taken else stash.slug


def _archive(repo: Repo, stash: Stash, texts: dict[str, str], message: str) -> None:
    archived = stash._replace(place=shelf.BACKLOG)
    texts = texts | {listing.PATH: listing.after(archived, stash.is_unencrypted)}
    commit.move(repo, stash.folder, archived, texts, message)
