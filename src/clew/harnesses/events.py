"""What every transcript is read into."""

from typing import Any, Literal, NamedTuple

Kind = Literal[
    "request",  # text: words that the user typed
    "answer",  # text: the user's choice among options that the agent offered
    "reply",  # text: what the agent said
    "recap",  # text: the harness's own short account of goal and next step
    "compaction",  # body: the harness's summary
    "command",  # text: the shell script; body: its working directory, if known
    "edit",  # text: the path; body: what was written there
    "read",  # text: the path
    "todos",  # text: the whole list's unfinished items, one a line
    "todo",  # one item of a list that must be replayed: id; text: its subject, if given; status 0 ends it
    "subagent",  # text: what it is for; body: its prompt
    "skill",  # text: its name
    "tool",  # any other call. text: the tool's name; body: its arguments
    "result",  # how the call with the same id ended: status; body: its output
    # Readers do not make these two; the journal finds them in results.
    "commit",  # text: hash and subject
    "pull_request",  # text: its address
]

# The status of a call that was refused, interrupted or malformed, and so did nothing.
NOT_RUN = -1
# The status of one that failed with no known exit code.
FAILED = -2
# The body of an edit that removes its file.
DELETED = "(deleted)"


class Event(NamedTuple):
    """Reading a record again must give an equal event: that is how nothing is counted twice."""

    kind: Kind
    id: str  # the harness's id for the call or the message
    at: float  # seconds since the epoch
    text: str = ""
    body: str = ""
    status: int | None = None  # None while unknown. A call may carry its own, and then needs no result
    agent: str = ""  # the subagent that did it


class Header(NamedTuple):
    """What a transcript says about itself."""

    conversation: str = ""  # a subagent's transcript names the conversation that started it
    cwd: str = ""  # where it began
    branch: str = ""  # the latest
    title: str = ""
    headless: bool = False
    subagent: bool = False  # the whole transcript is a subagent's
    forked_from: str = ""  # set if the history before the fork is in that conversation, and not here
    forked_at: float = 0.0
    last_resort: bool = False  # hooks bring fuller evidence, so it is read only if none fired


class Batch(NamedTuple):
    """A stretch of a transcript, small enough to store in one short transaction."""

    header: Header
    events: list[Event]
    cursor: dict[str, Any]  # where to go on from. It is stored as JSON, so it holds no user text
    size: int = 0  # bytes read
    misread: int = 0  # records that are not JSON, or of a known type with an unknown shape
