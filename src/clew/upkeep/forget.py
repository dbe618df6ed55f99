"""Forgetting, across everything that clew keeps."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from clew import files, folders, git, harnesses, index, text
from clew.bridge import purge as bridge_purge
from clew.errors import ClewError
from clew.here import Here
from clew.journal import conversations, mishaps, purge
from clew.records import folder as records
from clew.stash import shelf
from clew.upkeep import backfill
from clew.vault import notes

# Notes hold the start of a request or a command, not all of it.
PHRASE_LETTERS = 60
MOST_PHRASES = 2000


class Forgotten(NamedTuple):
    events: int
    conversations: list[str]
    messages: int  # between agents
    # The person's and the harnesses' files, which clew leaves alone.
    notes: list[str]
    transcripts: list[str]


def forget(here: Here, selection: purge.Selection, dry_run: bool) -> Forgotten:
    found = purge.find(here.journal, selection)
    holding = _notes_holding(here, found.phrases)
    transcripts = set(map(harnesses.file_of, found.transcripts))
    if selection.text:
        # The journal never held most of what a transcript does, so any of them may have the text.
        every = {harnesses.file_of(source.transcript) for source in backfill.everything()}
        transcripts |= {path for path in every - transcripts if _holds(path, selection.text)}
    if not dry_run:
        purge.forget(here.journal, selection)
        index.erase()
        with suppress(FileNotFoundError):
            os.unlink(mishaps.path())
    messages = bridge_purge.forget(selection, dry_run)
    ids = [conversation.id for conversation in found.conversations]
    return Forgotten(found.events, ids, messages, holding, sorted(filter(os.path.exists, transcripts)))


def at_place(here: Here, name: str) -> purge.Selection:
    """A repository by its remote, or all that was begun in or below a folder, which may have gone."""
    folder = os.path.realpath(os.path.join(here.cwd, name))
    every, repo = conversations.select(here.journal, "true"), git.locate(folder)
    # A folder that lies inside a repository does not stand for the whole of it.
    repos, clone = (
        ({repo.id}, git.clone_mark(repo)) if os.path.isdir(folder) and repo.root == folder else (set(), "")
    )
    for known in every:
        is_named = known.repo in (name, git.normalise_remote(name) or name)
        if is_named or files.is_within(known.root, folder) or (clone and known.clone == clone):
            repos.add(known.repo)
    chosen = [
        each for each in every if each.repo in repos or files.is_within(os.path.realpath(each.cwd), folder)
    ]
    if not name or not (chosen or os.path.isdir(folder)):
        raise ClewError(f"{name!r} is neither a folder nor a repository that the journal knows")
    return purge.Selection(chosen, repos=tuple(repos), folder=folder)


def _notes_holding(here: Here, phrases: list[str]) -> list[str]:
    wanted = {text.one_line(phrase).lower()[:PHRASE_LETTERS] for phrase in phrases[-MOST_PHRASES:]}
    paths = [vault.path(name) for vault in here.registry.vaults for name in notes.among(notes.walk(vault))]
    handovers = [os.path.join(here.repo.root, name) for name in (records.NAME, shelf.FOLDER)]
    handovers += [shelf.workroom(here.repo)] if here.repo.git_dir else []
    paths += [path for folder in handovers for path in folders.files_under(folder, "")]
    holding = []
    for path in paths if wanted else ():
        with suppress(OSError, ClewError):
            content = text.one_line(files.read(path)).lower()
            if any(phrase in content for phrase in wanted):
                holding.append(path)
    return sorted(holding)


def _holds(transcript: str, words: str) -> bool:
    spellings = {json.dumps(words.lower(), ensure_ascii=escaped)[1:-1] for escaped in (True, False)}
    with suppress(OSError), open(transcript, encoding="utf-8", errors="replace") as file:
        overlap = ""
        while piece := file.read(1 << 22):
            piece = overlap + piece.lower()
            if any(spelling in piece for spelling in spellings):
                return True
            overlap = piece[-max(map(len, spellings)) :]
    return False
