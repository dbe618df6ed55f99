from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.agents import Claude
from tests.vault import sample


def ready(home):
    return [task["slug"] for task in home.json("next")["ready"]]


def test_next_lists_queued_then_oldest_and_the_blocked_apart(home, shop):
    sample.write(
        shop, {"Tasks/new.md": sample.task("new"), "Tasks/old.md": sample.task("old", project="", days=40)}
    )
    sample.write(shop, {"Tasks/_index.md": "# Tasks\n"})
    lines = home.clew("next", "-n", "2").stdout.splitlines()
    assert lines[0].startswith("Ready (")
    assert lines[1:7] == [
        "  refund  [next]  Do refund  (20d · Shop)",
        "  old  [backlog]  Do old  (40d · no project)",
        "  … 1 more",
        "",
        "Blocked:",
        "  Vault: report — blocked by refund",
    ]
    assert lines[-1].startswith("⚠ 2 task(s) untouched >14d")


def test_an_added_task_takes_its_project_and_repos_from_the_repository(home, shop, repo):
    home.clew(
        "add", "task", "Round the tax!", "--brief", "Cents drift.", "--criterion", "sums match", cwd=repo
    )
    assert sample.undated(home.clew("task", "round-the-tax").stdout) == (
        "▸ Task: round-the-tax\n  status:  backlog\n  project: Shop\n  repos:   [shop]\n  updated: DATE\n"
        f"  file:    {shop}/Tasks/round-the-tax.md\n\n"
        "# Round the tax!\n\nCents drift.\n\n## Acceptance criteria\n- [ ] sums match\n"
    )
    assert "already exists" in home.clew("add", "task", "round the tax", code=1).stderr
    assert "does not apply" in home.clew("add", "moc", "X", "--criterion", "y", code=2).stderr


def test_promote_alone_only_shows_the_edits(home, shop):
    before = sample.read(shop)
    shown = home.clew("task", "report", "--promote").stdout
    for words in (
        "blocked by refund",
        "thread: report",
        "aliases: [report]",
        "task: report",
        "session: report",
    ):
        assert words in shown
    assert "usage:" in home.clew("task", "refund", "--apply", code=1).stderr
    assert sample.read(shop) == before


@pytest.mark.parametrize(
    ("slug", "text", "cause"),
    [
        ("x", sample.task("x", project="", blocked_by="refund"), "blocked by refund"),
        ("login", sample.task("login", project=""), "already exists"),
        ("x", sample.task("x", project=""), "no project"),
        ("x", sample.task("x", project="Gone"), "does not resolve"),
    ],
)
def test_a_refused_promotion_writes_nothing(home, shop, slug, text, cause):
    before = sample.read(sample.write(shop, {f"Tasks/{slug}.md": text}))
    assert cause in home.clew("task", slug, "--promote", "--apply", code=1).stderr
    assert sample.read(shop) == before


def test_a_task_follows_its_session_and_unblocks_others_when_done(home, shop):
    home.clew("set", "refund", "linear=SHOP-9")
    home.clew("task", "refund", "--promote", "--apply")
    assert "## Sessions\n- [[refund]] — promoted from task, SHOP-9 (status: active)\n" in (
        (shop / "Projects/🟢 Shop.md").read_text()
    )
    assert home.json("bookmark", "refund")["last"] == "promoted from task"
    home.clew("verify", shop / "Sessions/refund/_index.md")
    assert ready(home) == []
    assert "follows its session" in home.clew("set", "task:refund", "status=done", code=1).stderr

    home.clew("done", "refund")
    assert (home.json("task", "refund")["status"], ready(home)) == ("done", ["report"])
    home.clew("groom")
    assert ready(home) == ["report"]

    home.clew("set", "refund", "status=active")
    assert (home.json("task", "refund")["path"], ready(home)) == (str(shop / "Tasks/refund.md"), [])


def test_a_session_finished_in_an_editor_finishes_its_task(home, shop):
    home.clew("task", "refund", "--promote", "--apply")
    note = shop / "Sessions/refund/_index.md"
    note.write_text(note.read_text().replace("status: active", "status: done"))
    assert ready(home) == ["report"]
    home.clew("groom")
    assert "status: done" in (shop / "Tasks/_archive/refund.md").read_text()


def test_of_several_agents_promoting_one_task_one_wins(home, shop):
    with ThreadPoolExecutor(6) as pool:
        runs = list(
            pool.map(lambda _: home.clew("task", "refund", "--promote", "--apply", code=None), range(6))
        )
    assert sorted(run.returncode for run in runs) == [0, 1, 1, 1, 1, 1]
    assert (shop / "Projects/🟢 Shop.md").read_text().count("[[refund]]") == 1


def test_a_cycle_is_refused_or_reported(home, shop):
    assert "refund → report → refund" in home.clew("set", "refund", "blocked_by=report", code=1).stderr
    assert "cycle" in home.clew("set", "refund", "blocked_by=refund", code=1).stderr
    sample.write(shop, {"Tasks/refund.md": sample.task("refund", blocked_by="[[report]]")})
    listing = home.clew("next").stdout
    assert listing.startswith("Nothing ready")
    assert "⚠ cycle: refund → report → refund" in listing


def test_a_removed_task_is_in_the_trash_and_blocks_nothing(home, shop):
    text = (shop / "Tasks/refund.md").read_text()
    home.clew("rm", "refund")
    assert (shop / ".trash/refund.md").read_text() == text
    assert ready(home) == ["report"]
    assert "no task: refund" in home.clew("task", "refund", code=1).stderr
    home.clew("doctor")


def test_the_agent_that_promotes_a_task_is_on_its_session(shop, repo, terminal):
    agent = Claude(terminal(), repo)
    agent.start()
    agent.ask("Take the refund task")
    assert "now on refund" in agent.clew("task", "refund", "--promote", "--apply").stdout
    assert agent.clew("save", "--next", "write the test").stdout == "Saved refund.\n"


def test_a_session_started_under_a_tasks_name_takes_it_up(home, shop):
    started = home.json("start", "refund", "--goal", "Refund twice no more")
    assert (started["task"], started["project"], ready(home)) == ("refund", "Shop", [])
    home.clew("doctor")
    home.clew("done", "refund")
    assert ready(home) == ["report"]


def test_a_session_whose_folder_was_renamed_still_finishes_its_task_and_its_row(home, repo):
    for words in ("add project Shop", "add task tax", "task tax --promote --apply"):
        home.clew(*words.split(), cwd=repo)
    (home.vault / "Sessions/tax").rename(home.vault / "Sessions/vat")
    home.clew("done", "vat")
    assert home.json("task", "tax")["status"] == "done"
    assert (home.vault / "Projects/🟢 Shop.md").read_text().count("(status: ") == 1
    assert "It is done" in home.clew("save", "vat", "--next", "one more thing").stdout
