"""The MCP tools. Each call is turned into a command line, so both doors share one parser and one wording."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from clew.cli import parser
from clew.cli.commands import COMMANDS
from clew.cli.reply import Reply
from clew.errors import UsageError
from clew.here import Here

Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}
TEXTS: Schema = {"type": "array", "items": TEXT}
FLAG: Schema = {"type": "boolean"}
NUMBER: Schema = {"type": "integer"}

INSTRUCTIONS = (
    "clew is this project's working memory. It captures requests, edits, commands and failures by itself. "
    "Use its tools for what only you know (goal, next step, decisions) and to recall earlier work."
)


class Tool(NamedTuple):
    name: str
    description: str
    parameters: dict[str, Schema]
    required: tuple[str, ...]
    run: Callable[[Mapping[str, Any], Here], Reply]


def one_of(*words: str) -> Schema:
    return {"type": "string", "enum": list(words)}


def as_command(
    *command: str, verb: str = "", positional: str = ""
) -> Callable[[Mapping[str, Any], Here], Reply]:
    """Run `command`, then the argument `verb`, with the other arguments as options and `positional` last."""

    def run(arguments: Mapping[str, Any], here: Here) -> Reply:
        # Models fill in what they do not mean with empty values. Only an empty `with` says something.
        given = {name: value for name, value in arguments.items() if value or (name, value) == ("with", "")}
        if "replace" not in given:
            given.pop("with", None)
        words = [*command, *([given.pop(verb)] if verb else [])]
        last = _each(given.pop(positional, []))
        for name, value in given.items():
            option = "--" + name.replace("_", "-")
            words += [option] if value is True else [f"{option}={item}" for item in _each(value)]
        return parser.run([*words, *(["--", *last] if any(last) else [])], here)

    return run


def check(tool: Tool, arguments: Mapping[str, Any]) -> None:
    if unknown := arguments.keys() - tool.parameters.keys():
        raise UsageError(
            f"{tool.name} has no {', '.join(sorted(unknown))}; it takes {', '.join(tool.parameters)}"
        )
    if missing := [name for name in tool.required if arguments.get(name) in (None, "")]:
        raise UsageError(f"{tool.name} needs {', '.join(missing)}")
    for name, value in arguments.items():
        if value is not None and value not in (choices := tool.parameters[name].get("enum", [value])):
            raise UsageError(f"{name} must be one of {', '.join(choices)}")


def _each(value: Any) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list) else [value])]


def _any_command(arguments: Mapping[str, Any], here: Here) -> Reply:
    words = _each(arguments["args"])
    words = words[1:] if words[:1] == ["clew"] else words
    if words and " " in words[0] and words[0].split(" ")[0] in (*COMMANDS, "clew"):
        raise UsageError('give each word as an item of its own, as in ["add", "task", "Fix the login"]')
    return parser.run(words, here)


TOOLS = (
    Tool(
        "session",
        "brief: where work stands. start: name this work (thread, goal). resume: continue a thread, picker "
        "number or conversation id; none=true drops an inherited session. park: stop for now. done: finish.",
        {
            "action": one_of("brief", "start", "resume", "park", "done"),
            "thread": TEXT,
            "goal": TEXT,
            "project": TEXT,
            "next": TEXT,
            "none": FLAG,
        },
        ("action",),
        as_command(verb="action", positional="thread"),
    ),
    Tool(
        "save",
        "Update this session's note in one write. last, next and open replace the bookmark's parts; log, pin "
        "and decision add entries; replace (words of one earlier entry) and with correct it. Give exact paths, "
        "commands and errors.",
        {
            "thread": TEXT,
            "last": TEXT,
            "next": TEXT,
            "open": TEXT,
            "log": TEXTS,
            "pin": TEXTS,
            "decision": TEXTS,
            "replace": TEXT,
            "with": TEXT,
            "pr": TEXT,
            "state": TEXT,
            "outcome": TEXT,
            "skill": TEXT,
            "scope": TEXT,
        },
        (),
        as_command("save", positional="thread"),
    ),
    Tool(
        "search",
        "Search earlier conversations, notes and records: identifiers, errors, paths or a question. "
        "file: what touched that path. all: beyond this repository.",
        {
            "query": TEXT,
            "file": TEXT,
            "kind": TEXT,
            "harness": TEXT,
            "since": TEXT,
            "all": FLAG,
            "limit": NUMBER,
        },
        (),
        as_command("search", positional="query"),
    ),
    Tool(
        "show",
        "Open a search hit in its surroundings.",
        {"hit": TEXT},
        ("hit",),
        as_command("show", positional="hit"),
    ),
    Tool(
        "record",
        "Leave unfinished work in the repository for teammates. Sections are drafted; those given replace the draft.",
        {"thread": TEXT, "title": TEXT}
        | dict.fromkeys(("done", "remaining", "files", "decisions", "blockers"), TEXTS)
        | {"check": FLAG, "close": FLAG},
        (),
        as_command("record", positional="thread"),
    ),
    Tool(
        "clew",
        'Run any other clew command; add "--help" to see its options. checkpoint, add, set, rm, next, task, '
        "projects, groom, cat, links, history, timeline, recent, stash and more.",
        {"args": TEXTS},
        ("args",),
        _any_command,
    ),
)
