"""Reading and safely changing files. Text keeps its BOM, line ends and even invalid bytes."""

import fcntl
import os
import stat
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from clew import settings
from clew.errors import ClewError

MAX_TEXT_BYTES = 16 << 20
EDIT_ATTEMPTS = 50


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def read(path: str) -> str:
    # Without O_NONBLOCK, opening a named pipe would wait for ever.
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
        facts = os.fstat(file.fileno())
        if not stat.S_ISREG(facts.st_mode):
            raise ClewError(f"{path} is not a regular file")
        if facts.st_size > MAX_TEXT_BYTES:
            raise ClewError(f"{path} is larger than the limit of {MAX_TEXT_BYTES >> 20} MiB")
        return decode(file.read())


def read_if_present(path: str) -> str | None:
    try:
        return read(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_within(path: str, folder: str) -> bool:
    """Compares the spellings; pass real paths where links matter."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def contained(root: str, *parts: str) -> str:
    """The path of `parts` under `root`, refused if a link or `..` would lead elsewhere."""
    path = os.path.join(root, *parts)
    if not is_within(os.path.realpath(path), os.path.realpath(root)):
        raise ClewError(f"{path} leads outside {root}")
    return path


def unlinked(root: str, *parts: str) -> str:
    """The path of `parts` under a real `root`. Whoever can commit could aim a link anywhere, so none may be on it."""
    path = os.path.join(root, *parts)
    if os.path.realpath(path) != path:
        raise ClewError(f"{path} is, or lies behind, a symbolic link, which clew does not follow there")
    return path


@contextmanager
def flocked(path: str, wait: float) -> Iterator[None]:
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    deadline = time.monotonic() + wait
    with open(path, "ab") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise ClewError(f"another clew process has held {path} for {wait:g} s") from None
                time.sleep(0.002)
        yield


_held: set[str] = set()


@contextmanager
def locked(path: str, wait: float = 60) -> Iterator[None]:
    """Keep clew's other processes from changing `path`, a file or a folder. May be nested."""
    # A fixed set of lock files cannot grow without bound, and two paths sharing one only costs a wait.
    name = f"{zlib.crc32(os.fsencode(os.path.realpath(path))) % 65536:04x}"
    if name in _held:
        yield
        return
    with flocked(os.path.join(settings.data_dir(), "locks", name), wait):
        _held.add(name)
        try:
            yield
        finally:
            _held.remove(name)


def write(
    path: str, data: str | bytes, mode: int = 0o666, only_if: Callable[[], bool] = lambda: True
) -> bool:
    """Replace the file atomically, keeping its mode and any link to it. `mode` is for a new file."""
    path = os.path.realpath(path)
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".clew-{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), stat.S_IMODE(os.stat(path).st_mode))
            file.write(encode(data) if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        if not only_if():
            return False
        os.replace(draft, path)
        return True
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def edit(path: str, change: Callable[[str], str], create: bool = False, mode: int = 0o666) -> bool:
    """Apply `change` to the file's text, and say whether that altered it.

    Editors take no lock, so the text is compared again just before the rename, and `change` runs again if
    it moved. With `create`, a missing file reads as empty.
    """
    current = read_if_present if create else read
    with locked(path):
        for _ in range(EDIT_ATTEMPTS):
            before = current(path)
            after = change(before or "")
            if after == before:
                return False
            if write(path, after, mode, only_if=lambda: current(path) == before):  # noqa: B023
                return True
    raise ClewError(f"{path} keeps changing while clew edits it; try again")
