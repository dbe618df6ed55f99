import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from clew.errors import ClewError
from clew.markdown import edit, frontmatter
from clew.markdown.document import Document
from clew.vault import bookmark, fields, writing

PIECES = [
    "\n",
    "\r\n",
    " ",
    "## ",
    "```",
    "`",
    "---",
    "- ",
    "|",
    "[[",
    "]]",
    "<!--",
    ": ",
    "#",
    '"',
    "\\",
    "é",
    "🟢",
]
PIECES += ["a", "Next:", " · ", ". ", "**", "\t", "1. ", "> ", "~~~", "\u2028", "\x00", "{", ","]
awkward = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('"Bug #12"', "Bug #12"),
        ("Bug #12", "Bug"),
        ("'it''s'", "it's"),
        ("[[P: a, b#c]]", "[[P: a, b#c]]"),
        ("[[a]], [[b]]", "[[a]], [[b]]"),
        ("[[[a]], [[b]]]", ["[[a]]", "[[b]]"]),
        ("[a, 'b, c']  # why", ["a", "b, c"]),
        ("\n- a\n- [[b]]", ["a", "[[b]]"]),
        (">\n  folded\n  text", "folded text"),
        ("007", "007"),
        ("no", "no"),
        ("null", ""),
        ("  # nothing", ""),
        ("{{date}}", "{{date}}"),
    ],
)
def test_values_are_read_as_they_were_meant(written, value):
    front = frontmatter.read(f"---\nkey: {written}\nkey: later\nafter: x\n---\n")
    assert (front.fields["key"].value, front.get("after"), front.problem) == (value, "x", "")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("---\ntitle: a: b\nstatus: done\n---\n# T\n", "line 2 (title)"),
        ("---\nrepos: [a\nstatus: done\n---\n# T\n", "line 2 (repos)"),
        ("---\nstatus:done\n---\n# T\n", "line 2 (status)"),
        ("---\nstray words\nstatus: done\n---\n# T\n", "line 2"),
        ("---\nstatus: done\n# T\n", "no closing ---"),
    ],
)
def test_broken_frontmatter_is_named_and_the_rest_still_works(text, problem):
    document = Document(text)
    assert problem in document.front.problem
    assert (document.front.get("status"), document.h1.title) == ("done", "T")
    assert edit.set_fields(text, {"status": "active"}).replace(" ", "") == text.replace(
        "done", "active"
    ).replace(" ", "")


def test_an_edit_of_fields_keeps_comments_order_line_ends_and_list_style():
    text = "\ufeff---\r\n# why\r\nStatus: 'a'  # c\r\nlinear:  # d\r\ntags:\r\n  - x\r\ngone:\r\n- y\r\n---\r\nbody"
    new = edit.set_fields(text, {"status": "b", "linear": "L-1", "tags": ["x", "z"], "gone": None, "n": "7"})
    assert new == (
        '\ufeff---\r\n# why\r\nStatus: b  # c\r\nlinear: L-1  # d\r\ntags:\r\n  - x\r\n  - z\r\nn: "7"\r\n---\r\nbody'
    )


@given(awkward)
def test_any_value_is_valid_yaml_for_that_very_text(value):
    text = edit.set_fields("# T\n", {"key": value or "x", "list": [value, "z"]})
    assert yaml.safe_load(text.removeprefix("---\n").removesuffix("---\n# T\n")) == {
        "key": value or "x",
        "list": [value, "z"],
    }
    assert Document(text).front.problem == ""


def test_code_quotes_and_lists_hold_no_sections_and_code_no_links():
    document = Document(
        "é🟢\udcff\n## work Log:\n- a [[x#h|y]] `[[n]]`\n  ## nested\n\n"
        "> ## quoted\n~~~\n## code [[n]]\n~~~\n### Sub\n## End"
    )
    assert [section.title for section in document.sections] == ["work Log:", "Sub", "End"]
    assert document.body(document.section("Work log")).endswith("~~~\n### Sub")
    assert [link.target for link in document.links()] == ["x"]


