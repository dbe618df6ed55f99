"""hook and mcp"""

import argparse

from clew.cli.reply import Reply
from clew.errors import UsageError
from clew.here import Here


def configure_hook(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "harness", metavar="HARNESS", help="the harness's name, or auto to tell by the payload"
    )
    parser.add_argument(
        "event", metavar="EVENT", nargs="?", help="for a harness whose payload does not name it"
    )


def run_hook(args: argparse.Namespace, here: Here) -> Reply:
    """Real hooks are answered before any parsing, in `main`."""
    raise UsageError("`hook` must be the first word")


def run_mcp(args: argparse.Namespace, here: Here) -> Reply:
    from clew.mcp import server, tools

    server.serve(tools.TOOLS, here.cwd)
    return Reply()
