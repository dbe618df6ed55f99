"""The bridge's rows as SeleneDB's context bridge gave them, with times in epoch milliseconds."""

import json
import math
from typing import Any

from clew.bridge.claims import Claim, Edit
from clew.bridge.messages import Message
from clew.bridge.presence import Agent

Row = dict[str, Any]

PROFILE = ("capabilities", "supported_tools", "domain_expertise", "model_family", "context_window")


def ms(seconds: float) -> int:
    return math.floor(seconds * 1000)


def agent_row(agent: Agent, task: str, edits: list[Edit]) -> Row:
    return {
        "agent_id": agent.id,
        "project": agent.project,
        "working_on": task,
        "files_touched": sorted(edit.path for edit in edits if edit.agent == agent.id),
        **dict.fromkeys(PROFILE),
        **json.loads(agent.profile),
        "status": "active" if agent.status == "idle" else agent.status,
        "heartbeat_at": ms(agent.seen),
        "started_at": ms(agent.started),
    }


def context_row(message: Message, now: float) -> Row:
    details = json.loads(message.details)
    deadline = details.get("response_deadline_at")
    return {
        "id": message.id,
        "author": message.author,
        "context_type": message.type,
        "scope": message.project,
        "targets": [],
        "content": message.text,
        "visibility": message.visibility,
        "created_at": ms(message.at),
        "expires_at": message.expires and ms(message.expires),
        **dict.fromkeys(("confidence", "response_deadline_at", "investigation_id")),
        "response_requested": False,
        "response_overdue": deadline is not None and deadline < ms(now),
        **details,
    }


def conflict_rows(overlaps: list[Claim]) -> list[Row]:
    rows: dict[int, Row] = {}
    for claim in overlaps:
        if claim.level != "advisory":
            row = {
                "intent_id": claim.id,
                "agent_id": claim.agent,
                "action": claim.action,
                "reason": claim.reason,
            }
            rest = {"level": claim.level, "claimed_at": ms(claim.at), "targets": [], "expanded_targets": []}
            for name in ("targets", "expanded_targets"):
                rows.setdefault(claim.id, row | rest)[name].append(claim.path)
    return list(rows.values())
