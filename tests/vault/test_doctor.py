import os
import re

import pytest

from tests.scratch import CLEW
from tests.vault.library import NOTES, SAVINGS, snapshot, write_vault

SESSION, PROJECT = "Sessions/fix-refunds/_index.md", "Projects/🟢 Café billing.md"
TASK, LEDGER = "Tasks/audit-payouts.md", "Notes/Ledger design.md"


def edited(name, old, new):
    assert old in NOTES[name]
    return {name: NOTES[name].replace(old, new)}


def codes(done):
    return re.findall(r"^  \[([A-Z-]+)\] ", done.stdout, re.M)


def test_a_healthy_vault_is_clean(home):
    write_vault(home.vault)
    said = home.clew("doctor", "--deep").stdout
    assert said.startswith("clew doctor: clean")
    assert re.search(r"▸ Vault growth\n  main: 7 notes · search [\d.]+s", said)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({LEDGER: ""}, ["BROKEN"]),
        (edited("Home.md", "Notes/C++", "Gone/C++"), ["BROKEN"]),
        (edited(LEDGER, "active", "Superseded") | edited("Home.md", "Why", "Adopted:"), ["STALE"]),
        (edited(LEDGER, "active", "done") | edited("Home.md", "Why", "Adopted, then reversed:"), []),
        (edited(SESSION, "thread: fix-refunds\n", ""), ["MISSING-FM"]),
        (edited(SESSION, "[fix-refunds]", "[other]"), ["NOALIAS"]),
        (edited(SESSION, "2026-03-24 10:00", "soon"), ["NO-UPDATED"]),
        (edited(SESSION, "# 🟢 ", "# "), ["GLYPH-DESYNC"]),
        (edited(SESSION, "status: active", "status: wip"), ["BAD-STATUS"]),
        (edited(SESSION, "status: active", "status: parked"), ["INDEX-DRIFT", "GLYPH-DESYNC"]),
        (edited(SESSION, "## Bookmark\n", "## Bookmark\n\n## Other\n"), ["EMPTY-BOOKMARK"]),
        (edited(PROJECT, "(status: active)", "(SHOP-1, done)"), ["INDEX-DRIFT"]),
        (edited(PROJECT, "(status: active)", "(archived)"), []),
        (edited(PROJECT, "status: active\n", "status: done\n"), ["GLYPH-DESYNC", "GLYPH-DESYNC"]),
        (
            {
                "Projects/Map.md": "---\ntype: moc\n---\n",
                "Tasks/_index.md": "",
                "Tasks/_archive/x.md": "---\n:",
            },
            [],
        ),
        (edited(TASK, "next", "parked"), ["TASK-STATUS"]),
        (edited(TASK, "next", "active"), ["TASK-NO-SESSION"]),
        (edited(TASK, "next", "next\nblocked_by: gone"), ["TASK-BLOCKED-DANGLING"]),
        (edited(TASK, "next", "next\nblocked_by: old") | {"Tasks/_archive/old.md": ""}, []),
        (edited(TASK, "next", "next\nblocked_by: audit-payouts"), ["TASK-CYCLE"]),
        (edited(LEDGER, "status: active", "status: [active"), ["BROKEN-FM"]),
        (
            {"Sessions/fix-refunds/_index.sync-conflict-20260324-101010-AB.md": NOTES[SESSION]},
            ["SYNC-CONFLICT"],
        ),
    ],
)
def test_each_fault_has_its_code(home, change, expected):
    write_vault(home.vault, NOTES | change)
    assert codes(home.clew("doctor", code=2 if expected else 0)) == expected


def test_deep_names_notes_that_nothing_leads_to(home):
    write_vault(home.vault, NOTES | {"a.md": "[[a]] [[b]]", "b.md": ""})
    home.clew("doctor")
    findings = home.json("doctor", "--deep", code=2)["vaults"][0]["findings"]
    listed = [(finding["code"], finding["subject"]) for finding in findings]
    assert listed == [("ORPHAN", "a.md"), ("UNINDEXED", "a.md"), ("UNINDEXED", "b.md")]


def test_damaged_files_are_named_and_stop_nothing_else(home):
    damaged = {"Sessions/torn/_index.md": "---\nstatus: active\n", "Notes/x (conflicted copy).md": "[[gone]]"}
    write_vault(home.vault, NOTES | damaged)
    (home.vault / "wide.md").write_text("# UTF-16", "utf-16")
    with open(home.vault / "huge.md", "wb") as huge:
        huge.truncate(17 << 20)
    os.mkfifo(home.vault / "pipe.md")
    (home.vault / "loop").symlink_to(home.vault)
    done = home.clew("doctor", code=2)
    assert codes(done) == ["SYNC-CONFLICT", "BROKEN-FM", "UNREADABLE", "BROKEN-FM"]
    assert "  [BROKEN-FM] Sessions/torn\n        the frontmatter has no closing ---" in done.stdout
    assert home.json("dangling") == []
    assert len(home.json("backlinks", "Ledger design")) == 3
    assert len(home.json("symbols")) == 1


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("[[vault]]", "array-of-tables"),
        ("[vault.a.b]", "unknown or nested section"),
        ('colour = "red"', "unknown key"),
        ('label = "A', "unterminated string"),
        ('match_owners = ["a"]', "arrays/inline-tables"),
        ("label = A", "unquoted string value"),
        ("label", "not a key = value line"),
    ],
)
def test_the_registry_is_linted_by_line(home, line, reason):
    path = home.write(".config/vaultmem/config.toml", f'[vault.a]\npath = "~/a" # here\n{line}\n')
    assert f"▸ Config errors in {path}\n  3: {reason}" in home.clew("doctor", code=1).stdout


