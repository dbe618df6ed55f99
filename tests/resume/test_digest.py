"""What the brief picks out of written code and printed output."""

from types import SimpleNamespace

import pytest

from tests.agents import Claude


@pytest.fixture
def agent(home, repo):
    return Claude(SimpleNamespace(home=home), repo)


def brief(home, agent):
    return home.clew("brief", "--all", "--transcript", agent.path).stdout


@pytest.mark.parametrize(
    ("code", "is_function"),
    [
        ("const cartTotal = (items) => sum(items)", True),
        (
            "export const cartTotal = async (\n  items: Item[],\n  tax = rate(),\n): Promise<number> => {",
            True,
        ),
        ("const cartTotal = ({\n  items,\n}) => {", True),
        ("const cartTotal = (\n  net + tax\n)\nconst id = (x) => x", False),
        ("const cartTotal = (items ?? []).map((item) => item.price)", False),
        ("const cartTotal = (items.reduce((a, b) => a + b))", False),
    ],
)
def test_a_constant_is_a_symbol_only_if_it_is_a_function(home, agent, code, is_function):
    agent.edit("cart.ts", code)
    assert ("cart.ts: cartTotal" in brief(home, agent)) == is_function


def test_the_frames_of_a_progress_bar_are_no_error_lines(home, agent):
    agent.shell("make build", "Fetching 10%\rFetching 50%\rFetching 100%\r\nno space left\r\n", code=2)
    assert "(exit 2)\n  no space left\n  Fetching 100%\nRan" in brief(home, agent)


def test_a_path_stays_absolute_where_the_folder_is_unknown(home, agent):
    agent.cwd = ""
    agent.tool("Write", {"file_path": "/srv/shop/cart.py", "content": ""}, "File written")
    assert "- /srv/shop/cart.py" in brief(home, agent)
