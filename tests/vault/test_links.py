import time

import pytest

from tests.vault.library import NOTES, write_vault

SESSION = "Sessions/fix-refunds/_index.md"


@pytest.fixture
def clew(home):
    """Runs a command on the small vault, and returns its lines with the vault's folder left out."""
    write_vault(home.vault)
    return lambda *args, **options: (
        home.clew(*args, **options).stdout.replace(f"{home.vault}/", "").splitlines()
    )


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("ledger DESIGN", "Notes/Ledger design.md"),
        ("![[Ledger design#Refunds|label]]", "Notes/Ledger design.md"),
        ("notes/ledger design.md", "Notes/Ledger design.md"),
        ("payments", "MOCs/MOC - Payments.md"),
        ("Projects/Café billing", "Projects/🟢 Café billing.md"),
        ("fix-refunds", SESSION),
        ("[[fix-refunds/_index|fix-refunds]]", SESSION),
        ("Templates/Task", "Templates/Task.md"),
    ],
)
def test_a_note_answers_to_its_path_name_and_alias(clew, name, path):
    assert clew("resolve", *name.split()) == [path]


def test_a_miss_suggests_names(home, clew):
    said = home.clew("resolve", "billing", code=1).stderr
    assert said == "DANGLING: [[billing]] leads to no note\nDid you mean:\n  Café billing\n"
    assert "Ledger design" in home.clew("resolve", "Ledgre", code=1).stderr
    assert "no such note" in home.clew("links", "Task", code=1).stderr


def test_a_shared_name_means_the_nearest_file(home, clew):
    source = "[[Plan]] [[../Old/Plan]] [[Deep/Plan]] [[eep/Plan]] [[/Plan]] [[chart.png]] [[Elsewhere/Plan]]"
    plans = dict.fromkeys(("A/Old/Plan.md", "A/Very/Deep/Plan.md", "A/Very/Plan.md", "img/chart.png"), "x")
    write_vault(home.vault, plans | {"A/Very/Source.md": source})
    assert clew("links", "Source")[1:] == [
        "  ✓ [[Plan]] → A/Very/Plan.md",
        "  ✓ [[../Old/Plan]] → A/Old/Plan.md",
        "  ✓ [[Deep/Plan]] → A/Very/Deep/Plan.md",
        "  ✗ [[eep/Plan]]  DANGLING",
        "  ✗ [[/Plan]]  DANGLING",
        "  ✓ [[chart.png]] → img/chart.png",
        "  ✗ [[Elsewhere/Plan]]  DANGLING",
    ]
    write_vault(home.vault, {"Plan.md": "x"})
    assert clew("links", "Source")[1] == "  ✓ [[Plan]] → Plan.md"


def test_archived_notes_resolve_but_yield_to_live_ones(home, clew):
    archived = {
        "Projects/_archive/✅ Old shop.md": "",
        "Projects/_archive/Café billing.md": "",
        "Sessions/_archive/old/_index.md": "",
    }
    write_vault(home.vault, archived)
    assert clew("resolve", "Old shop") == clew("resolve", "Projects/Old shop") == [next(iter(archived))]
    assert clew("resolve", "Café billing") == ["Projects/🟢 Café billing.md"]
    assert (
        clew("resolve", "old")
        == clew("resolve", "Sessions/old/_index")
        == ["Sessions/_archive/old/_index.md"]
    )


def test_a_promoted_slug_means_the_session_except_from_within_it(home, clew):
    write_vault(home.vault, {"Tasks/fix-refunds.md": "", SESSION: "[[fix-refunds]]"})
    assert clew("links", "Café billing")[-1] == f"  ✓ [[fix-refunds]] → {SESSION}"
    assert clew("links", "fix-refunds")[1:] == ["  ✓ [[fix-refunds]] → Tasks/fix-refunds.md"]


def test_backlinks_follow_aliases_and_odd_names(clew):
    assert clew("backlinks", "fix-refunds") == [
        f"▸ Backlinks to {SESSION}  (matching: fix-refunds)",
        "  Projects/🟢 Café billing.md",
    ]
    assert clew("backlinks", "C++ (notes)")[1:] == ["  Home.md", "  Notes/Ledger design.md"]
    assert clew("backlinks", "C++ (notes)", "-n", "1")[1:] == ["  Home.md", "  … 1 more; -n 2 lists all"]
    assert clew("neighbors", "audit-payouts")[1::3] == ["  (no links)", "  (no backlinks)"]


def test_dangling_ignores_code_and_templates_and_sees_each_edit(home, clew):
    assert clew("dangling") == ["▸ Dangling wikilinks", "  (none)"]
    write_vault(
        home.vault, {"a.md": '[[zeta]] [[ZETA]] [[Alpha]] [[ -f "$x" ]] [[#own]]', "b.md": "[[Zeta]]"}
    )
    assert clew("dangling", "b")[1:] == ["  b.md → [[Zeta]]"]
    assert clew("dangling", "--by-target")[1:] == ["    2  [[ZETA]]", "    1  [[Alpha]]"]
    write_vault(home.vault, {"c.md": "---\naliases: [zeta]\n---\n"})
    assert home.json("dangling") == [{"source": f"{home.vault}/a.md", "target": "Alpha", "path": None}]


def test_the_frontier_favours_recent_notes_that_point_outwards(home):
    month_ago = time.strftime("%Y-%m-%d %H:%M", time.gmtime(time.time() - 30.5 * 86400))
    old = f"---\nupdated: {month_ago}\n---\n[[hub]] [[x]]"
    write_vault(home.vault, {"new.md": "[[hub]] [[x]]", "old.md": old, "hub.md": "", "MOCs/m.md": "[[new]]"})
    assert home.clew("frontier").stdout.replace(f"{home.vault}/", "").splitlines()[1:] == [
        "   2.0000  out=2   in=0      0d  new.md",
        "   0.7358  out=2   in=0     30d  old.md",
        "  -2.0000  out=0   in=2      0d  hub.md",
    ]


def test_cat_numbers_a_section_from_its_heading_and_reads_past_fences(home, clew):
    pinned = clew("cat", "fix-refunds", "--section", "## Pinned")
    assert (pinned[0], pinned[-2:]) == ("     1\t## Pinned", ["     8\t- Never `x[[1]]` twice.", "     9\t"])
    window = clew("cat", "fix-refunds", "--section", "pinned", "--from", "4", "--lines", "1")
    assert window == ["     4\t# a comment"]
    assert len(clew("cat", "fix-refunds")) == NOTES[SESSION].count("\n")
    missing = home.clew("cat", "fix-refunds", "--section", "## not a heading", code=1).stderr
    assert "no section" in missing and "## Work log" in missing
    assert "no note resolves to" in home.clew("cat", "nothing", code=1).stderr


def test_index_counts_sections_and_lists_their_rows(home, clew):
    assert clew("index")[1:3] == ["  Architecture     2", "  Debugging        1"]
    assert clew("index", "debug") == ["### Debugging", "| [[Notes/C++ (notes)]] | Linker errors |"]
    assert clew("mocs") == ["MOC - Payments", "    How money moves."]
    write_vault(home.vault, {"Home.md": NOTES["Home.md"].replace("Linker errors", "long " * 40)})
    last = clew("index", "all", "--rebuild")[-1]
    assert (len(last), last[-1]) == (140, "…")


def test_index_needs_a_home_note_only_in_a_vault_that_the_user_named(home):
    write_vault(home.vault, {"a.md": ""})
    assert "(empty)" in home.clew("index").stdout
    assert "no Home.md" in home.clew("index", env={"VAULTMEM_VAULT": str(home.path)}, code=1).stderr