def test_exit_codes_add_up(home):
    config = '[vault.a]\npath = "~/a"\njev = true\n[ext.x]\nany = 1\n'
    home.write(".config/vaultmem/config.toml", config)
    home.clew("doctor")
    home.write(".config/vaultmem/config.toml", config + '[vault.b]\npath = "~/a/b"\n')
    home.write("a/Tasks/t.md", "")
    assert "vault b lies within vault a" in home.clew("doctor", code=3).stdout


@pytest.mark.parametrize("saving", [(str, str), SAVINGS["CRLF and a BOM"]], ids=["plain", "windows"])
def test_fix_mends_what_is_mechanical_and_nothing_else(home, saving):
    wanted = snapshot(write_vault(home.path / "wanted", saving=saving))
    rest = {name: text for name, text in NOTES.items() if name not in (SESSION, PROJECT)}
    session = NOTES[SESSION].replace("# 🟢", "# 💤").replace("[fix-refunds]", "[]")
    project = NOTES[PROJECT].replace("# 🟢", "#").replace("(status: active)", "(status: done)")
    broken = {"Sessions/💤 fix-refunds/_index.md": session, "Projects/✅ Café billing.md": project}
    write_vault(home.vault, rest | broken, saving)
    assert "GLYPHED-FOLDER" in codes(home.clew("doctor", code=2))
    said = home.clew("doctor", "--fix").stdout
    assert snapshot(home.vault) == wanted
    assert "        - aliases: []\n        + aliases: [fix-refunds]\n" in said
    assert f"renamed Projects/✅ Café billing.md → {PROJECT}" in said
    assert "Mended" not in home.clew("doctor", "--fix").stdout


def test_fix_rewrites_links_that_spell_a_projects_old_glyph(home):
    rest = {name: text for name, text in NOTES.items() if name != PROJECT}
    broken = {"Projects/💤 Café billing.md": NOTES[PROJECT], "Aside.md": "See [[💤 Café billing|this]].\n"}
    write_vault(home.vault, rest | broken)
    home.clew("doctor", "--fix")
    assert (home.vault / PROJECT).exists()
    assert (home.vault / "Aside.md").read_text() == "See [[🟢 Café billing|this]].\n"


@pytest.mark.parametrize("ending", ["", "\n", "- appended by a script\n"])
@pytest.mark.parametrize("name", [SESSION, "Aside.md"])
def test_a_note_whose_lines_end_in_cr_is_named(home, name, ending):
    write_vault(home.vault, NOTES | {name: NOTES[SESSION].replace("\n", "\r") + ending})
    assert "its lines end in CR alone" in home.clew("doctor", "--fix", code=2).stdout


def test_fix_never_overwrites_or_edits_what_it_cannot_read(home):
    twin = {
        "Sessions/🟢 fix-refunds/_index.md": NOTES[SESSION],
        "Sessions/torn/_index.md": "---\nstatus: [\n---\n",
    }
    before = snapshot(write_vault(home.vault, NOTES | twin))
    assert "not mended: cannot move" in home.clew("doctor", "--fix", code=2).stdout
    assert snapshot(home.vault) == before


def test_verify_reports_one_note_with_its_links(home):
    write_vault(home.vault, NOTES | edited(SESSION, "# 🟢 fix-refunds", "# fix-refunds [[Nowhere]]"))
    (home.path / "shortcut").symlink_to(home.vault)
    done = home.clew("verify", f"shortcut/{SESSION}", code=1)
    assert done.stdout.startswith(f"▸ clew verify: {SESSION}\n  [GLYPH-DESYNC] Sessions/fix-refunds\n")
    assert codes(done) == ["GLYPH-DESYNC", "DANGLING"]


def test_verify_is_silent_on_all_else(home):
    others = ("Sessions/_archive/old/_index.md", "a.txt", "../outside.md", "Templates/Task.md")
    write_vault(home.vault, NOTES | dict.fromkeys(others, "[[Nowhere]]"))
    for path in ("", *(home.vault / name for name in (*others, "missing.md", SESSION, PROJECT))):
        assert home.clew("verify", path).stdout == ""


def test_under_the_name_vaultmem_the_markers_carry_that_name(home):
    (link := home.path / "vaultmem").symlink_to(CLEW)
    write_vault(home.vault, {"a.md": "[[b]]"})
    assert home.run(link, "doctor").stdout.startswith("vaultmem doctor: clean")
    assert home.run(link, "verify", home.vault / "a.md", code=1).stdout.startswith("▸ vaultmem verify: a.md")
    assert home.run(link, "path", "x", code=2).stderr == "usage: vaultmem path <main>\n"
    for code, line in ((1, "cat Home --from x"), (1, "cat Home --bogus"), (1, "--format xml x"), (64, "-n")):
        home.run(link, *line.split(), code=code)
        home.clew(*line.split(), code=2)
    home.clew("start", "login", "--goal", "x")
    home.clew("done", "login")
    assert "run `vaultmem groom`" in home.run(link, "sessions").stdout
