"""What a command hands back to the door it came in by."""

from typing import Any, NamedTuple


class Reply(NamedTuple):
    text: str = ""
    data: Any = None  # printed instead of the text under --format json
    code: int = 0
    warning: str = ""  # for stderr


def jsonable(value: Any) -> Any:
    """Named tuples become objects, at any depth."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    return value


def paragraphs(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def titled(title: str, lines: list[str], indent: str = "") -> str:
    """Nothing, where there are no lines."""
    return f"\n{indent}".join([title, *lines]) if lines else ""
