"""Whether notes have changed, and no session has, since the last time that this was asked."""

import os
from contextlib import suppress

from clew import settings
from clew.vault import notes
from clew.vault.catalog import SESSION_FILE
from clew.vault.registry import Vault


def is_due(vaults: list[Vault]) -> bool:
    if not os.path.exists(vaults[0].path(vaults[0].home)):
        return False
    stamp = os.path.join(settings.folder_from("XDG_CACHE_HOME", "~/.cache"), "vaultmem", "nudge-stamp")
    if os.environ.get("CLEW_HOME"):
        stamp = os.path.join(settings.cache_dir(), "nudge-stamp")
    since = _mtime(stamp)
    with suppress(OSError):
        os.makedirs(os.path.dirname(stamp), exist_ok=True)
        with open(stamp, "a"):
            os.utime(stamp)
    if not since:
        return False
    paths = (f"{vault.root}/{path}" for vault in vaults for path in notes.among(notes.walk(vault)))
    changed = [path for path in paths if _mtime(path) > since]
    return bool(changed) and not any(path.endswith("/" + SESSION_FILE) for path in changed)


def _mtime(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
