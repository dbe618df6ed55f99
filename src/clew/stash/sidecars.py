"""Writing a stash's files, and opening them again with every one of them checked."""

import hashlib
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from clew import files
from clew.errors import ClewError
from clew.git import Repo
from clew.redact import findings
from clew.stash import cipher, keys, refs, shelf
from clew.stash.identities import Identity
from clew.stash.shelf import FILE_MAP, GIT_TAG, MANIFEST, PATCH, RESUME, TRANSCRIPT, Stash
from clew.stash.tiers import Tail

REQUIRED = (RESUME, TRANSCRIPT, FILE_MAP, GIT_TAG, PATCH)
SUFFIX = ".age"
FORMAT = 1
LIMITS = {TRANSCRIPT: 2 << 30, PATCH: 48 << 20, refs.ARCHIVE: refs.MAX_ARCHIVE_BYTES}
# Of all the other files together.
REST_LIMIT = refs.MAX_BYTES + (16 << 20)
ROUTER_LIMIT = 1 << 17
PLAIN = (shelf.ROUTER, shelf.TOMBSTONE, shelf.CROSS_REFERENCE)


class Intent(msgspec.Struct):
    """What a vault that lacks the session makes it from."""

    thread: str = ""
    goal: str = ""
    next: str = ""
    open: str = ""
    pinned: list[str] = []
    decisions: list[str] = []
    evidence: list[str] = []


