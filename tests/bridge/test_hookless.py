import json

import pytest

from tests.bridge.helpers import before_edit, let_pass, name, prompt
from tests.mcp_client import serving

pytestmark = pytest.mark.usefixtures("either_store")


@pytest.fixture
def mcp(home, repo):
    with serving(home, repo, "--bridge") as client:
        yield client


def rows(client, tool, **arguments):
    return json.loads(client.call(tool, **arguments).partition("\n")[2])


def test_registering_beating_and_going_stale(mcp, repo):
    assert len(mcp.request("tools/list")["tools"]) == 9
    (first,) = rows(
        mcp, "register_agent", agent_id="a", project="shop", working_on="x", supported_tools=["rg"]
    )
    (beaten,) = rows(mcp, "heartbeat", agent_id="a", files_touched=["src/a.py"], status="working_locally")
    assert (beaten["working_on"], beaten["supported_tools"], beaten["files_touched"]) == (
        "x",
        ["rg"],
        ["src/a.py"],
    )
    (again,) = rows(mcp, "register_agent", agent_id="a", project="shop")
    assert (again["supported_tools"], again["files_touched"], again["started_at"]) == (
        None,
        [],
        first["started_at"],
    )
    mcp.call("register_agent", agent_id="b", project="shop")
    mcp.call("heartbeat", agent_id="b", status="working_locally")
    let_pass(repo, 11)
    assert {r["agent_id"]: r["status"] for r in rows(mcp, "list_agents")} == {
        "a": "stale",
        "b": "working_locally",
    }
    mcp.call("heartbeat", agent_id="a")
    for id in ("b", "unknown"):
        mcp.call("deregister_agent", agent_id=id)
    assert [row["agent_id"] for row in rows(mcp, "list_agents", project="Shop", status="active")] == ["a"]
    assert rows(mcp, "list_agents", project="site") == []
    mcp.call("heartbeat", agent_id="unknown", fails=True)
    mcp.call("heartbeat", agent_id="a", status="done", fails=True)
    mcp.call("heartbeat", agent_id="a", files_touched="a.py", fails=True)


def test_shared_context_and_its_filters(mcp, agent):
    hooked = agent()
    mcp.call("register_agent", agent_id="me", project="shop")

    def share(content, scope="shop", **more):
        mcp.call("share_context", author="w", scope=scope, content=content, **more)

    def read(**filters):
        return [row["content"] for row in rows(mcp, "get_shared_context", **filters)]

    share("aimed", targets=["src/a.py"], confidence=7, response_deadline_ms=1, investigation_id="i", ttl_ms=0)
    share("far", scope="site")
    share("wide", scope="site", visibility="global", context_type="warning")
    share("mine", visibility="agent:me")
    share("private", visibility=f"agent:{name(hooked)}")
    share("fleeting", ttl_ms=1)
    assert read(scope="shop") == ["mine", "wide", "aimed"]
    assert read(include_expired=True, limit=1) == ["fleeting"]
    assert read(context_type="warning") == ["wide"] and read(author="nobody") == []
    (aimed,) = rows(mcp, "get_shared_context", target_prefix="src/", limit=1, investigation_id="i")
    assert (aimed["confidence"], aimed["response_overdue"], aimed["expires_at"]) == (1, True, None)
    assert read(since_ms=aimed["created_at"]) == ["mine", "wide", "far"]
    assert "private" in prompt(hooked)
    mcp.call("share_context", author="w", scope="shop", content="x", visibility="all", fails=True)


def test_intents_meet_the_claims_of_agents_with_hooks(agent, home, repo):
    hooked = agent()
    hooked.clew("claim", "db", "--level", "locked")
    hooked.clew("claim", "docs")
    with serving(home, repo, "--bridge") as mcp:
        for id, project in (("a", "shop"), ("b", "site")):
            mcp.call("register_agent", agent_id=id, project=project)
        (conflict,) = rows(mcp, "check_conflicts", agent_id="a", targets=["db/x.sql", "docs", "dbx"])
        assert (conflict["agent_id"], conflict["targets"], conflict["level"]) == (
            name(hooked),
            ["db"],
            "locked",
        )
        mcp.call("claim_intent", agent_id="a", action="edit", targets=["db"], level="exclusive", fails=True)
        mcp.call("claim_intent", agent_id="b", action="edit", targets=["db"], level="locked")
        for tool in ("release_intent", "deregister_agent", "heartbeat"):
            assert "another client" in mcp.call(tool, agent_id=name(hooked), fails=True)
        lock = {"agent_id": "a", "action": "rewriting", "level": "locked"}
        (first,), _ = (rows(mcp, "claim_intent", targets=[path], **lock) for path in ("src/", "lib"))
        assert "rewriting" in before_edit(hooked, "src/a.py")[1]
        mcp.call("release_intent", agent_id="a", intent_id=first["intent_id"])
        assert not before_edit(hooked, "src/a.py")[1] and before_edit(hooked, "lib/a.py")[1]
    assert not before_edit(hooked, "lib/a.py")[1]
