from clew.bridge import store
from clew.here import Here


def join(home, url, wait_ms=3000):
    """The long wait is for a busy test machine."""
    home.write(".config/clew/config.toml", f'team_wait_ms = {wait_ms}\n[team]\nmain = "{url}"\n')
    return url


def name(agent):
    return f"{agent.harness}-{agent.id[-8:]}"


def prompt(agent, **fields):
    return agent.hook("UserPromptSubmit", prompt="go on", **fields)


def before_edit(agent, path, **fields):
    """What it is told, and why it is denied."""
    said = agent.fire("PreToolUse", **agent.editing(path), **fields)
    assert (said.get("permissionDecision") == "deny") == ("permissionDecisionReason" in said)
    return said.get("additionalContext", ""), said.get("permissionDecisionReason", "")


def after_edit(agent, path, **fields):
    return agent.hook("PostToolUse", **agent.editing(path), **fields)


def sql(repo, statement, *values):
    with store.opened(Here(str(repo))) as opened:
        return opened.run(statement, *values)


def let_pass(repo, minutes):
    """Make every row that much older."""
    times = {"agents": "started seen expires", "edits": "at", "claims": "at", "messages": "at expires"}
    for table, columns in times.items():
        changes = ", ".join(f"{column} = {column} - {minutes * 60}" for column in columns.split())
        sql(repo, f"UPDATE bridge_{table} SET {changes}")


def everything(repo):
    return repr([sql(repo, f"SELECT * FROM bridge_{t}") for t in ("agents", "edits", "claims", "messages")])
