"""From the words of a command line to a command's reply."""

import argparse
import importlib
import json
from collections.abc import Sequence
from types import ModuleType
from typing import Any, NoReturn

from clew.cli.commands import COMMANDS, GROUPS
from clew.cli.reply import Reply, jsonable
from clew.errors import UsageError
from clew.here import Here

# These may also stand before the command's name.
LEADING_OPTIONS = ("-v", "--vault", "-n", "--limit", "--format", "--exclude")
EXAMPLES = """\
  clew setup                                  connect the installed agents
  clew brief                                  where does the work here stand?
  clew start fix-login --goal "Stop the 401"  name the work
  clew search "ECONNREFUSED 5432"             when did we see this before?"""


class HelpWanted(Exception):
    pass


class Parser(argparse.ArgumentParser):
    """Raises where argparse would print and exit, since an MCP server parses with it too."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"allow_abbrev": False, "formatter_class": _formatter, **options})

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().strip()}")

    def print_help(self, file: object = None) -> NoReturn:
        raise HelpWanted(self.format_help().rstrip())


def _formatter(prog: str) -> argparse.HelpFormatter:
    # A fixed width keeps the generated reference stable, and spares argparse a slow import.
    return argparse.RawDescriptionHelpFormatter(prog, width=100, max_help_position=30)


def positive(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number above 0")
    return int(word)


def build(name: str) -> Parser:
    """The parser of one command. A command may replace the common options with its own."""
    summary = COMMANDS[name].summary
    parser = Parser(
        prog=f"clew {name}", description=f"{summary[0].upper()}{summary[1:]}.", conflict_handler="resolve"
    )
    parser.add_argument("-v", "--vault", metavar="ID", help="use this vault")
    parser.add_argument("-n", "--limit", metavar="N", type=positive, help="list at most N")
    parser.add_argument("--format", choices=("cli", "json"), default="cli", help="how to print")
    if configure := getattr(_module(name), f"configure_{name}", None):
        configure(parser)
    return parser


def overview() -> str:
    groups = "\n".join(f"  {title:<10} {'  '.join(group)}" for title, group in GROUPS.items())
    return (
        "usage: clew COMMAND [ARGUMENTS]    clew COMMAND --help says more\n"
        "       clew WORDS                  find the notes that hold every word\n\n"
        f"Working memory for coding agents.\n\ncommands:\n{groups}\n\nexamples:\n{EXAMPLES}\n\n"
        "exit codes: 0 done, 1 failed, 2 usage, 3 you must decide"
    )


def run(words: Sequence[str], here: Here) -> Reply:
    if len(words) > 1 and words[0] == "help" and words[1] in COMMANDS:
        words = [*words[1:], "--help"]
    if not words or words[0] in ("-h", "--help", "help"):
        return Reply(overview())
    if words[0] == "--version":
        from importlib.metadata import version

        return Reply(f"clew {version('clew')}")
    name, arguments = _split(words)
    if here.over_mcp and not COMMANDS[name].for_agents:
        raise UsageError(f"`clew {name}` is for the operator to run in a terminal")
    try:
        args = _parse(build(name), arguments)
    except HelpWanted as wanted:
        return Reply(str(wanted))
    if args.vault:
        here.choose_vault(args.vault)
    reply: Reply = getattr(_module(name), f"run_{name}")(args, here)
    if args.format != "json":
        return reply
    data = {"message": reply.text} if reply.data is None else jsonable(reply.data)
    if here.over_mcp:  # JSON's escapes would hide a credential from the server
        from clew.redact import redact_within

        data = redact_within(data)
    return reply._replace(text=json.dumps(data, ensure_ascii=False, separators=(",", ":")))


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"clew.cli.{COMMANDS[name].module}")


def _parse(parser: Parser, arguments: list[str]) -> argparse.Namespace:
    # Options may stand between positional words, except that argparse loses `--` when it allows that.
    if "--" in arguments or parser._subparsers:
        return parser.parse_args(arguments)
    return parser.parse_intermixed_args(arguments)


def _split(words: Sequence[str]) -> tuple[str, list[str]]:
    """The command and its arguments. Words that name no command are a search of the notes."""
    at = 0
    while at < len(words) and words[at].partition("=")[0] in LEADING_OPTIONS:
        at += 1 if "=" in words[at] else 2
    if at < len(words) and words[at] in COMMANDS:
        return words[at], [*words[:at], *words[at + 1 :]]
    if at < len(words) and (meant := _near_miss(words[at])):
        raise UsageError(f"no command {words[at]!r}; did you mean {meant!r}? To search: clew -- {words[at]}")
    return "grep", list(words)


def _near_miss(word: str) -> str:
    """The command that is one slip of the fingers from `word`: a letter swapped, dropped, added or changed."""
    word = word.lower()

    def shorter(text: str) -> list[str]:
        return [text[:at] + text[at + 1 :] for at in range(len(text))]

    swaps = {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)}
    for name in COMMANDS:
        if name == word or name in swaps:
            return name
        # Short names are a letter away from too many ordinary words.
        changed = len(name) > 5 and len(name) == len(word) and sum(map(str.__ne__, name, word)) == 1
        if len(name) > 3 and (changed or word in shorter(name) or name in shorter(word)):
            return name
    return ""
