import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew.errors import ClewError
from clew.vault import grep, registry, terms
from tests.vault.library import write_vault


@pytest.fixture
def found(home):
    def found(*args):
        paths = home.clew("--format", "files", *args).stdout.splitlines()
        return [path.removeprefix(f"{home.vault}/").removesuffix(".md") for path in paths]

    return found


@pytest.mark.parametrize(
    "query",
    [
        "refund(order)",
        "refund(",
        "über",
        "ÜBER",
        "ü.er",
        r"\bALLES\W",
        "[Ü]ber",
        "nothing|alles",
        "once.$|x{9}|alles",
    ],
)
def test_a_term_matches_literally_or_as_a_pattern(home, found, query):
    write_vault(home.vault)
    assert found(query) == ["Notes/Ledger design"]


def test_every_term_must_be_somewhere_and_more_lines_rank_higher(home, found):
    notes = {"a.md": "red\nfox", "b.md": "red fox\nred\nred", "c.md": "red", "_archive/d.md": "fox, red"}
    hidden = dict.fromkeys((".trash/e.md", "Templates/f.md", "g.txt"), "red fox")
    write_vault(home.vault, notes | hidden)
    assert found("red", "fox") == found("red fox") == ["b", "a", "_archive/d"]
    assert found('"red fox"') == ["b"]
    assert found("-n", "1", "--exclude", "^red.fox", "red", "fox") == ["a"]
    assert found(r"red\s+fox") == ["b"]


def test_what_is_typed_outranks_what_it_spells(home, found):
    write_vault(
        home.vault, {"a.md": "wow\nwe\nwin c", "b.md": "[WIP] C++ [[Note]] --force", "c.md": "東京都"}
    )
    assert found("[wip]") == ["b", "a"]
    assert found("C++") == found("[[Note]]") == found("--", "--force") == ["b"]
    assert found("京") == ["c"]


def test_hits_show_curated_lines_and_the_most_telling_ones(home):
    root = write_vault(home.path / "Obsidian/Work")
    write_vault(root, {"long.md": "refunds\nledger\n" + "é" * 900 + " ledger refunds " + "x" * 900})
    env = {"VAULTMEM_VAULT": str(root)}
    lines = home.clew("ledger", "refunds", "-n", "9", env=env).stdout.splitlines()
    assert lines[:5] == [
        "▸ Curated index",
        r"  | [[Notes/Ledger design\|ledger]] | Why refunds are idempotent |",
        "  MOC: MOC - Payments.md: - [[Ledger design]], on refunds",
        "",
        "▸ Note content matches",
    ]
    assert re.fullmatch("      …é+ ledger refunds x+…", lines[lines.index("  Work/long.md") + 2])
    assert home.json("symbols", env=env) == [
        {"file": f"{root}/Notes/C++ (notes).md", "line": 3, "text": "Undefined symbols, in 東京 too."}
    ]


def test_no_hits_is_no_error_but_a_mistyped_command_is(home):
    assert "(no content matches" in home.clew("walrus").stdout
    assert "(no note contains all 2 terms" in home.clew("walrus", "tusk").stdout
    assert home.json("walrus") == []
    assert "park" in home.clew("prak", code=2).stderr
    assert "at least one word" in home.clew("grep", " ", code=2).stderr


def test_an_endless_pattern_is_given_up(home, monkeypatch):
    write_vault(home.vault, {"a.md": "a" * 80 + "!"})
    monkeypatch.setattr(grep, "PATTERN_SECONDS", 0.05)
    with pytest.raises(ClewError, match="gave up"):
        grep.search(registry.load().vaults, terms.split("(a+)+$"))


@settings(max_examples=500)
@given(st.text("aAbéÉ東 .(\n", max_size=40), st.text("aAbéÉ東.(|^*?", min_size=1, max_size=3))
def test_lines_match_as_they_would_one_by_one(text, word):
    term, lines = terms.Term(word), text.split("\n")
    page = terms.page_of(text.encode())
    assert {page.count(b"\n", 0, end) for end in term.lines(page)} == {
        number
        for number, line in enumerate(lines)
        if word.lower() in line.lower() or (term.patterns and re.search(word, line, re.I))
    }


PIECES = (
    "abc",
    "ABd",
    "a",
    " ",
    "|",
    "(",
    ")",
    "(?:",
    "(abc|abd)",
    "(?!",
    "?",
    "*",
    "+",
    "{0}",
    "[|)]",
    r"\b",
    r"\(",
    r"\x61",
)


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
def test_taking_a_pattern_apart_changes_no_match(word):
    term, lines = terms.Term(word), ["ab", "abc", "xabd a", "abcc (abd)", "aabc|", "bc", "abcabd", "a"]
    page = terms.page_of("\n".join(lines).encode())
    try:
        is_pattern = "++" not in word and not re.search(word, "")
    except re.error:
        is_pattern = False
    assert {page.count(b"\n", 0, end) for end in term.lines(page)} == {
        number
        for number, line in enumerate(lines)
        if word.lower() in line or (is_pattern and re.search(word, line, re.I))
    }
