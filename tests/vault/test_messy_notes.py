"""Notes as people save them give the same results as clean ones."""

import re
import shutil
import unicodedata
from datetime import datetime

import pytest

from clew.cli import parser
from clew.here import Here
from clew.vault import registry, sessions
from tests.vault import sample

READS = ["sessions", "projects", "project Café", "next", "worktrees", "groom --dry-run", "checkpoint login"]
WRITES = [
    "save login --log x --next y",
    "task refund --promote --apply",
    "park login",
    "done refund",
    "groom",
]


def in_words(date):
    return datetime.fromisoformat(date[1]).strftime("updated: %B %d, %Y %I:%M %p")


MESSES = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "blank first line": lambda text: "\n" + text,
    "no last line end": lambda text: text.rstrip("\n"),
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "quoted": lambda text: re.sub(r"(?m)^(status|project|thread|type): (\w+)", r'\1: "\2"', text),
    "dash lists": lambda text: re.sub(r"(?m)^(aliases|repos): \[(.*)\]", r"\1:\n  - \2", text),
    "capitals": lambda text: re.sub(r"(?m)^status: \w+|^## .*log", lambda found: found[0].title(), text),
    "quoted link": lambda text: text.replace("project: Café", 'project: "[[Café]]"'),
    "bare links": lambda text: re.sub(r"(?m)^(project|blocked_by): (\w+)", r"\1: [[\2]]", text),
    "glyphed link": lambda text: text.replace("project: Café", "project: [[Projects/🟢 Café|the shop]]"),
    "dates": lambda text: re.sub(r"updated: (.*)", in_words, text),
    "decomposed": lambda text: re.sub(
        "project: .*", lambda found: unicodedata.normalize("NFD", found[0]), text
    ),
    "no-break spaces": lambda text: text.replace(" · ", "\xa0·\xa0"),
    "shipped": lambda text: text.replace("status: done", "status: shipped"),
    "other bullets": lambda text: text.replace("\n- ", "\n* "),
    "latin-1 byte": lambda text: text.replace("Zoë", "Zo\udceb"),
}


def results(home, notes):
    shutil.rmtree(home.vault, ignore_errors=True)
    sample.write(home.vault, notes)
    lines = [*READS, *WRITES, *READS, "doctor"]
    replies = [parser.run(line.split(), Here(str(home.path))) for line in lines]
    said = [(reply.code, sample.undated(reply.text.partition("▸ Vault growth")[0])) for reply in replies]
    note = sessions.read(registry.load().default, "login")
    return [*said, (0, f"{note.goal} | {note.last} | {note.next} | {note.open} | {len(note.pinned)}")]


@pytest.fixture
def clean():
    return {
        name.replace("Shop", "Café"): text.replace("Shop", "Café") for name, text in sample.notes().items()
    }


def without_length(replies):
    return [(code, re.sub(r"\(\d+ lines\)", "", text)) for code, text in replies]


@pytest.mark.parametrize("mess", MESSES)
def test_a_messy_vault_reads_and_changes_as_a_clean_one(home, clean, mess):
    messy = {name: MESSES[mess](text) for name, text in clean.items()}
    assert messy != clean
    assert without_length(results(home, messy)) == without_length(results(home, clean))


def test_a_decomposed_file_name_is_the_same_project(home, clean):
    decomposed = {unicodedata.normalize("NFD", name): text for name, text in clean.items()}
    composed = [(code, unicodedata.normalize("NFC", text)) for code, text in results(home, decomposed)]
    assert composed == results(home, clean)


def test_broken_notes_and_conflict_copies_stop_nothing(home, shop):
    clean = [home.clew(command).stdout for command in ("projects", "next")]
    more = {
        "Sessions/login/_index.md": sample.session("login").replace("aliases:", "title: a: [b\naliases:"),
        "Tasks/refund.sync-conflict-20260101-101010-ABCDEFG.md": sample.task("refund"),
        "Projects/🟢 Shop (conflicted copy 2026-01-01).md": sample.project("Shop"),
    }
    sample.write(shop, more)
    assert [home.clew(command).stdout for command in ("projects", "next")] == clean
    home.clew("park", "login", "--log", "still works")
    assert "title: a: [b\n" in (shop / "Sessions/login/_index.md").read_text()


@pytest.mark.parametrize(
    ("encoding", "line_end", "fix"), [("utf-16", "\n", "as UTF-8"), ("utf-8", "\r", "with LF")]
)
def test_a_note_in_another_format_is_never_written_to(home, shop, encoding, line_end, fix):
    note = shop / "Sessions/login/_index.md"
    note.write_bytes(saved := sample.session("login").replace("\n", line_end).encode(encoding))
    assert f"save it {fix}" in home.clew("save", "login", "--log", "x", code=1).stderr
    assert note.read_bytes() == saved


def test_notes_whose_lines_end_in_cr_alone_are_read_as_clean_ones(home, shop):
    lines = (*READS, "bookmark login", "task refund", "cat login --section Pinned", "links login", "mocs")
    lines = [line.replace("Café", "Shop").split() for line in lines if "groom" not in line]
    clean = [home.clew(*line).stdout for line in lines]
    sample.write(shop, {name: text.replace("\n", "\r") for name, text in sample.read(shop).items()})
    assert [home.clew(*line).stdout for line in lines] == clean


def test_groom_goes_on_past_notes_that_it_cannot_edit(home, shop):
    more = {
        "Projects/🟢 Shop.md": sample.notes()["Projects/🟢 Shop.md"].replace("\n", "\r"),
        "Sessions/_meta.md": "# Session log\r\rBy hand.\r",
        "Sessions/solo/_index.md": sample.session("solo", "done", project=""),
    }
    sample.write(shop, more)
    done = home.clew("groom")
    assert "archived solo" in done.stdout
    assert re.search("skip shipped: .*Shop.md: its lines end in CR alone", done.stderr)
    assert (shop / "Sessions/shipped").exists()


def test_reading_the_real_vaults_changes_no_byte(home, real_files):
    vaults = list(real_files.glob("**/vaults/*/"))
    assert vaults
    for vault in vaults:
        before = sample.read(vault), sorted(vault.rglob("*"))
        for line in ("sessions", "status", "nudge", "projects", "next", "worktrees", "groom"):
            home.clew(line, env={"VAULTMEM_VAULT": str(vault)})
        assert (sample.read(vault), sorted(vault.rglob("*"))) == before
