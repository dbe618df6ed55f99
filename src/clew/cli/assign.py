"""`clew set`."""

from argparse import ArgumentParser, Namespace

from clew.cli.reply import Reply
from clew.errors import UsageError
from clew.here import Here
from clew.text import shorten
from clew.vault import assign, catalog, distill, fields


def configure_set(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name",
        nargs="+",
        metavar="NAME",
        help="a session, task, project, milestone, artifact or note; task:NAME and the like say which",
    )
    parser.add_argument(
        "values",
        nargs="+",
        metavar="KEY=VALUE",
        help="such as status=done, project=NAME or repos=a,b; an empty value removes the field",
    )


def run_set(args: Namespace, here: Here) -> Reply:
    words = [*args.name, *args.values]
    first = next((at for at, word in enumerate(words) if at and "=" in word), len(words) - 1)
    if stray := [word for word in words[first:] if "=" not in word]:
        raise UsageError(f"{stray[0]!r} is not KEY=VALUE; put a value of several words in quotes")
    values = {
        key.strip().lower(): value.strip()
        for key, _, value in (word.partition("=") for word in words[first:])
    }
    done = assign.assign(here.vault, " ".join(words[:first]), values)
    left: list[str] = []
    warning = ""
    status = fields.status_of(values.get("status", ""), "active")
    if status != "active" and done.kind == "session":
        from clew.work import lifecycle

        ended = lifecycle.after_ending(here, done.name)
        left, warning = ended.undistilled, ended.warning
    elif status == "done" and done.kind == "project":
        left = distill.undistilled_of_project(catalog.project(here.vault, done.name))
    lines = [f"Set {', '.join(values)} of {done.kind} {done.name}: {done.path}"]
    lines += ["Not yet distilled:", *(f"  - {shorten(entry, 200)}" for entry in left)] if left else []
    return Reply("\n".join(lines), done._asdict() | {"undistilled": left}, warning=warning)
