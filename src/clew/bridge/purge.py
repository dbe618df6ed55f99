"""`clew forget`, for this machine's bridges. They hold no prompts, but they do hold goals, paths and messages."""

import glob
import json

import apsw

from clew import database
from clew.bridge import identity, store
from clew.journal.purge import Selection

# Of each table: who the row is about, when it was written, and the columns of its text.
TABLES = {
    "bridge_messages": ("author", "at", ("text", "details", "topic")),
    "bridge_claims": ("agent", "at", ("path", "action", "reason")),
    "bridge_edits": ("agent", "at", ("path",)),
    "bridge_agents": ("id", "seen", ("task", "profile", "branch", "thread")),
}
_BLANK_AGENTS = "UPDATE bridge_agents SET task = '', profile = '{}', branch = '', thread = ''"


def forget(selection: Selection, dry_run: bool) -> int:
    """Returns how many messages that is."""
    agents = (
        None
        if selection.conversations is None
        else json.dumps([*map(identity.name, selection.conversations)])
    )
    values = (selection.since, selection.until, agents, json.dumps(selection.repos), selection.text.lower())
    messages = 0
    for path in glob.glob(glob.escape(store.path("", "")) + "*.db"):
        db = database.connect(path, store.MIGRATIONS)
        db.create_scalar_function("lowered", lambda *texts: "\n".join(map(str, texts)).lower())
        messages += db.execute(
            f"SELECT count(*) FROM bridge_messages {_where('bridge_messages')}", values
        ).get
        if dry_run:
            continue
        with database.transaction(db):
            for table in TABLES:
                # A text is no reason for an agent to lose its claims.
                keeps_rows = table == "bridge_agents" and selection.text
                db.execute(
                    f"{_BLANK_AGENTS if keeps_rows else f'DELETE FROM {table}'} {_where(table)}", values
                )
            # Or they would come back to life with their agent.
            db.execute("DELETE FROM bridge_claims WHERE agent NOT IN (SELECT id FROM bridge_agents)")
        db.execute("VACUUM")
        db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
    return messages


def _where(table: str) -> str:
    who, when, words = TABLES[table]
    is_chosen = f"{who} IN (SELECT value FROM json_each(?3)) OR repo IN (SELECT value FROM json_each(?4))"
    return f"WHERE {when} BETWEEN ?1 AND ?2 AND (?3 IS NULL OR {is_chosen}) AND instr(lowered({', '.join(words)}), ?5)"
