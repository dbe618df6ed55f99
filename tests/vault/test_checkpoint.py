import pytest

from tests.vault import sample

LOGIN, SHOP = "Sessions/login/_index.md", "Projects/🟢 Shop.md"


def test_chosen_entries_collapse_to_a_pointer_and_stay_retrievable(home, shop):
    before = sample.read(shop)
    assert "    2  2026-01-02 10:00 step 2\n" in home.clew("checkpoint", "login").stdout
    assert sample.read(shop) == before

    words = ("checkpoint", "login", "--log", "1-2", "--decision", "all", "--summary", "Queue the logins.")
    home.clew(*words)
    after = sample.read(shop)
    pointer = "- → promoted to [[Shop]]\n"
    expected = sample.undated(before[LOGIN]).replace("- DATE step 1\n- DATE step 2\n", pointer)
    assert sample.undated(after[LOGIN]) == expected.replace("- use a queue\n", pointer)
    assert after[SHOP].endswith("## Decisions\n- Queue the logins. (from [[login]])\n")
    assert "10:00 step 1\n- 2026-01-02 10:00 step 2\n" in after["Sessions/login/_collapsed.md"]
    assert "login/_collapsed.md" in home.clew("grep", "step 2", "queue").stdout
    assert "Sessions/_meta.md" not in after

    assert "made already" in home.clew(*words).stdout
    assert sample.read(shop) == after
    assert "Not yet distilled" not in home.clew("park", "login").stdout


def test_a_new_note_is_listed_in_its_moc_and_later_added_to(home, shop):
    home.clew(
        "checkpoint", "login", "--log", "1", "--summary", "One.", "--to", "Retry rules", "--moc", "Payments"
    )
    home.clew("checkpoint", "login", "--log", "1", "--summary", "Two.", "--to", "retry rules")
    notes = sample.read(shop)
    assert notes["Notes/Retry rules.md"].endswith("- One. (from [[login]])\n- Two. (from [[login]])\n")
    assert notes["MOCs/MOC - Payments.md"].endswith("## Notes\n- [[Retry rules]]\n")
    assert "## Work log\n- → promoted to [[Retry rules]]\n- 2026-01-03 10:00 step 3\n" in notes[LOGIN]
    home.clew("doctor", "--deep")
    assert home.json("dangling") == []


def test_a_topical_section_collapses_whole(home, shop):
    analysis = "Prose.\n\n### Detail\n```sh\n## make\n```\n| a | b |\n"
    note = shop / LOGIN
    note.write_text(note.read_text().replace("## Analysis\n", f"## Analysis\n{analysis}"))
    assert home.json("checkpoint", "login")["section"] == ["Analysis"]
    home.clew("checkpoint", "login", "--section", "analysis", "--summary", "It is the cache.", "--pin")
    assert "## Analysis\n- → promoted to [[Shop]]\n\n## Decisions" in note.read_text()
    assert "- staging is slow\n- It is the cache. (from [[login]])\n" in (shop / SHOP).read_text()
    assert analysis in (shop / "Sessions/login/_collapsed.md").read_text().replace("\n  ", "\n")
    assert home.json("checkpoint", "login")["section"] == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--log", "1"], "--summary"),
        (["--summary", "x"], "choose entries"),
        (["--summary", "x", "--section", "Pinned"], "no topical section"),
        (["--summary", "x", "--log", "4"], "no entry 4"),
        (["--summary", "x", "--log", "3-1"], "neither"),
        (["--summary", "x", "--log", "1", "--to", "New"], "add --moc"),
        (["--summary", "x", "--log", "1", "--to", "audit"], "cannot hold"),
        (["--summary", "x", "--log", "1", "--to", "../out", "--moc", "Payments"], "cannot name"),
    ],
)
def test_a_refused_checkpoint_changes_nothing(home, shop, words, cause):
    before = sample.read(shop)
    assert cause in home.clew("checkpoint", "login", *words, code=None).stderr
    assert sample.read(shop) == before


def test_an_entry_that_cannot_be_copied_whole_stays_where_it_is(home, shop):
    note, entry = shop / LOGIN, "- secret: rotated-2026-03\n"
    note.write_text(note.read_text().replace("## Work log\n", f"## Work log\n{entry}"))
    said = home.clew("checkpoint", "login", "--log", "all", "--summary", "Rotated.").stdout
    assert "left in place: 1" in said
    assert entry in note.read_text() and "step 2" not in note.read_text()
