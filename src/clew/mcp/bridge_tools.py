"""The bridge over MCP: two tools beside clew's others, or nine of its own for agents that have no hooks."""

import json
from collections.abc import Mapping
from typing import Any

from clew.bridge import claims, hookless, messages
from clew.bridge.store import opened, storable
from clew.cli.reply import Reply
from clew.errors import UsageError
from clew.here import Here
from clew.mcp.tools import FLAG, NUMBER, TEXT, TEXTS, Schema, Tool, as_command, one_of

EVERYDAY = (
    Tool(
        "peers",
        "agents: who else works here. inbox: what they shared. share: tell them text, or only agent `to`.",
        {
            "action": one_of("agents", "inbox", "share"),
            "text": TEXT,
            "type": one_of(*messages.TYPES),
            "to": TEXT,
            "global": FLAG,
            "ttl": TEXT,
        },
        ("action",),
        as_command(verb="action", positional="text"),
    ),
    Tool(
        "claim",
        "Tell other agents which paths you are changing. Only locked stops their edits.",
        {
            "action": one_of("claim", "release"),
            "paths": TEXTS,
            "level": one_of(*claims.LEVELS),
            "reason": TEXT,
        },
        ("action",),
        as_command(verb="action", positional="paths"),
    ),
)

INSTRUCTIONS = (
    "Coordinate with other agents. Call register_agent first, with this repository's name as the project, then "
    "heartbeat every few minutes. Check for conflicts before editing. Times are epoch milliseconds."
)
_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
}


def _checked(name: str, value: Any, schema: Schema) -> Any:
    is_finite = not isinstance(value, int | float) or abs(value) < 1 << 62
    if type(value) not in _TYPES[schema["type"]] or not is_finite:
        raise UsageError(f"{name} must be of the type {schema['type']}")
    if isinstance(value, list):
        return [_checked(f"each of {name}", item, schema["items"]) for item in value]
    return storable(value) if isinstance(value, str) else value


def _call(name: str, description: str, required: dict[str, Schema], **optional: Schema) -> Tool:
    parameters = required | optional

    def run(arguments: Mapping[str, Any], here: Here) -> Reply:
        given = {
            key: _checked(key, value, parameters[key])
            for key, value in arguments.items()
            if value is not None
        }
        with opened(here) as store:
            prefix, rows = getattr(hookless.Calls(here, store), name)(**given)
        return Reply(f"{prefix}\n{json.dumps(rows, ensure_ascii=False)}")

    return Tool(name, description, parameters, tuple(required), run)


NINE = (
    _call(
        "register_agent",
        "Let other agents know of you. Registering again clears the fields left out.",
        {"agent_id": TEXT, "project": TEXT},
        working_on=TEXT,
        files_touched=TEXTS,
        capabilities=TEXT,
        supported_tools=TEXTS,
        domain_expertise=TEXTS,
        model_family=TEXT,
        context_window=NUMBER,
    ),
    _call(
        "heartbeat",
        "Stay live for 10 more minutes, or 30 if working_locally. The fields left out are kept.",
        {"agent_id": TEXT},
        working_on=TEXT,
        files_touched=TEXTS,
        status=one_of(*hookless.LEASES),
    ),
    _call("deregister_agent", "Finish, and release your claims.", {"agent_id": TEXT}),
    _call(
        "list_agents",
        "The agents of the last day, the latest first.",
        {},
        project=TEXT,
        status=one_of(*hookless.LEASES, "stale", "done"),
    ),
    _call(
        "share_context",
        "Tell the agents of a project (scope) something. visibility: project, global or agent:<id>. "
        "ttl_ms: 24 hours unless given; 0 is for good.",
        {"author": TEXT, "scope": TEXT, "content": TEXT},
        context_type=one_of(*messages.TYPES),
        visibility=TEXT,
        ttl_ms=NUMBER,
        targets=TEXTS,
        about_node_ids={"type": "array", "items": NUMBER},
        confidence={"type": "number"},
        response_requested=FLAG,
        response_deadline_ms=NUMBER,
        investigation_id=TEXT,
    ),
    _call(
        "get_shared_context",
        "What was shared, the newest first, messages to your agents included. since_ms is a time, not a duration.",
        {},
        scope=TEXT,
        context_type=one_of(*messages.TYPES),
        since_ms=NUMBER,
        target_prefix=TEXT,
        author=TEXT,
        investigation_id=TEXT,
        include_expired=FLAG,
        limit=NUMBER,
    ),
    _call(
        "claim_intent",
        "Claim files or folders, named from the project's top. Another agent's lock refuses all but advisory.",
        {"agent_id": TEXT, "action": TEXT, "targets": TEXTS},
        level=one_of(*claims.LEVELS),
        reason=TEXT,
        cascade=FLAG,
    ),
    _call("release_intent", "Give up one of your claims, or all.", {"agent_id": TEXT}, intent_id=NUMBER),
    _call(
        "check_conflicts",
        "Other agents' exclusive and locked claims on these paths.",
        {"agent_id": TEXT, "targets": TEXTS},
    ),
)
