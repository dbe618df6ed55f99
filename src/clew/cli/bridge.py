"""agents, share, inbox, claim and release"""

import argparse
import re
from typing import Any

from clew import text
from clew.bridge import claims, identity, messages, presence, targets, wording
from clew.bridge.presence import Agent
from clew.bridge.store import Store, opened, storable
from clew.bridge.wording import Wording
from clew.cli.parser import positive
from clew.cli.reply import Reply
from clew.errors import ClewError, DecisionNeeded, UsageError
from clew.here import Here

UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
LISTED = ("id", "harness", "project", "machine", "root", "branch", "thread", "status", "started", "seen")
SHOWN_OVERLAPS = 10
MOST_LISTED = 500


def duration(word: str) -> int:
    if not (match := re.fullmatch(r"([1-9]\d{0,8}) ?([smhd])", word.strip().lower())):
        raise argparse.ArgumentTypeError(f"{word!r} is not a length of time such as 30m, 2h or 7d")
    return int(match[1]) * UNITS[match[2]]


def row_id(word: str) -> int:
    if len(word) > 18:
        raise argparse.ArgumentTypeError(f"{word!r} is too long for an id")
    return positive(word)


def configure_agents(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="in every repository of the vault")


def run_agents(args: argparse.Namespace, here: Here) -> Reply:
    with opened(here, only_reading=True) as store:
        me, words = identity.of_caller(store, here), Wording(here, store)
        listed = [each for each in presence.live(store).values() if args.all or each.repo == me.repo]
        listed = listed[: args.limit]
        ids = [agent.id for agent in listed]
        claimed, edited = claims.held(store, ids), claims.edits(store, ids)
        lines, data = [], []
        for agent in listed:
            own = [claim for claim in claimed if claim.agent == agent.id]
            paths, task = [wording.path(edit) for edit in edited if edit.agent == agent.id], words.task(agent)
            facts = {name: getattr(agent, name) for name in LISTED}
            data.append(facts | {"you": agent.id == me.id, "task": task, "edited": paths, "claims": own})
            notes = ["you"] * (agent.id == me.id) + [f"in {agent.project}"] * args.all
            lines.append(", ".join((words.who(agent), *notes, agent.status, f"seen {words.ago(agent.seen)}")))
            lines += [f"  on {task}"] if task else []
            lines += [f"  edited {text.join_within(paths, 300)}"] if paths else []
            lines += [f"  {_claim_line(claim)}" for claim in own]
    return Reply(wording.fenced(lines) if lines else "No agent is at work here.", data)


def configure_share(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="the message")
    parser.add_argument("--type", choices=messages.TYPES, default="discovery", help="what kind it is")
    audience = parser.add_mutually_exclusive_group()
    audience.add_argument(
        "--to", metavar="AGENT", help="one live agent: its id, the end of that, or its thread"
    )
    audience.add_argument(
        "--global", dest="everyone", action="store_true", help="every repository of the vault"
    )
    parser.add_argument(
        "--ttl",
        metavar="TIME",
        type=lambda word: 0 if word == "forever" else duration(word),
        default=messages.DEFAULT_TTL,
        help="how long to keep it: 30m, 2h, 7d or forever (default: 24h)",
    )
    parser.add_argument("--withdraw", metavar="ID", type=row_id, help="delete this message instead")


def run_share(args: argparse.Namespace, here: Here) -> Reply:
    if bool(args.text) == bool(args.withdraw):
        raise UsageError("give the text to share, or --withdraw ID")
    with opened(here) as store:
        me = identity.of_caller(store, here)
        if args.withdraw:
            messages.withdraw(store, args.withdraw, None if me.harness == "person" else me.id)
            return Reply(f"Withdrew message {args.withdraw}.")
        if args.to is not None:
            audience = _addressee(store, args.to, me).id
            visibility = messages.only(audience)
        elif args.everyone:
            audience, visibility = f"the agents of the vault {here.vault.id}", "global"
        else:
            audience, visibility = f"the agents in {me.project}", "project"
        message = messages.share(store, me, " ".join(args.text), args.type, visibility, args.ttl)
    return Reply(f"Shared message {message.id} with {audience}.", _message_data(message))


