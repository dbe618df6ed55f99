import pytest

from tests.stash.machines import MARKER

PRIVATE = "Ask kim@example.com about `db1.corp.internal`"


@pytest.fixture
def stashed(desk):
    agent = desk.worker()
    agent.clew("start", "fix-cart", "--goal", "Right totals")
    agent.clew("stash", "push", "fix-cart", "--narrative", PRIVATE, "--topic", "Cart totals")
    return desk


@pytest.mark.parametrize("target", ["plan", "musing"])
def test_a_document_is_scrubbed_cross_referenced_and_closes_the_stash(stashed, target):
    done = stashed.json("convert", "fix-cart", "--to", target)

    written = (stashed.repo / done["made"]).read_text()
    assert done["made"].startswith(f"docs/{target}s/")
    assert written.startswith("# Cart totals\n")
    assert "Ask [EMAIL] about `[HOST]`" in written
    assert f"docs/session-stash/backlog/{done['name']}" in written
    assert done["made"] in (stashed.shelf / "backlog" / done["name"] / "converted.md").read_text()
    assert "| Cart totals | backlog |" in (stashed.shelf / "README.md").read_text()
    assert stashed.git("status", "--short") == "M cart.py"
    assert "already converted" in stashed.stash("pop", "fix-cart", code=1).stderr
    assert [entry["status"] for entry in stashed.json("list", "--all")] == ["converted"]


def test_the_agent_may_write_the_plan_itself(stashed):
    done = stashed.json("convert", "fix-cart", "--to", "plan", "--text", f"# Use Decimal\n\n{PRIVATE}")

    assert (stashed.repo / done["made"]).read_text().startswith("# Use Decimal\n\nAsk [EMAIL]")
    assert stashed.leaks() == []


def test_a_task_goes_into_the_vault(stashed):
    done = stashed.json("convert", "fix-cart", "--to", "task")

    assert MARKER in (stashed.home.vault / "Tasks" / f"{done['made']}.md").read_text()
    assert stashed.leaks() == []


@pytest.mark.parametrize(
    ("tracker", "expected"), [("github", ["## Story", "`[HOST]`"]), ("jira", ["h2. Story", r"{{\[HOST\]}}"])]
)
def test_a_ticket_is_text_in_the_trackers_markup(stashed, tracker, expected):
    said = stashed.stash(
        "convert", "fix-cart", "--to", "ticket", "--tracker", tracker, "--reference", "SHOP-7"
    )

    assert all(words in said.stdout for words in expected)
    assert "- Into: ticket SHOP-7" in (stashed.folder() / "converted.md").read_text()


@pytest.mark.parametrize("step", [1, -1])
def test_of_a_pop_and_a_conversion_in_two_clones_only_the_first_happens(stashed, clone, step):
    first, second = [("pop",), ("convert", "--to", "plan")][::step]
    stashed.git("push", "-q")
    assert "Created the ref" in clone().stash(*first, "fix-cart").stdout
    before = stashed.state()

    assert "in another clone" in stashed.stash(*second, "fix-cart", code=1).stderr
    assert stashed.state() == before


def test_converting_asks_before_it_goes_without_the_remote(stashed):
    stashed.git("push", "-q")
    stashed.git("remote", "set-url", "origin", "../gone.git")

    assert "--offline" in stashed.stash("convert", "fix-cart", "--to", "task", code=3).stderr
    assert not list(stashed.home.vault.glob("Tasks/*"))
    assert stashed.json("convert", "fix-cart", "--to", "task", "--offline")["made"]


def test_the_off_ramp_asks_and_never_moves_by_itself(stashed):
    settings = stashed.shelf / "settings.yaml"
    settings.write_text(settings.read_text().replace("threshold: 8", "threshold: 1"))
    question = f"clew stash backlog {stashed.folder().name}"

    assert question in stashed.stash("push", "later", "--from", "fix-cart").stdout
    assert question in stashed.stash("backlog", code=3).stderr
    assert not (stashed.shelf / "backlog").exists()

    stashed.stash("backlog", "fix-cart")

    assert [entry["status"] for entry in stashed.json("list")] == ["active", "backlog"]
    assert "Active stashes (1)." in (stashed.shelf / "README.md").read_text()


@pytest.mark.parametrize("action", [("pop",), ("convert", "--to", "plan")])
def test_a_stash_in_the_backlog_is_still_open(stashed, action):
    stashed.stash("backlog", "fix-cart")

    stashed.stash(*action, "fix-cart")

    assert stashed.json("list") == []
    assert stashed.git("status", "--short") == "M cart.py"
