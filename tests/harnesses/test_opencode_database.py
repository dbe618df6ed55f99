"""OpenCode's database is its own, and holds credentials."""

import json
from contextlib import closing

import apsw
import pytest

from tests.agents import Claude
from tests.harnesses import samples
from tests.harnesses.journal import stored


@pytest.fixture
def path(home, repo):
    return samples.opencode(home, repo)


def change(path, script, *values):
    with closing(apsw.Connection(str(path))) as db:
        db.execute(script, values).fetchall()


def test_reading_changes_nothing_and_leaves_nothing(home, path):
    before = path.read_bytes()
    home.clew("ingest")
    assert stored(home, "request") == [samples.REQUEST]
    assert {each: each.read_bytes() for each in path.parent.iterdir()} == {path: before}


def test_no_other_table_is_read_even_by_way_of_a_view(home, path):
    part = json.dumps({"type": "text", "text": "the provider's key"})
    view = (
        "DROP TABLE part; CREATE VIEW part AS SELECT 1 AS id, 0 AS message_id, value AS data FROM credential"
    )
    change(path, f"INSERT INTO credential VALUES (?); {view}", part)
    assert "credential.value is prohibited" in home.clew("ingest", code=1).stderr
    assert stored(home, "request") == []


def test_rows_that_change_while_opencode_runs_are_read_again(home, path):
    with closing(apsw.Connection(str(path))) as opencode:
        opencode.execute(
            "DELETE FROM message WHERE id = 3; UPDATE part SET data = replace(data, 'completed', 'running')"
        )
        opencode.execute("UPDATE part SET data = replace(data, 'running', 'completed') WHERE message_id = 1")
        home.clew("ingest")
        assert stored(home, "command", "status") == [None]
        assert home.json("ingest")["bytes"] == 0
        opencode.execute("UPDATE part SET data = replace(data, 'running', 'completed')")
        home.clew("ingest")
        assert stored(home, "command", "status") == [3]


def test_a_session_larger_than_a_batch_is_read_whole(home, path):
    part = json.dumps({"type": "reasoning", "text": "x" * 3_000_000})
    change(path, "INSERT INTO part VALUES (9, 1, ?)", part)
    assert 3_000_000 < home.json("ingest")["bytes"] < 3_002_000
    assert (stored(home, "command", "status"), stored(home, "reply")) == ([3], [samples.REPLY])
    assert home.json("ingest")["bytes"] == 0


def test_a_row_that_is_not_understood_is_counted_and_the_rest_are_read(home, path):
    change(path, "UPDATE part SET data = '{' WHERE message_id = 1")
    assert home.json("ingest")["misread"] == 1
    assert stored(home, "reply") == [samples.REPLY]


def test_a_damaged_database_is_named_and_costs_no_other_agent_its_brief(home, repo, path, terminal):
    path.write_bytes(path.read_bytes()[:100] + b"\xff" * 9000)
    earlier = Claude(terminal(), repo)
    earlier.ask("Tidy up the imports of the shop")
    assert "Tidy up the imports" in Claude(terminal(), repo).start()
    assert f"cannot read {path}" in home.clew("ingest", code=1).stderr


def test_another_programs_database_is_refused(home):
    change(home.path / "other.db", "CREATE TABLE things (name)")
    assert "is not OpenCode's database" in home.clew("brief", "--transcript", "other.db", code=1).stderr