def configure_inbox(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--type", choices=messages.TYPES, help="only this kind")
    parser.add_argument("--since", metavar="TIME", type=duration, help="only the last 30m, 2h or so")


def run_inbox(args: argparse.Namespace, here: Here) -> Reply:
    with opened(here, only_reading=True) as store:
        me, words = identity.of_caller(store, here), Wording(here, store)
        limit, since = min(args.limit or here.registry.limit, MOST_LISTED), args.since
        found = messages.inbox(store, me, limit, store.now() - since if since else 0, args.type or "")
        lines = [f"{message.id}. {words.message(message, me)}" for message in found]
    said = f"{wording.AS_DATA}\n{wording.fenced(lines)}" if lines else "Nothing has been shared."
    return Reply(said, [_message_data(message) for message in found])


def configure_claim(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files or folders, which need not exist yet")
    parser.add_argument(
        "--level", choices=claims.LEVELS, default="advisory", help="only locked stops other agents' edits"
    )
    parser.add_argument("--reason", metavar="TEXT", default="", help="what for (default: the current task)")


def run_claim(args: argparse.Namespace, here: Here) -> Reply:
    wanted = targets.named(here, args.paths)
    with opened(here) as store:
        me = identity.of_caller(store, here)
        me = identity.check_in(store, here, me, presence.live(store).get(me.id))
        outcome, words = claims.claim(store, me, wanted, args.level, reason=args.reason), Wording(here, store)
        lines = [words.claim(other, outcome.holders[other.agent]) for other in outcome.overlaps]
    others = wording.fenced(wording.at_most(SHOWN_OVERLAPS, lines))
    data = {"id": outcome.id, "overlaps": outcome.overlaps}
    if outcome.id is None:
        lift = f"A person can lift it with `clew release --force --id {outcome.overlaps[0].id}`."
        return Reply(f"Nothing was claimed, because of another agent's lock.\n{others}\n{lift}", data, code=1)
    claimed = f"Claim {outcome.id}, {args.level}: {text.join_within([target.path for target in wanted], 300)}"
    return Reply(f"{claimed}\nOthers have claims there too:\n{others}" if lines else claimed, data)


def configure_release(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="your claims at or under these (default: all)"
    )
    parser.add_argument("--id", metavar="ID", type=row_id, help="only this claim")
    parser.add_argument(
        "--force",
        action="store_true",
        help="lift any agent's claims there; for a person, in their own terminal",
    )


def run_release(args: argparse.Namespace, here: Here) -> Reply:
    named = targets.named(here, args.paths)
    if args.force and (here.over_mcp or here.conversation):
        raise DecisionNeeded(
            "only a person lifts another agent's claim; ask the user to, in their own terminal"
        )
    if args.force and not (named or args.id):
        raise UsageError("say which claim to lift, by a path or by --id; `clew agents` lists them")
    with opened(here) as store:
        if args.force:
            gone = claims.lift(store, named, args.id)
        else:
            gone = claims.release(store, identity.of_caller(store, here).id, named, args.id)
    if not gone and (named or args.id):
        lack = "nobody has such a claim" if args.force else "you have no such claim"
        raise ClewError(f"{lack}; `clew agents` lists them")
    paths = text.join_within([wording.path(claim) for claim in gone], 300)
    return Reply(f"Released {paths}." if gone else "You have no claims.", gone)


def _addressee(store: Store, name: str, me: Agent) -> Agent:
    name = storable(name).strip()
    others = [agent for agent in presence.live(store).values() if agent.id != me.id]
    found = [agent for agent in others if agent.id == name] or [
        agent for agent in others if name and (name == agent.thread or agent.id.endswith(name))
    ]
    if len(found) > 1:
        raise UsageError(f"{name} could be any of {', '.join(agent.id for agent in found)}")
    if not found:
        raise ClewError(f"no other live agent is called {name!r}; `clew agents --all` lists them")
    return found[0]


def _claim_line(claim: claims.Claim) -> str:
    held = f"claim {claim.id}, {claim.level}: {wording.path(claim)}"
    return f"{held} ({why})" if (why := wording.purpose(claim)) else held


def _message_data(message: messages.Message) -> dict[str, Any]:
    return {name: value for name, value in message._asdict().items() if name not in ("details", "topic")}
