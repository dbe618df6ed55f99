"""Reference files. Encrypted, they travel as one archive, so that their names are hidden too."""

import io
import os
import tarfile
from collections.abc import Iterator, Sequence

from clew.errors import ClewError

ARCHIVE, FOLDER = "refs.tar", "refs/"
MAX_BYTES = 32 << 20
MAX_FILES = 1000
# Each file adds headers and padding.
MAX_ARCHIVE_BYTES = MAX_BYTES + MAX_FILES * 4096
_TOO_MUCH = f"the limit of {MAX_FILES} files and {MAX_BYTES >> 20} MiB for a stash's refs"


def gather(paths: Sequence[str]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    room = MAX_BYTES
    for given in dict.fromkeys(paths):
        for path in _files_at(given):
            # No name is hidden, since a .gitignore or .gitattributes among plain refs would steer git.
            parts = os.path.relpath(path, os.path.dirname(given)).split("/")
            name = FOLDER + "/".join(f"_{part}" if part.startswith(".") else part for part in parts)
            if not is_safe_name(name):
                raise ClewError(f"{path!r} has a character in its name that cannot be shown; rename it")
            if name in found:
                raise ClewError(f"two refs would both be called {name}; rename one, or give their folders")
            room -= os.path.getsize(path)
            if room < 0 or len(found) == MAX_FILES:
                raise ClewError(f"{given} goes over {_TOO_MUCH}")
            with open(path, "rb") as file:
                found[name] = file.read()
    return found


def is_safe_name(name: str) -> bool:
    return name.isprintable() and not {"", ".", ".."} & set(name.split("/"))


def pack(refs: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in refs.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def unpack(packed: bytes) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    room = MAX_BYTES
    try:
        with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as archive:  # never a compressed one
            for number, member in enumerate(archive):
                room -= member.size
                if room < 0 or number == MAX_FILES:
                    raise ClewError(f"{ARCHIVE} goes over {_TOO_MUCH}")
                if member.isdir():
                    continue
                if not (member.isfile() and member.name.startswith(FOLDER) and is_safe_name(member.name)):
                    raise ClewError(
                        f"{ARCHIVE} holds {member.name!r}, which is a link or leads outside {FOLDER}"
                    )
                found[member.name] = (archive.extractfile(member) or io.BytesIO()).read()
    except tarfile.TarError as error:
        raise ClewError(f"{ARCHIVE} is not a plain tar archive ({error})") from None
    return found


def _files_at(given: str) -> Iterator[str]:
    if os.path.isfile(given):
        yield given
        return
    if not os.path.isdir(given):
        raise ClewError(f"--ref {given}: no such file or folder")
    for parent, folders, names in os.walk(given):
        folders[:] = sorted(set(folders) - {".git"})
        paths = (os.path.join(parent, name) for name in sorted(names))
        yield from (path for path in paths if os.path.isfile(path) and not os.path.islink(path))
