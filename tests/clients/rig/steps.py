"""What the scripted model can answer. `tokens` is the context size it reports, to provoke a compaction."""

import uuid
from dataclasses import dataclass, field


@dataclass
class Say:
    text: str
    tokens: int = 100


@dataclass
class Call:
    """A tool call. Text in place of a dict of arguments makes it a Responses custom tool call."""

    name: str
    arguments: dict | str
    namespace: str | None = None
    tokens: int = 100
    id: str = field(default_factory=lambda: new_id("call"))


class Hang:
    """No answer ever comes, so the client stays in mid-turn."""


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"
