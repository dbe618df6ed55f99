"""The name that clew was called by."""

import os
import sys


def name() -> str:
    """Scripts that reach clew through a link named vaultmem look for that name in what it prints."""
    return "vaultmem" if os.path.basename(sys.argv[0]) == "vaultmem" else "clew"
