import re

import pytest

from clew.bridge import claims, identity, store, targets
from clew.errors import UsageError
from clew.here import Here
from tests.agents import Codex
from tests.bridge.helpers import after_edit, before_edit, let_pass, name, prompt
from tests.mcp_client import serving

pytestmark = pytest.mark.usefixtures("either_store")


@pytest.mark.parametrize("level", ["advisory", "exclusive"])
def test_a_claim_warns_once_with_who_what_for_and_where(agent, level):
    editor, holder = agent(kind=Codex), agent()
    prompt(editor)
    holder.clew("claim", "src/pay", "--level", level, "--reason", "splitting the module")
    told, denial = before_edit(editor, "src/pay/card.py")
    assert (
        f"{name(holder)} (Claude Code, same worktree)" in told
        and "splitting the module" in told
        and not denial
    )
    assert after_edit(editor, "src/pay/card.py") == ""
    assert before_edit(editor, "src/pay/card.py") == before_edit(editor, "src/payroll.py") == ("", "")


def test_a_recent_edit_in_another_worktree_warns(agent, home, repo):
    home.git(repo, "worktree", "add", "-qb", "taxes", home.path / "second")
    peer = agent("Rename the tax table's columns", cwd=home.path / "second")
    editor = agent()
    for path in ("a.py", "b.py"):
        after_edit(peer, path)
    told, _ = before_edit(editor, "a.py")
    assert (
        f"another worktree, {home.path}/second on branch taxes) edited a.py just now: Rename the tax" in told
    )
    let_pass(repo, 31)
    assert before_edit(editor, "b.py") == ("", "")


def test_a_lock_denies_until_a_person_lifts_it(agent, home, repo):
    holder, editor = agent(), agent()
    holder.clew("claim", "db", "--level", "locked", "--reason", "migrating")
    home.write(repo / "db/schema.sql", "")
    (repo / "alias").symlink_to("db")
    for path in ("db/schema.sql", "alias/schema.sql", "x/../db/new.sql"):
        assert "migrating" in before_edit(editor, path)[1]
    assert not before_edit(holder, "db/schema.sql")[1]
    lift = re.search(r"`clew (release [^`]+)`", before_edit(editor, "db/schema.sql")[1])[1].split()
    editor.clew(*lift, code=3)
    editor.clew("release", "db", code=1)
    with serving(home, repo) as mcp:
        assert "only a person" in mcp.call("clew", args=lift, fails=True)
    home.clew(*lift, cwd=repo)
    assert before_edit(editor, "db/schema.sql") == ("", "")
    assert "A person lifted your claim on db" in prompt(holder)


def test_claims_are_all_or_nothing_and_keep_to_their_repository(agent, home, repo):
    holder, rival, far = agent(), agent(), agent(cwd=home.repo("site"))
    holder.clew("claim", "src/a/", "docs", "--level", "locked")
    for level, path in (("locked", "src"), ("exclusive", "src/a/b.py"), ("locked", ".")):
        assert name(holder) in rival.clew("claim", "free.py", path, "--level", level, code=1).stdout
    assert rival.clew("release").stdout == "You have no claims.\n"
    assert "has locked src/a" in rival.clew("claim", "src/a").stdout
    rival.clew("claim", "src/ab", "--level", "locked")
    far.clew("claim", "src/a", "--level", "locked")
    assert holder.clew("release", "src").stdout == "Released src/a.\n"
    rival.clew("claim", "src", "--level", "exclusive")
    rival.clew("claim", "docs", "--level", "exclusive", code=1)
    assert "exclusive claim on src" in holder.clew("claim", "src/c", "--level", "locked").stdout


def test_what_would_cover_nothing_is_refused(home, repo):
    for path in ("src/*.py", "../elsewhere", " "):
        home.clew("claim", path, cwd=repo, code=2)


def test_an_agent_holds_at_most_fifty_claims(repo):
    here = Here(str(repo))
    with store.opened(here) as opened:
        me = identity.check_in(opened, here, identity.of_caller(opened, here), None)
        for number in (*range(50), 0):
            claims.claim(opened, me, targets.named(here, [f"f{number}"]), "advisory")
        with pytest.raises(UsageError, match="50 claims"):
            claims.claim(opened, me, targets.named(here, ["more"]), "advisory")
        assert len(claims.held(opened, [me.id])) == 50


def test_the_everyday_tools_act_for_the_calling_agent(agent, home, repo):
    caller, other = agent(kind=Codex), agent()
    with serving(home, repo) as mcp:
        mcp.call("claim", caller, action="claim", paths=["src"], level="locked", reason="refactoring")
        assert name(caller) in before_edit(other, "src/a.py")[1]
        assert name(other) in mcp.call("peers", caller, action="agents")
        mcp.call("peers", caller, action="share", text="-v is gone", to=name(other), type="warning", ttl="1h")
        assert "-v is gone" in prompt(other) and "-v is gone" in mcp.call("peers", other, action="inbox")
        mcp.call("claim", caller, action="release")
        assert before_edit(other, "src/a.py") == ("", "")
