"""However a settings file is spelled, clew's entries go in and come out again without a byte changed."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew.harnesses.protocol import Entry
from clew.upkeep import entries
from clew.upkeep.entries import Document

HOOK = {"hooks": [{"command": "/opt/é/clew hook claude"}]}
SERVER = {"command": "clew", "args": ["mcp"], "env": {"A": "1"}}
IN_JSON = [
    Entry("a.json", ("version",), 1),
    Entry("a.json", ("hooks", "Stop"), HOOK, in_list=True),
    Entry("a.json", ("hooks", "Start"), HOOK, in_list=True),
    Entry("a.json", ("servers", "clew"), SERVER),
]
IN_TOML = [Entry("a.toml", ("servers", "clew"), SERVER)]


def round_trip(text, ours):
    path = ours[0].path
    found = entries.origin(path, text, ours)
    connected = entries.reconcile(path, text, ours, ours, found)
    assert Document(path, connected).data["servers"]["clew"] == SERVER
    assert entries.reconcile(path, connected, ours, ours, found) == connected
    assert entries.reconcile(path, connected, ours, [], found) == text
    return connected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n",
        "{}",
        "\ufeff{ }\r\n",
        '{"a":1}',
        '{\n\t"hooks": {},\n\t"servers": {\n\t}\n}',
        '{\r\n  "url": "http://a/*b*/", // why\r\n  "hooks": {"Stop": []}\r\n}\r\n',
        '{\n  "hooks": {\n    // "Stop": [],\n  },\n}\n',
        '{\n  "version": 2, /* a, b */\n  "z": "caf\udce9" // last  \n}\n',
        '{"hooks": 1, "hooks": {}}',
    ],
)
def test_json(text):
    round_trip(text, IN_JSON)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n\n",
        "# only a comment",
        "a = 1",
        "a = 1\n\n\n",
        "\ufeffa = 1\r\n[b]\r\nc = '''x\r\ny'''\r\n",
        "a = 1\r\nb = 2\n",
        "[servers]\n",
        "[servers]\n# none yet\n\n[b]\n",
        "[servers.x]\na = 1\n",
        "[servers.x]\na = 1\n\n# next\n[b]\n[servers.y]\n[[c]]\nd = 1\n# end\n",
        "servers.x.a = 1\n[b]\n",
        "servers = {}\n",
        "servers = {x = {a = 1}}\n",
        "servers = { x = { a = 1 } }\n",
    ],
)
def test_toml(text):
    round_trip(text, IN_TOML)


@st.composite
def spelled(draw):
    """A settings file with any space, comments and trailing commas between its tokens."""

    def gap():
        return draw(st.sampled_from(["", "", " ", "\n  ", "\r\n\t", " // a, }\n", "/* ] */", "  \n"]))

    def spell(value):
        if isinstance(value, dict):
            members = [f'"{key}"{gap()}:{gap()}{spell(inner)}' for key, inner in value.items()]
        elif isinstance(value, list):
            members = list(map(spell, value))
        else:
            return json.dumps(value)
        inside = ",".join(gap() + member + gap() for member in members)
        inside += "," * (bool(members) and draw(st.booleans())) + gap()
        return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"

    other = st.sampled_from([1, '// ,}"', [], {"k": None}])
    hooks = st.fixed_dictionaries({}, optional={"Stop": st.lists(other, max_size=2), "x": other})
    servers = st.fixed_dictionaries({}, optional={"x": other})
    data = draw(st.fixed_dictionaries({}, optional={"hooks": hooks, "servers": servers, "z": other}))
    return gap() + spell(data) + gap()


@settings(max_examples=200)
@given(spelled())
def test_json_of_any_spelling(text):
    round_trip(text, IN_JSON)


def test_an_entry_that_the_persons_own_now_rely_on_stays():
    connected = json.loads(entries.reconcile("a.json", "", IN_JSON, IN_JSON, entries.Origin()))
    connected["hooks"]["Stop"].append("mine")
    left = entries.reconcile("a.json", json.dumps(connected), IN_JSON, [], entries.Origin())
    assert json.loads(left) == {"version": 1, "hooks": {"Stop": ["mine"]}}


@pytest.mark.parametrize("first", ["", "[servers.x]\na = 1\n"])
def test_a_table_whose_parts_lie_apart_goes_whole(first):
    found = entries.origin("a.toml", first, IN_TOML)
    theirs = '\n# mine\n[projects."/a"]\ntrusted = true\n'
    text = entries.reconcile("a.toml", first, IN_TOML, IN_TOML, found) + theirs
    text += '\n[servers.clew.tools.save]\nmode = "approve"\n\n# last\n[tui]\n'
    assert entries.reconcile("a.toml", text, IN_TOML, [], found) == f"{first}{theirs}\n# last\n[tui]\n"
