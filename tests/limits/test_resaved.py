"""Files that went through an editor, a web page or `jq` on their way to clew."""

import json

import pytest

from tests.harnesses import samples
from tests.limits.targets import WRITERS
from tests.records.samples import BLOCKER, day, record


def brief(home, path, **options):
    return home.clew("brief", "--all", "--transcript", path, **options)


@pytest.mark.parametrize("order", [sorted, reversed])
@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_the_order_of_a_transcripts_keys_changes_nothing(home, repo, write, order):
    path = write(home, repo)
    clean, text = brief(home, path).stdout, path.read_text()
    sources = [text] if write in samples.DOCUMENTS else text.splitlines()
    path.write_text(
        samples.lines(
            json.loads(each, object_pairs_hook=lambda pairs: dict(order(pairs))) for each in sources
        )
    )
    assert brief(home, path).stdout == clean


@pytest.mark.parametrize("write", samples.STREAMS)
def test_a_transcript_whose_lines_end_in_cr_is_refused(home, repo, write):
    path = write(home, repo)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r"))
    assert f"{path} end in CR alone" in brief(home, path, code=1).stderr


def test_a_part_with_no_text_does_not_cost_the_calls_beside_it(home, repo):
    message = samples.pi_message(
        6, "assistant", {"type": "text", "text": None}, samples.pi_call("write", path="b.py")
    )
    assert "- b.py" in brief(home, samples.pi(home, repo, message)).stdout


def test_a_no_break_space_after_a_mark_is_a_space(home, repo):
    pasted = record().replace("## ", "##\xa0").replace("\n- ", "\n-\xa0")
    home.write(repo / f".chamnan/sessions/{day()}-cart.md", pasted)
    assert f"\n- {BLOCKER}\n" in home.clew("brief", cwd=repo).stdout
