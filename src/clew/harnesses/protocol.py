"""What clew needs from a harness. Each harness is one module with these names."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, Protocol

from clew.harnesses.events import Batch, Event

Json = dict[str, Any]
Moment = Literal["start", "prompt", "before_tool", "after_tool", "stop", "compacted", "end"]
Source = Literal["fresh", "clear", "resume", "fork", "compact"]


class Daemon(NamedTuple):
    """What can be learnt of a conversation, by its id, where one process serves every terminal."""

    made_at: Callable[[str], float]  # 0 if unknown
    terminal_of: Callable[[str], str]  # empty if unknown
    loaded: Callable[[], list[str]]  # the ids of all that it holds, even those that fired no hook


OPAQUE_DAEMON = Daemon(made_at=lambda id: 0, terminal_of=lambda id: "", loaded=list)


class Call(NamedTuple):
    """One firing of a hook, in no harness's terms."""

    moment: Moment  # "compacted" is for harnesses that fire no start after a compaction
    name: str  # the harness's own name for the event
    conversation: str
    cwd: str
    transcript: str = ""
    project: str = ""  # the folder whose settings hold, where that need not be the repository's root
    source: Source = "fresh"  # of a start
    forked_from: str = ""  # of a fork, if the client's arguments tell
    edits: tuple[str, ...] = ()  # the files that the tool writes
    agent: str = ""  # set when a subagent fired it
    headless: bool = False
    daemon: Daemon | None = None  # where one process serves every terminal, so that its pid tells nothing
    hears: bool = True  # false where context would not reach the model; it then waits for a call that does
    events: tuple[Event, ...] = ()  # evidence that the transcript will lack


class Entry(NamedTuple):
    """A value that clew keeps in a JSON or TOML file that is the person's."""

    path: str
    keys: tuple[str, ...]
    value: Any
    in_list: bool = False  # one item of the list at `keys`, rather than the whole value there


class OwnFile(NamedTuple):
    """A file that is clew's alone."""

    path: str
    text: str


class Wiring(NamedTuple):
    """Everything that connects clew to a harness."""

    changes: list[Entry | OwnFile]  # the first is in the file of the hooks
    skills_folder: str
    still_to_do: str = ""  # by the person, afterwards


class Harness(Protocol):
    NAME: str  # in `clew hook NAME`, and of the module
    LABEL: str
    PROGRAM: str  # the client's command
    CONVERSATION_VARIABLE: str  # names the conversation in the agent's shell; may be empty
    REPORTS_COMPACTION: bool  # by a hook. If not, the transcript is watched for one

    def home(self) -> str:
        """The folder of the person's settings."""

    def transcripts(self) -> Iterator[str]:
        """Every transcript on this machine: a path, or `path#id` where one file holds many."""

    def recent(self, cwd: str, since: float) -> Iterator[str]:
        """At least the transcripts begun in `cwd` since then. Every start asks, so it must be quick."""

    def companions(self, transcript: str) -> list[str]:
        """The transcripts of this one's subagents."""

    def recognises(self, head: bytes) -> bool:
        """Whether a file that starts so is this harness's."""

    def read(self, transcript: str, cursor: Json) -> Iterator[Batch]:
        """Stream what came after `cursor`, which is empty at first."""

    def parse_hook(self, event: str, payload: Json) -> Call | None:
        """None for an event of no use, and for a payload that another harness sent."""

    def answer(self, call: Call, context: str, denial: str) -> Json:
        """The hook's output that gives the model `context` or, if there is a `denial`, refuses the tool."""

    def mcp_caller(self, meta: Mapping[str, Any]) -> str:
        """The conversation's id, if an MCP call's metadata has one."""

    def wiring(self, program: str, project: str) -> Wiring:
        """How to run the executable `program`: for the person, or only in the `project` folder if given."""
