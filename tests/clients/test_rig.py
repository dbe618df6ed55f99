"""The rig itself, without clew: when these fail, a client or its driver is at fault."""

import pytest

pytestmark = pytest.mark.clients


def test_programs_have_no_network_but_loopback(home):
    interfaces = home.run("cat", "/proc/net/dev").stdout.splitlines()[2:]
    assert [line.split(":")[0].strip() for line in interfaces] == ["lo"]


def test_a_driver_edits_writes_runs_and_resumes(bare_client, repo):
    client = bare_client
    client.run(
        "Rename the shop",
        client.edit("README.md", "# shop", "# store"),
        client.write("price.py", "PRICE = 1\n"),
        client.shell("expr 6 '*' 7000001; exit 3"),
    )
    assert (repo / "README.md").read_text() == "# store\n"
    assert (repo / "price.py").read_text() == "PRICE = 1\n"
    assert "42000006" in client.run("Once more", resume=client.latest()).requests[0].text


def test_a_crash_leaves_the_transcript_and_no_client(bare_client, home):
    bare_client.crash("Multiply", bare_client.shell("expr 6 '*' 7000001"), once_written="42000006")
    assert [program.returncode for program in home.started][-1] == -9
