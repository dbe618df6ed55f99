"""stash"""

import argparse
import importlib
import sys

from clew.cli.parser import positive
from clew.cli.reply import Reply
from clew.errors import ClewError, DecisionNeeded
from clew.here import Here
from clew.stash import commit, tiers

NAME = "the stash's name, its slug, or the path of its folder"
# Each action is `run_ACTION` in its module.
ACTIONS = {
    "push": ("stash_push", "stash a session and commit it"),
    "confirm": ("stash_push", "commit an unencrypted stash that you have reviewed"),
    "discard": ("stash_push", "drop an unencrypted stash that was never confirmed"),
    "list": ("stash_shelf", "list the stashes of every branch"),
    "show": ("stash_pop", "read a stash's files, also after it was popped"),
    "pop": ("stash_pop", "take a stash up, once"),
    "apply": ("stash_pop", "apply the patch of a stash that was popped without it"),
    "convert": ("stash_shelf", "close a stash as a plan, a musing, a task or a ticket"),
    "backlog": ("stash_shelf", "move stashes out of the active list"),
    "key": ("stash_key", "make this project's key, say where one is, or list them"),
}
# The operator's own decisions: whole actions, and options of the others.
FOR_OPERATOR = ("confirm", "backlog", "key", "unencrypted", "include", "offline", "output")


def configure_stash(parser: argparse.ArgumentParser) -> None:
    group = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    of = {name: group.add_parser(name, help=what, description=what) for name, (_, what) in ACTIONS.items()}
    for action in of.values():
        # Suppressed, or their defaults would undo what stood before the action.
        action.add_argument("-v", "--vault", metavar="ID", default=argparse.SUPPRESS, help="use this vault")
        action.add_argument(
            "--format", choices=("cli", "json"), default=argparse.SUPPRESS, help="how to print"
        )
    for name in ("confirm", "discard", "show", "pop", "apply", "convert"):
        of[name].add_argument("name", metavar="NAME", help=NAME)
    of["confirm"].add_argument("digest", metavar="DIGEST", help="as `push --unencrypted` printed it")
    of["list"].add_argument("--all", action="store_true", help="also those that were popped or converted")
    of["list"].add_argument(
        "-n", "--limit", metavar="N", type=positive, default=argparse.SUPPRESS, help="list at most N"
    )
    of["backlog"].add_argument("names", nargs="*", metavar="NAME", help="default: ask which")
    _configure_push(of["push"])
    _configure_reading(of["pop"], of["show"])
    _configure_convert(of["convert"])
    for name in ("pop", "convert"):
        of[name].add_argument("--offline", action="store_true", help="do not claim the stash on its remote")
    _configure_key(of["key"])


def run_stash(args: argparse.Namespace, here: Here) -> Reply:
    asked = [args.action, *(f"--{name}" for name, value in vars(args).items() if value)]
    if here.over_mcp and (reserved := [word for word in asked if word.lstrip("-") in FOR_OPERATOR]):
        words = " ".join(dict.fromkeys([args.action, *reserved]))
        raise DecisionNeeded(f"`clew stash {words}` is for the operator to decide and to run in a terminal")
    if not here.repo.git_dir:
        raise ClewError(f"stashes travel through git, and {here.cwd} is not in a git repository")
    commit.settle(here.repo)
    module = importlib.import_module(f"clew.cli.{ACTIONS[args.action][0]}")
    reply: Reply = getattr(module, f"run_{args.action}")(args, here)
    return reply


def _configure_push(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "slug", metavar="SLUG", help="two to five words joined by dashes, such as fix-login; it is plaintext"
    )
    parser.add_argument(
        "--from",
        dest="work",
        metavar="THREAD",
        help="a thread or a conversation's id (default: the caller's)",
    )
    for name, what in (
        ("topic", "one general line for the listing; it is plaintext"),
        ("narrative", "the story that evidence cannot tell: what was tried, ruled out and why"),
        ("next", "the next step, if the session's note lacks it"),
    ):
        parser.add_argument(f"--{name}", metavar="TEXT", default="", help=what)
    for name, what in (
        ("ref", "carry this file or folder as a reference"),
        ("add", "put uncommitted changes that the file map lacks into the patch"),
        ("leave", "keep these changes out of the patch"),
        ("include", "carry a file although it holds another session's edits"),
    ):
        parser.add_argument(f"--{name}", metavar="PATH", action="append", default=[], help=what)
    parser.add_argument("--dry-run", action="store_true", help="say what would travel, and create nothing")
    parser.add_argument(
        "--unencrypted", action="store_true", help="prepare a scrubbed plaintext stash to confirm"
    )


def _configure_reading(pop: argparse.ArgumentParser, show: argparse.ArgumentParser) -> None:
    for parser in (pop, show):
        parser.add_argument(
            "--window",
            metavar="TOKENS",
            type=_tokens,
            default=tiers.DEFAULT_WINDOW,
            help="the reader's context window, such as 32000, 200k or 1M (default: 200k)",
        )
    pop.add_argument(
        "--apply", action="store_true", help="also apply the uncommitted work to the working tree"
    )
    show.add_argument("file", nargs="?", metavar="FILE", help="such as patch.diff (default: list the files)")
    show.add_argument("--lines", metavar="A-B", type=_lines, help="only these lines")
    show.add_argument("--output", metavar="PATH", help="write the file's exact plaintext to this new file")


def _configure_convert(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--to", required=True, choices=("plan", "musing", "task", "ticket"), help="what the stash becomes"
    )
    parser.add_argument("--title", metavar="TEXT", default="", help="default: the stash's topic")
    parser.add_argument("--text", metavar="TEXT", default="", help="the body (default: the stash's resume)")
    parser.add_argument(
        "--tracker", choices=("github", "jira"), default="github", help="whose markup a ticket has"
    )
    parser.add_argument(
        "--reference", metavar="KEY", default="", help="the ticket's key or address, if it has one"
    )


def _configure_key(parser: argparse.ArgumentParser) -> None:
    one = parser.add_mutually_exclusive_group()
    one.add_argument("--new", action="store_true", help="make a key although the project has one")
    one.add_argument("--file", metavar="PATH", help="your secret key, age or OpenSSH, is in this file")
    one.add_argument("--variable", metavar="NAME", help="it is in this environment variable")
    one.add_argument("--command", metavar="COMMAND", help="this shell command prints it")
    one.add_argument("--recipient", metavar="KEY", help="confirm or add someone's public key, age or SSH")
    one.add_argument("--remove", metavar="KEY", help="stop encrypting to this public key")
    parser.add_argument(
        "--describe", metavar="TEXT", default="", help="harmless words on its source; plaintext"
    )


def _tokens(word: str) -> int:
    factor = {"k": 1000, "m": 1_000_000}.get(word[-1:].lower(), 1)
    return factor * positive((word[:-1] if factor > 1 else word).replace(",", "").replace("_", ""))


def _lines(word: str) -> tuple[int, int]:
    first, dash, last = word.partition("-")
    lines = positive(first), positive(last or str(sys.maxsize) if dash else first)
    if lines[0] > lines[1]:
        raise argparse.ArgumentTypeError(f"{word!r} ends before it begins")
    return lines
