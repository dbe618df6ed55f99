"""Handing over text that earlier conversations and notes hold."""

import os

from clew import text
from clew.here import Here


def as_data(here: Here, recalled: str) -> str:
    """Fenced for an agent. A person at a terminal needs no telling that it is not an order."""
    return text.fence(recalled) if recalled and (here.over_mcp or not os.isatty(1)) else recalled
