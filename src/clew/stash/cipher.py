"""age, as a stream: plaintext comes from memory and goes to memory, a little at a time."""

import io
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyrage

from clew.errors import ClewError
from clew.stash import identities
from clew.stash.identities import Identity

Sink = Callable[[bytes], object]


class _Ends:
    """The file that pyrage reads and writes. It rewords some errors and drops others, so they are kept here."""

    def __init__(self, sink: Sink, chunks: Iterable[bytes] = ()) -> None:
        self._sink, self._chunks, self._current = sink, filter(None, chunks), io.BytesIO()
        self._error: BaseException | None = None

    def read(self, size: int) -> bytes:
        if data := self._current.read(size):
            return data
        self._current = io.BytesIO(self._guarded(next, self._chunks, b""))
        return self._current.read(size)

    def write(self, data: bytes) -> int:
        self._guarded(self._sink, data)
        return len(data)

    def flush(self) -> None:
        """The sink's owner does."""

    def raise_any_error(self) -> None:
        if self._error:
            raise self._error

    def _guarded(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except BaseException as error:
            self._error = self._error or error
            raise


def encrypt(chunks: Iterable[bytes], sink: Sink, public_keys: Sequence[str]) -> None:
    ends = _Ends(sink, chunks)
    try:
        pyrage.encrypt_io(ends, ends, [identities.recipient(key) for key in public_keys])
    finally:
        ends.raise_any_error()


def decrypt(file: io.BufferedReader, sink: Sink, keys: Sequence[Identity], name: str) -> None:
    ends = _Ends(sink)
    try:
        pyrage.decrypt_io(file, ends, [key.secret for key in keys])
    except (pyrage.DecryptError, OSError) as error:
        if "No matching keys" in str(error):
            tried = ", ".join(key.public_key for key in keys)
            raise ClewError(
                f"wrong key: {name} was not encrypted to {tried}. The stash's AGENTS.md names its recipients, "
                "and `clew stash key` records where one of their keys is"
            ) from None
        raise ClewError(f"{name} is truncated or damaged ({error})") from None
    finally:
        ends.raise_any_error()
