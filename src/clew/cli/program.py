"""The name that clew was called by, and what follows from it."""

import os
import sys

from clew.errors import ClewError, UsageError


def name() -> str:
    """Scripts that reach clew through a link named vaultmem look for that name in what it prints."""
    return "vaultmem" if os.path.basename(sys.argv[0]) == "vaultmem" else "clew"


def exit_code(error: ClewError) -> int:
    """vaultmem's scripts expect 64 for a flag without its value, and 1 for any other slip."""
    if name() == "clew" or not isinstance(error, UsageError):
        return error.exit_code
    return 64 if "expected one argument" in str(error) else 1
