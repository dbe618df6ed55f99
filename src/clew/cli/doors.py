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


def configure_mcp(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bridge",
        action="store_true",
        help="serve the bridge's nine calls instead, for an agent with no hooks",
    )


def run_mcp(args: argparse.Namespace, here: Here) -> Reply:
    from clew.mcp import bridge_tools, server, tools

    if args.bridge:
        server.serve(bridge_tools.NINE, bridge_tools.INSTRUCTIONS, here.cwd)
    else:
        server.serve((*tools.TOOLS, *bridge_tools.EVERYDAY), tools.INSTRUCTIONS, here.cwd)
    return Reply()