class Manifest(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    name: str
    topic: str = ""
    created: float = 0
    session: Intent = msgspec.field(default_factory=Intent)
    conversations: list[str] = []
    patched: list[str] = []  # a hash of the path and bytes of each file that the patch writes
    supersedes: list[str] = []  # the same, of the earlier stashes whose patches this work went on from
    sha256: dict[str, str] = {}  # of each sidecar's plaintext


class Opened(NamedTuple):
    stash: Stash
    manifest: Manifest | None  # None in a stash that other tools made
    held: dict[str, bytes]  # every sidecar and ref but the transcript
    transcript: Tail
    keys: list[Identity]  # none if it is unencrypted

    @property
    def anchor(self) -> str:
        found = re.search(rb"\b[0-9a-f]{7,64}\b", self.held[GIT_TAG])
        return found[0].decode() if found else ""


class Writer:
    """With no public keys, it writes plaintext."""

    def __init__(self, folder: str, public_keys: Sequence[str]) -> None:
        self.folder, self.public_keys = folder, public_keys
        self.sha256: dict[str, str] = {}
        self.transcript = Tail()

    def add(self, name: str, chunks: Iterable[bytes]) -> None:
        path = os.path.join(self.folder, name + (SUFFIX if self.public_keys else ""))
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "xb") as file:
            if self.public_keys:
                cipher.encrypt(self._watched(name, chunks), file.write, self.public_keys)
            else:
                file.writelines(self._watched(name, chunks))
        _check_size(name, os.path.getsize(path), LIMITS.get(name, REST_LIMIT))

    def finish(self, manifest: Manifest) -> None:
        manifest.sha256 = dict(self.sha256)
        self.add(MANIFEST, [msgspec.json.format(msgspec.json.encode(manifest), indent=2), b"\n"])

    def _watched(self, name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for chunk in chunks:
            digest.update(chunk)
            if name == TRANSCRIPT:
                self.transcript.write(chunk)
            yield chunk
        self.sha256[name] = digest.hexdigest()


def check_router(text: str, path: str) -> None:
    """The scrubbing contract, as far as code can tell."""
    _check_size(path, len(text), ROUTER_LIMIT)
    if found := findings(text):
        where = ", ".join(f"{finding.kind} on line {finding.line}" for finding in found[:8])
        raise ClewError(
            f"{path} breaks the scrubbing contract: {where}. It is plaintext in git: tell the operator"
        )


def inspect(stash: Stash) -> tuple[list[str], bool]:
    """The names of the sidecars and whether they are encrypted, after the checks that need no key."""
    present = shelf.contents(stash.folder)
    if shelf.ROUTER not in present:
        raise ClewError(f"{stash.relative}/{shelf.ROUTER} is missing")
    router = files.read(os.path.join(stash.folder, shelf.ROUTER))
    check_router(router, f"{stash.relative}/{shelf.ROUTER}")
    stored = [name for name in present if name not in PLAIN]
    is_encrypted = RESUME not in stored or any(name + SUFFIX in stored for name in REQUIRED)
    suffix = SUFFIX if is_encrypted else ""
    if plain := [name for name in stored if not name.endswith(suffix)]:
        raise ClewError(
            f"{stash.relative} is encrypted but holds plaintext, which must not be committed: {plain[0]}"
        )
    for name in (*REQUIRED, *([MANIFEST] if MANIFEST in router else [])):
        if name + suffix not in stored:
            raise ClewError(f"{stash.relative}/{name}{suffix} is missing")
    sizes = {name.removesuffix(suffix): os.path.getsize(os.path.join(stash.folder, name)) for name in stored}
    for name, limit in LIMITS.items():
        _check_size(name, sizes.get(name, 0), limit)
    _check_size(stash.relative, sum(size for name, size in sizes.items() if name not in LIMITS), REST_LIMIT)
    return list(sizes), is_encrypted


def open_stash(repo: Repo, stash: Stash) -> Opened:
    """Decrypt and verify everything, in memory."""
    names, is_encrypted = inspect(stash)
    opened = Opened(stash, None, {}, Tail(), keys.for_opening(repo) if is_encrypted else [])
    sha256 = {}
    for name in names:
        whole = io.BytesIO()
        sha256[name] = stream(opened, name, opened.transcript.write if name == TRANSCRIPT else whole.write)
        if name != TRANSCRIPT:
            opened.held[name] = whole.getvalue()
    if sha256.pop(MANIFEST, None):
        opened = opened._replace(manifest=_verified(stash, opened.held[MANIFEST], sha256))
    if not opened.anchor or len(opened.held[GIT_TAG]) > 1000:
        raise ClewError(f"{stash.relative}: {GIT_TAG} does not hold a commit's hash; was it swapped?")
    if refs.ARCHIVE in opened.held:
        opened.held.update(refs.unpack(opened.held.pop(refs.ARCHIVE)))
    return opened


def stream(opened: Opened, name: str, sink: cipher.Sink) -> str:
    """Pass one stored file's plaintext to `sink`, and give its SHA-256."""
    digest = hashlib.sha256()

    def watched(chunk: bytes) -> None:
        digest.update(chunk)
        sink(chunk)

    stored = name + (SUFFIX if opened.keys else "")
    with open(os.path.join(opened.stash.folder, stored), "rb") as file:
        if opened.keys:
            cipher.decrypt(file, watched, opened.keys, f"{opened.stash.relative}/{stored}")
        while not opened.keys and (chunk := file.read(1 << 16)):
            watched(chunk)
    return digest.hexdigest()


def parse_manifest(data: bytes) -> Manifest:
    try:
        manifest = msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ClewError(
            f"{MANIFEST} is not a stash's manifest, so it was swapped or changed: {error}"
        ) from None
    if manifest.format != FORMAT:
        raise ClewError(f"the stash has format {manifest.format}, and this clew reads {FORMAT}; upgrade clew")
    return manifest


def _verified(stash: Stash, data: bytes, sha256: dict[str, str]) -> Manifest:
    manifest = parse_manifest(data)
    if manifest.name != stash.name:
        raise ClewError(
            f"{stash.relative} has the manifest of another stash: it was swapped, or the folder renamed"
        )
    for name in sorted(manifest.sha256.keys() | sha256.keys()):
        if name not in sha256:
            raise ClewError(f"{stash.relative}: {name!r} is in the manifest but missing from the folder")
        if manifest.sha256.get(name) != sha256[name]:
            raise ClewError(
                f"{stash.relative}: {name} does not match the manifest; it was swapped, changed or added"
            )
    return manifest


def _check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        shown = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise ClewError(f"{name} is larger than the limit of {shown}")
