"""Milestones and gates."""

import pytest

from tests.tracking.notes import in_days, note, task
from tests.vault import sample


@pytest.fixture
def progress(data):
    return lambda: {each["name"]: (each["done"], each["total"]) for each in data("recent")["milestones"]}


def test_progress_counts_a_promoted_task_once_and_outlasts_grooming(run, progress):
    run("add project Shop", f"add milestone Beta --target-date {in_days(9)}")
    run("add task refund --milestone beta", "add task report --milestone Beta", "add task other")
    run("start login --goal x", "set login milestone=Beta", "task refund --promote --apply")
    assert progress() == {"Beta": (0, 3)}
    run("done refund", "done login")
    assert progress() == {"Beta": (2, 3)}
    run("groom", "doctor --deep")
    assert "Beta (2/3 done, due in 9 days)" in run("recent")
    run("resume login")
    assert progress() == {"Beta": (1, 3)}


def test_work_moves_between_milestones_and_leaves_them(run, data, progress):
    run("add project Shop", "add milestone One", "add milestone Two")
    run("add task refund --milestone One", "add task report --milestone One", "task refund --promote --apply")
    run("set refund milestone=Two")
    assert progress() == {"One": (0, 1), "Two": (0, 1)}
    run("set refund milestone=", "rm report")
    assert progress() == {"One": (0, 0), "Two": (0, 0)}
    assert data("dangling") == []


def test_work_joins_in_an_editor_by_a_link_or_by_a_field(home, run, progress):
    links = "See [[other]].\n## Work\n- [[Tasks/linked|this]]\n- [[Sessions/login/_index]]\n- [[Home]]\n"
    notes = {
        "Milestones/Beta.md": note("Beta", links, status="In progress"),
        "Tasks/linked.md": task("linked"),
        "Tasks/fielded.md": task("fielded", "done", milestone='"[[beta]]"'),
        "Tasks/other.md": task("other"),
        "Sessions/login/_index.md": sample.session("login", "done", project=""),
    }
    sample.write(home.vault, notes)
    assert progress() == {"Beta": (2, 3)}
    run("groom")
    assert progress() == {"Beta": (2, 3)}


def test_only_active_milestones_are_told_and_their_days_are_stamped(home, run, progress):
    run("add milestone Beta --status planned")
    assert progress() == {}
    run("set Beta status=in_progress")
    assert progress() == {"Beta": (0, 0)}
    run("set Milestones/Beta status=completed")
    assert progress() == {}
    text = (home.vault / "Milestones/Beta.md").read_text()
    assert all(
        f"\n{line}\n" in text
        for line in ("status: done", f"started_on: {in_days(0)}", f"completed_on: {in_days(0)}")
    )


def test_a_gate_approaches_by_its_date_or_its_blocker(home, data):
    tasks = {
        "edge": task("edge", gate_date=in_days(14)),
        "far": task("far", gate_date=in_days(15)),
        "late": task("late", gate=f"the freeze of {in_days(-2)} is over"),
        "today": task("today", gate=in_days(0)),
        "finished": task("finished", "done", gate_date=in_days(1)),
        "vague": task("vague", gate="someone asks"),
        "busy": task("busy", "active", session="busy"),
        "_archive/old": task("old", "done"),
        "after-busy": task("after-busy", gate="x", blocked_by="busy"),
        "after-old": task("after-old", gate="x", blocked_by="[old, vague]"),
        "after-vague": task("after-vague", gate="x", blocked_by="vague"),
        "ungated": task("ungated", blocked_by="busy"),
        "elsewhere": task("elsewhere", gate_date=in_days(1), repos="[blog]"),
    }
    sample.write(home.vault / "Tasks", {f"{slug}.md": text for slug, text in tasks.items()})
    assert [(each["slug"], each["reason"]) for each in data("recent")["gates"]] == [
        ("late", "2 days overdue"),
        ("today", "due today"),
        ("edge", "due in 14 days"),
        ("after-busy", "busy is active"),
        ("after-old", "old is done"),
    ]


def test_a_deferred_task_is_not_ready_until_its_gate_opens(run, data):
    def ready():
        return {each["slug"] for each in data("next")["ready"]}

    run("add task first", "add task vague --gate 'someone asks'", "add task then --gate x --blocked-by first")
    run(f"add task dated --gate 'v1 is off' --gate-date {in_days(1)}")
    assert ready() == {"first"}
    assert f"dated — until {in_days(1)}: v1 is off" in run("next")
    run("set first status=done", "set vague gate=", f"set dated gate_date={in_days(0)}")
    assert ready() == {"vague", "then", "dated"}


def test_doctor_names_dates_and_milestones_that_mean_nothing(home, data):
    notes = {
        "Tasks/a.md": task("a", gate_date="01/02/2027", milestone="Bta"),
        "Milestones/Beta.md": note("Beta", status="soon", target_date="spring"),
    }
    sample.write(home.vault, notes)
    said = home.clew("doctor", code=2).stdout
    wanted = (
        "[BAD-DATE] Tasks/a",
        "[NO-MILESTONE] Tasks/a",
        "[BAD-DATE] Milestones/",
        "[BAD-STATUS] Milestones/",
    )
    assert all(finding in said for finding in wanted)
    assert data("next")["ready"] == []
