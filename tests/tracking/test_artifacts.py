import pytest

from tests.mcp_client import serving
from tests.tracking.notes import finding
from tests.vault import sample

EVERY_KIND = (
    "add decision Use a queue --rationale 'it survives restarts' --alternatives cron --alternatives threads",
    "add finding Refunds race --severity S1_critical --why-it-matters 'paid twice' --suggested-fix 'a lock'",
    "add insight The gateway retries --sources docs/gateway.md --confidence high",
    "add hypothesis The cache is stale --prediction 'misses rise' --test 'flush it'",
    "add note Staging is slow --brief 'Only on Mondays.'",
)


def test_an_artifact_is_a_note_that_links_to_the_callers_session(home, run, claude):
    run("add project Shop")
    claude.clew("start", "login", "--goal", "Stop the 401")
    claude.clew(
        "add", "decision", "Use a queue", "--rationale", "# it survives\n## restarts", "--confidence", "High"
    )
    assert sample.undated((home.vault / "Artifacts/Decisions/decision-use-a-queue.md").read_text()) == (
        f'---\ntype: decision\nsession: "[[login]]"\nconversation: {spelled(claude.id)}\nproject: Shop\n'
        "repos: [shop]\ndate: DATE\nconfidence: high\nupdated: DATE\n---\n"
        "# Use a queue\n\n## Rationale\n- # it survives\n  ## restarts\n"
    )
    assert "decision-use-a-queue" in run("backlinks login")


def spelled(id):
    return f'"{id}"' if id[0].isdigit() else id


def test_every_kind_leaves_doctor_clean_even_once_its_session_is_archived(run, data):
    run("start login --goal 'Stop the 401'", *(f"{line} --session login" for line in EVERY_KIND))
    run(
        "add milestone Beta",
        "set login milestone=beta",
        "doctor --deep",
        "done login",
        "groom",
        "doctor --deep",
    )
    assert data("dangling") == []
    [entry] = data("timeline")
    assert [each["kind"] for each in entry["artifacts"]] == [
        "decision",
        "finding",
        "insight",
        "hypothesis",
        "note",
    ]


def test_without_a_session_it_is_the_conversations_and_follows_it_into_one(data, claude):
    claude.ask("Why do refunds go out twice?")
    claude.clew("add", "finding", "Refunds race")
    [entry] = data("timeline")
    assert (entry["name"], entry["artifacts"][0]["title"]) == (claude.id[-8:], "Refunds race")
    claude.clew("start", "refunds", "--goal", "Pay once")
    [entry] = data("timeline")
    assert (entry["name"], entry["artifacts"][0]["title"]) == ("refunds", "Refunds race")


def test_a_sandboxed_agent_adds_and_resolves_over_mcp(home, repo, claude, data):
    claude.ask("Review the refunds")
    claude.stop()
    with serving(home, repo) as mcp:
        mcp.call("clew", caller=claude, args=["add", "finding", "Refunds race", "--severity", "high"])
        assert "• Finding (S2, open): Refunds race [finding-refunds-race]" in mcp.call(
            "clew", args=["recent"]
        )
        mcp.call("clew", args=["set", "finding-refunds-race", "status=resolved"])
        assert "(S2, resolved)" in mcp.call("clew", args=["timeline"])
    assert data("timeline")[0]["conversation"] == claude.id


def test_one_added_from_a_terminal_is_kept_even_if_two_projects_list_the_repository(run):
    run("add project Shop", "add project Admin", "add decision Use a queue")
    assert "(no session)\n  • Decision: Use a queue" in run("timeline")
    assert run("history").startswith("No sessions in shop")


def test_search_finds_it_by_its_prose_in_its_own_repository_only(home, run, data):
    run("add finding Refunds race --why-it-matters 'the ledger drifts'")
    assert [hit["kind"] for hit in data("search ledger")] == ["finding"]
    assert "Refunds race" not in home.clew("search", "ledger", cwd=home.repo("blog"), code=None).stdout


def test_it_never_takes_another_notes_name(run, data):
    run("start finding-slow --goal x")
    assert [data("add finding Slow")["name"] for _ in range(2)] == ["finding-slow-2", "finding-slow-3"]
    assert "finding-slow-2 or finding-slow-3" in run("set Slow status=resolved", code=3)


@pytest.mark.parametrize("change", ["status=Fixed", "resolved_by=abc1234", "triage=skip"])
def test_a_finding_is_open_until_resolved(run, data, change):
    run("add finding Refunds race --severity 1")
    assert len(data("recent")["findings"]) == 1
    assert run(f"set 'refunds race' {change}").startswith(f"Set {change.partition('=')[0]} of finding ")
    assert data("recent")["findings"] == []
    run("set finding-refunds-race status=open")
    assert len(data("recent")["findings"]) == 1


def test_set_changes_a_hypothesis_in_place(home, run):
    path = home.vault / "Artifacts/Hypotheses/stale.md"
    before = "---\r\ntype: hypothesis # mine\r\nupdated: 2026-01-01\r\n---\r\n# Stale\r\n\r\n## Result\r\nnone yet\r\n"
    sample.write(home.vault, {path: before})
    run("set stale conclusion=eliminated 'result=hits stayed level'")
    wanted = before.replace("none yet", "- hits stayed level").replace(
        "01\r\n---", "01\r\nconclusion: eliminated\r\n---"
    )
    assert sample.undated(path.read_bytes().decode()) == sample.undated(wanted)


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("add finding X --severity S9", 2, "S1 (critical)"),
        ("add finding X --severity 'S1 low'", 2, "S1 (critical)"),
        ("add finding X --severity '?'", 2, "S1 (critical)"),
        ("add decision X --severity S1", 2, "does not apply"),
        ("add decision X --confidence total", 2, "high, medium, low"),
        ("add note '!?'", 2, "a word or two"),
        ("add note X --session nowhere", 1, "no such session"),
        ("set race status=later", 2, "open, resolved"),
        ("set race project=Nowhere", 1, "no such project"),
        ("add milestone Beta --target-date 01/02/2027", 2, "must be a date"),
        ("add milestone Beta --status soon", 2, "planned, active"),
        ("add milestone race", 1, "already has that name"),
        ("add task X --milestone Beta", 1, "no milestone Beta"),
        ("add task X --gate-date soon", 2, "must be a date"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(home, run, line, code, cause):
    before = sample.read(sample.write(home.vault, {"Artifacts/Findings/race.md": finding("Race")}))
    assert cause in run(line, code=code)
    assert sample.read(home.vault) == before


def test_credentials_reach_neither_the_note_nor_its_name(home):
    token = "ghp_" + "a1B2" * 9
    home.clew(
        "add", "finding", f"{token} is in the log", "--brief", token, "--suggested-fix", f"revoke {token}"
    )
    [(name, text)] = [each for each in sample.read(home.vault).items() if each[0].startswith("Artifacts")]
    assert "a1b2" not in (name + text).lower()
    assert text.count("[REDACTED]") == 3


def test_a_slip_in_a_handwritten_finding_hides_nothing_and_doctor_names_it(home, run, data):
    notes = {"a.md": finding("A", "Critical", status="opn"), "b.md": finding("B", "urgent")}
    sample.write(home.vault / "Artifacts/Findings", notes)
    assert [(each["title"], each["severity"]) for each in data("recent")["findings"]] == [("A", "S1")]
    said = home.clew("doctor", code=2).stdout
    assert "[BAD-STATUS] Artifacts/Findings/a.md" in said
    assert "[BAD-SEVERITY] Artifacts/Findings/b.md" in said
