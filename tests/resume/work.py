"""A stretch of unfinished work, and how to tell that a brief holds it."""


def do(conversation, topic="cart"):
    conversation.ask(f"Make the {topic} round its totals correctly")
    conversation.edit(f"src/{topic}.py", f"def round_{topic}_total(amount):\n    return amount\n")
    conversation.shell(
        f"pytest tests/test_{topic}.py",
        f"collected 1 item\nE   AssertionError: {topic} is off by a cent\n",
        code=1,
    )
    return conversation


def holds(brief, topic="cart"):
    facts = (
        f"Make the {topic} round its totals correctly",
        f"src/{topic}.py",
        f"`pytest tests/test_{topic}.py` (exit 1",
        f"AssertionError: {topic} is off by a cent",
    )
    return all(fact in brief for fact in facts)


def stored_bytes(home):
    """Everything that clew has written."""
    folders = (home.data, home.path / ".cache/clew", home.path / ".config/clew")
    return b"".join(path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file())
