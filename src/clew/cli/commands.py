"""Every command. Only the module of the one that runs is imported.

That module has `configure_NAME(parser)`, unless the command takes no arguments, and
`run_NAME(args, here) -> Reply`.
"""

from typing import NamedTuple


class Command(NamedTuple):
    module: str
    summary: str
    for_agents: bool = True  # whether it can be reached over MCP


GROUPS = {
    "set up": {
        "setup": Command("setup", "connect clew to the installed agents, or undo that", for_agents=False),
        "ingest": Command("ingest", "read transcripts into the journal", for_agents=False),
        "doctor": Command("doctor", "check hooks, stores and notes", for_agents=False),
        "forget": Command("forget", "erase evidence for good", for_agents=False),
    },
    "work": {
        "brief": Command("work", "say where the work stands"),
        "start": Command("work", "give the work a session"),
        "resume": Command("work", "continue a session or a conversation"),
        "save": Command("work", "update the session's note"),
        "checkpoint": Command("checkpoint", "move what lasts from a session to a project or note"),
        "park": Command("work", "stop work that will go on later"),
        "done": Command("work", "finish work"),
        "sessions": Command("sessions", "list the sessions to resume"),
        "bookmark": Command("sessions", "print a session's Bookmark and Pinned"),
        "worktrees": Command("sessions", "list sessions' branches and pull requests"),
        "status": Command("sessions", "sum up the vault"),
        "nudge": Command("sessions", "warn if notes changed and no session did", for_agents=False),
    },
    "plan": {
        "add": Command("add", "add a task, project, MOC, milestone or artifact"),
        "set": Command("assign", "change a note's status or other fields"),
        "rm": Command("tasks", "remove a task"),
        "next": Command("tasks", "list the tasks that are ready"),
        "task": Command("tasks", "show a task, or promote it to a session"),
        "projects": Command("projects", "list projects"),
        "project": Command("projects", "show a project and its sessions"),
        "groom": Command("groom", "archive what is done and list what is stale"),
    },
    "notes": {
        "cat": Command("notes", "print a note or one section"),
        "grep": Command("notes", "list the notes that hold every word; also bare `clew WORDS`"),
        "index": Command("notes", "print the Agent Index, and bring the search index up to date"),
        "mocs": Command("notes", "list the maps of content"),
        "verify": Command("doctor", "check one note"),
        "resolve": Command("links", "print the path that a link leads to"),
        "links": Command("links", "list a note's links"),
        "backlinks": Command("links", "list the notes that link to one"),
        "neighbors": Command("links", "list links and backlinks"),
        "dangling": Command("links", "list links that lead nowhere"),
        "frontier": Command("links", "rank recent notes that few others link to"),
    },
    "vaults": {
        "vaults": Command("vaults", "list the vaults"),
        "path": Command("vaults", "print a vault's folder"),
        "which": Command("vaults", "name the vault that a folder routes to"),
        "init": Command("vaults", "make a vault or a registry", for_agents=False),
    },
    "recall": {
        "search": Command("search", "search notes, records and conversations"),
        "show": Command("search", "open a hit in its surroundings"),
        "history": Command("history", "list the latest sessions"),
        "timeline": Command("history", "list sessions with what they produced"),
        "recent": Command("history", "sum up the last seven days"),
        "report": Command("history", "write the work as one HTML page", for_agents=False),
    },
    "hand over": {
        "record": Command("record", "leave a session record in the repository"),
        "stash": Command("stash", "move a whole session through git, encrypted"),
    },
    "together": {
        "agents": Command("bridge", "list the agents at work"),
        "share": Command("bridge", "tell other agents something"),
        "inbox": Command("bridge", "read what other agents shared"),
        "claim": Command("bridge", "tell other agents which paths you are changing"),
        "release": Command("bridge", "give up claims"),
    },
    "for tools": {
        "hook": Command("doors", "handle a harness's hook, its payload on stdin", for_agents=False),
        "mcp": Command("doors", "serve the Model Context Protocol on stdin and stdout", for_agents=False),
        "completion": Command("completion", "print a shell's completion script", for_agents=False),
    },
}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}
