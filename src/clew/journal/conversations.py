"""Conversations: where each ran, which session it belongs to, and whether it is still going."""

from typing import Any, NamedTuple

from clew import database, files, git, processes
from clew.database import Connection
from clew.errors import ClewError

SHORTEST_ID = 4


class Conversation(NamedTuple):
    number: int  # the journal's own key, never reused
    harness: str
    id: str  # the harness's
    cwd: str
    repo: str
    root: str
    remote: str
    common_dir: str
    clone: str  # its mark, by which it is known after a move
    headless: bool
    transcript: str
    branch: str
    title: str
    started: float
    updated: float  # the time of its latest evidence; 0 while it has none
    revision: int  # rises whenever its evidence changes
    forked_from: int
    cleared_from: int  # the conversation that /clear ended to make this one
    continues: int  # the conversation whose work it took over, by `resume`
    shown: int  # the conversation whose work its brief held, until it is clear whether it took that over
    after: int  # the events up to this number were other work
    vault: str
    thread: str
    finished: float  # when `done` ended its work
    pid: int
    pid_started: str
    own_process: bool
    seen: float  # when a hook last fired
    ended: float
    owed_brief: str  # how it started, until a hook that the model hears delivers the brief
    until: int = 0  # not stored: where this stands for an earlier stint, that stint's last event

    @property
    def place(self) -> git.Repo:
        """The repository as it was, even if its folder has gone."""
        return git.Repo(self.repo, self.root, self.remote, self.branch, common_dir=self.common_dir)

    @property
    def short_id(self) -> str:
        """The end of the id, since the start of many harnesses' ids is the time."""
        return self.id[-8:]

    @property
    def is_live(self) -> bool:
        return not self.ended and processes.is_running(self.pid, self.pid_started)


def select(db: Connection, where: str, *values: Any, limit: int = -1) -> list[Conversation]:
    """The latest first."""
    order = "ORDER BY max(updated, seen) DESC, number DESC"
    rows = db.execute(
        f"SELECT {', '.join(Conversation._fields[:-1])} FROM conversations WHERE {where} {order} LIMIT {limit}",
        values,
    )
    return [Conversation(*row) for row in rows]


def get(db: Connection, number: int) -> Conversation | None:
    return next(iter(select(db, "number = ?", number)), None)


def by_id(db: Connection, id: str, harness: str = "") -> Conversation | None:
    return next(iter(select(db, "id = ?1 AND ?2 IN ('', harness)", id, harness)), None)


def find(db: Connection, name: str) -> Conversation | None:
    """By an id, or by either end of one."""
    if (exact := by_id(db, name)) or len(name) < SHORTEST_ID:
        return exact
    found = select(db, "?1 IN (substr(id, 1, length(?1)), substr(id, -length(?1)))", name, limit=5)
    if len(found) > 1:
        raise ClewError(f"{name} could be any of these conversations: {', '.join(c.id for c in found)}")
    return found[0] if found else None


def of_session(db: Connection, vault: str, thread: str) -> list[Conversation]:
    """The latest first. One that has gone on to other work counts as ended, with only this session's part."""
    members = select(db, "thread != '' AND thread = ? AND vault = ?", thread, vault)
    stints = "SELECT conversation, after, until, updated FROM stints WHERE thread = ? AND vault = ?"
    for number, after, until, at in db.execute(stints, (thread, vault)):
        if whole := get(db, number):
            part = whole._replace(vault=vault, thread=thread, after=after, until=until)
            members.append(part._replace(updated=at, seen=at, ended=at))
    return sorted(members, key=lambda member: -max(member.updated, member.seen))


def live(db: Connection) -> list[Conversation]:
    return [each for each in select(db, "pid != 0 AND NOT ended") if each.is_live]


def lineage(db: Connection, conversation: Conversation, limit: int = 50) -> list[Conversation]:
    """The conversation, then the one whose work it took over, and so on."""
    chain = [conversation]
    while len(chain) < limit and (earlier := get(db, chain[-1].continues)):
        if any(earlier.number == known.number for known in chain):
            break
        chain.append(earlier)
    return chain


def ensure(db: Connection, harness: str, id: str, cwd: str, headless: bool) -> Conversation:
    if found := by_id(db, id, harness):
        return found
    repo = git.locate(cwd)
    with database.transaction(db):
        db.execute(
            "INSERT OR IGNORE INTO conversations (harness, id, cwd, repo, root, remote, common_dir, clone, headless) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                harness,
                id,
                cwd,
                repo.id,
                repo.root,
                repo.remote,
                repo.common_dir,
                git.clone_mark(repo),
                headless,
            ),
        )
        return select(db, "id = ? AND harness = ?", id, harness)[0]


def update(db: Connection, conversation: Conversation, **changes: Any) -> Conversation:
    changed = conversation._replace(**changes)
    assignments = ", ".join(f"{name} = ?" for name in changes)
    with database.transaction(db):
        db.execute(
            f"UPDATE conversations SET {assignments} WHERE number = ?",
            (*changes.values(), conversation.number),
        )
    return changed


def follow_repository(db: Connection, repo: git.Repo) -> None:
    """A folder may become a repository, and a clone may be moved or given another remote."""
    clone = git.clone_mark(repo)
    without_remote = "repo != ?1 AND repo IN (?2, ?3)"
    same_clone = "?4 != '' AND clone = ?4 AND (repo, common_dir) != (?1, ?3)"
    values = (repo.id, repo.root, repo.common_dir or repo.root, clone)
    for earlier in select(db, f"{without_remote} OR {same_clone}", *values):
        facts = {"repo": repo.id, "remote": repo.remote, "common_dir": repo.common_dir, "clone": clone}
        old, new = (folder.removesuffix("/.git") for folder in (earlier.common_dir, repo.common_dir))
        for name, path in (("root", earlier.root), ("cwd", earlier.cwd)):
            if old and files.is_within(path, old):
                facts[name] = new + path.removeprefix(old)
        update(db, earlier, revision=earlier.revision + 1, **facts)


def settle_brief(db: Connection, conversation: Conversation) -> bool:
    """True for only one of the hooks that found a brief owed. Harnesses run some of them side by side."""
    with database.transaction(db):
        db.execute(
            "UPDATE conversations SET owed_brief = '' WHERE number = ? AND owed_brief != ''",
            (conversation.number,),
        )
        return db.changes() > 0


def first_time(db: Connection, conversation: Conversation, what: str) -> bool:
    """True only once for each thing that a conversation is to be told."""
    key = (conversation.number, what)
    if db.execute("SELECT 1 FROM told WHERE conversation = ? AND what = ?", key).get:
        return False
    with database.transaction(db):
        db.execute("INSERT OR IGNORE INTO told VALUES (?, ?)", key)
        return db.changes() > 0
