"""`clew forget`, for this machine's bridges. They hold no prompts, but they do hold goals, paths and messages."""

import glob

import apsw

from clew import database
from clew.bridge import identity, store
from clew.journal.purge import Selection

# Of each table: who the row is about, when it was written, and its text.
TABLES = {
    "bridge_messages": ("author", "at", "text || char(10) || details || char(10) || topic"),
    "bridge_claims": ("agent", "at", "path || char(10) || action || char(10) || reason"),
    "bridge_edits": ("agent", "at", "path"),
    "bridge_agents": (
        "id",
        "seen",
        "task || char(10) || profile || char(10) || branch || char(10) || thread",
    ),
}


def forget(selection: Selection) -> None:
    agent = identity.name(selection.conversation) if selection.conversation else ""
    values = (selection.since, selection.until, agent, selection.repo, selection.text.lower())
    for path in glob.glob(glob.escape(store.path("", "")) + "*.db"):
        db = database.connect(path, store.MIGRATIONS)
        db.create_scalar_function("lowered", lambda *texts: str(texts[0]).lower(), 1)
        with database.transaction(db):
            for table, (who, when, words) in TABLES.items():
                db.execute(
                    f"DELETE FROM {table} WHERE {when} BETWEEN ? AND ? AND ? IN ('', {who}) "
                    f"AND ? IN ('', repo) AND instr(lowered({words}), ?)",
                    values,
                )
            # Or they would come back to life with their agent.
            db.execute("DELETE FROM bridge_claims WHERE agent NOT IN (SELECT id FROM bridge_agents)")
        db.execute("VACUUM")
        db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