def test_cells_keep_escaped_bars_and_link_labels():
    document = Document("## T\n| a | b |\n|:-|-:|\n| [[x|y]] | p\\|q |\n\n| late | |\n")
    rows = [row.cells for row in document.rows(document.section("T")) if not row.is_head]
    assert rows == [["[[x|y]]", "p|q"], ["late", ""]]


@given(awkward)
def test_no_text_gets_out_of_its_item_or_cell(words):
    words = writing.clean(words) or "x"
    text = edit.append("## A\n- first\n\n## B\n| a | b |\n|---|---|\n", "A", edit.item(words))
    document = Document(edit.append(text, "B", edit.row([words, "end"])))
    assert [section.title for section in document.sections] == ["A", "B"]
    assert len(document.items(document.section("A"))) == 2
    assert [len(row.cells) for row in document.rows(document.section("B"))] == [2, 2, 2]


def test_nothing_is_added_where_an_open_fence_would_swallow_it():
    for title in ("A", "B"):
        with pytest.raises(ClewError, match="never closed"):
            edit.append("## A\n```\ncode\n", title, "- x")


@pytest.mark.parametrize(
    "written",
    [
        "Last: a · Next: b · Open: c",
        "**Last:** a\n**Next:** b\n**Open**: c",
        "- last: a\n- NEXT: b\n- Open: c\n\nA remark.",
        "Last: a | Next: b | Open: c",
        "a\nNext: b\nOpen: c",
    ],
)
def test_a_bookmark_keeps_its_layout(written):
    text = f"## Bookmark\n{written}\n\n## Pinned\n"
    assert bookmark.read(Document(text)) == ("a", "b", "c")
    assert bookmark.write(text, {"next": "z"}, ()) == text.replace(" b", " z")


@given(awkward, awkward, awkward)
def test_a_bookmark_says_what_was_saved(last, next_step, still_open):
    values = [writing.clean_line(each.replace("\\", "")) for each in (last, next_step, still_open)]
    text = bookmark.write("## Bookmark\n\n## Pinned\n", dict(zip(bookmark.LABELS, values, strict=True)), ())
    assert list(bookmark.read(Document(text))) == values


@pytest.mark.parametrize(
    ("next_step", "still_open", "finished"),
    [
        ("none", "", True),
        ("Shipped.", "whether it holds", True),
        ("nothing left — merged in #4", "", True),
        ("", "https://example.com/pull/4, SHOP-12", True),
        ("", "", False),
        ("none yet", "", False),
        ("done, then deploy", "", False),
        ("done - deploy to prod", "", False),
        ("done — nothing left", "", True),
        ("none (all merged now, see PR #12)", "", True),
        ("Nothing (blocked on a review), then merge", "", False),
        ("nothing (until the review is in)", "", False),
        ("Done - backend. To come: the UI", "", False),
        ("finish the tests", "SHOP-12", False),
        ("", "does SHOP-12 block this?", False),
    ],
)
def test_only_a_plain_statement_finishes_a_session(next_step, still_open, finished):
    assert bookmark.is_finished(next_step, still_open) == finished


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-14T15:30:00Z",
        "2026-03-14T17:30+02:00",
        "2026/3/14 15:30",
        "14.03.2026 15:30",
        "3/14/2026 3:30 PM",
        "March 14th, 2026 3:30pm",
        "Sat, 14 Mar 2026 15:30:00 +0000",
        "Sat Mar 14 15:30:00 UTC 2026",
    ],
)
def test_dates_are_read_in_their_usual_spellings(written):
    assert fields.parse_date(written) == fields.parse_date("2026-03-14 15:30") is not None


@pytest.mark.parametrize("written", ["01/02/2026", "", "soon", "{{date}}", "2026-13-45", "1" * 400])
def test_an_unclear_date_is_not_guessed(written):
    assert fields.parse_date(written) is None
