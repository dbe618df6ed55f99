"""Notes and records that are too large, too deep or not text."""

import os

import pytest

from clew.files import MAX_TEXT_BYTES
from tests.records.samples import REMAINING, day, record
from tests.vault import sample

LOGIN = "Sessions/login/_index.md"
MARKS = "more than 1,000,000 line ends and punctuation marks"
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(200))


def with_body(text):
    return sample.session("login").replace("## Analysis\n", f"## Analysis\n{text}\n").encode()


def with_fields(text):
    return sample.session("login").replace("aliases:", f"{text}\naliases:").encode()


def filled(unit):
    return unit * ((MAX_TEXT_BYTES - 2000) // len(unit))


PAST_A_LIMIT = {
    "size": (lambda: with_body("x" * MAX_TEXT_BYTES), "16 MiB"),
    "list": (lambda: with_body(filled("- a\n")), MARKS),
    "quotes": (lambda: with_body(filled(">")), MARKS),
    "table": (lambda: with_body("|a|b|\n|-|-|\n" + filled("|a|b|\n")), MARKS),
    "links": (lambda: with_body(filled("[[a]]")), MARKS),
    "frontmatter": (lambda: with_fields("a: " + "[" * 64_000), "over 64,000 characters"),
    "utf-16": (lambda: sample.session("login").encode("utf-16"), "save it as UTF-8"),
}
WITHIN_THE_LIMITS = {
    "prose": lambda: with_body(filled("word " * 15 + "end.\n")),
    "deep quotes": lambda: with_body(">" * 300_000),
    "deep lists": lambda: with_body("- " * 300_000 + "x"),
    "wide table": lambda: with_body("|a" * 5000 + "|\n" + "|-" * 5000 + "|\n" + "|x\n" * 5000),
    "deep yaml": lambda: with_fields("a: " + "[" * 5000 + "]" * 5000),
    "alias bomb": lambda: with_fields(ALIAS_BOMB),
    "latin-1": lambda: with_body("é").replace("é".encode(), b"\xe9"),
}


@pytest.fixture(autouse=True)
def vault(home):
    return sample.write(home.vault, sample.notes())


@pytest.mark.parametrize(("make", "cause"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_a_note_past_a_limit_is_refused_by_name_and_stops_nothing_else(home, vault, capped, make, cause):
    path = home.write(vault / LOGIN, content := make())
    refusal = capped("save", "login", "--log", "Went on", code=1).stderr
    assert LOGIN in refusal
    assert cause in refusal
    assert path.read_bytes() == content
    assert cause in capped("doctor", code=None).stdout
    assert "audit" in capped("sessions").stdout
    assert "Shop" in capped("backlinks", "audit").stdout
    assert "refund" in capped("search", "--all", "refund").stdout


@pytest.mark.parametrize("make", WITHIN_THE_LIMITS.values(), ids=WITHIN_THE_LIMITS)
def test_an_extreme_note_within_the_limits_is_read_and_edited(home, vault, capped, make):
    home.write(vault / LOGIN, make())
    capped("save", "login", "--next", "Round the refunds")
    assert "Next: Round the refunds" in capped("brief", "login").stdout


@pytest.mark.parametrize("make", [make for make, _ in PAST_A_LIMIT.values()], ids=PAST_A_LIMIT)
def test_a_record_past_a_limit_costs_the_others_nothing(home, repo, capped, make):
    home.write(repo / f".chamnan/sessions/{day(1)}-cart.md", record())
    home.write(repo / f".chamnan/sessions/{day()}-odd.md", make())
    home.write(repo / ".chamnan/STATE.md", make())
    assert REMAINING in capped("brief", cwd=repo).stdout


def test_a_named_pipe_is_not_waited_for(vault, capped):
    (vault / LOGIN).unlink()
    os.mkfifo(vault / LOGIN)
    assert "not a regular file" in capped("save", "login", "--log", "Went on", code=1).stderr
    assert "audit" in capped("sessions").stdout
