import pytest

from tests.scratch import CHECKOUT

pytestmark = pytest.mark.clients


@pytest.mark.parametrize(
    ("name", "install"),
    [
        ("claude", "install"),
        ("codex", "add"),
        ("copilot", "install"),
    ],
)
def test_the_plugin_alone_briefs_and_with_setup_briefs_once(home, connect, name, install):
    client = connect(name)
    home.run(client.program, "plugin", "marketplace", "add", CHECKOUT, env=client.env)
    home.run(client.program, "plugin", install, "clew@clew", env=client.env)
    client.after_setup()
    client.run("Mend the till", client.write("till.py", "x = 1\n"))
    alone = client.run("Carry on").requests[0]
    assert "till.py" in alone.recalled
    assert "clew-session" in alone.text
    client.setup()
    client.run("Mend the scales", client.write("scales.py", "x = 1\n"))
    both = client.run("Go on").requests[0]
    assert "scales.py" in both.recalled
    assert both.text.count("[/clew:data]") == alone.text.count("[/clew:data]") == 1
