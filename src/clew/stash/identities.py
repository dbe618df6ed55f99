"""Secret keys: fetching them from where the person keeps them, and telling their public halves."""

import base64
import os
import re
import subprocess
from typing import Any, NamedTuple

import pyrage

from clew import files, text
from clew.errors import ClewError
from clew.redact import redact

KINDS = ("file", "variable", "command")
# Long enough to unlock a password manager.
COMMAND_SECONDS = 120
_SSH_KEY = r"(?s)-----BEGIN OPENSSH PRIVATE KEY-----(.*?)-----END OPENSSH PRIVATE KEY-----"
_SSH_MAGIC = b"openssh-key-v1\0"


class Source(NamedTuple):
    kind: str  # one of KINDS
    where: str


class Identity(NamedTuple):
    public_key: str
    secret: Any  # as pyrage takes it


def fetch(source: Source) -> list[Identity]:
    """No error quotes what was fetched."""
    secret = _secret_text(source)
    try:
        found = [_age_identity(key) for key in re.findall(r"(?m)^[^#\n]*?(AGE-SECRET-KEY-1\w+)", secret)]
        found += [_ssh_identity(key) for key in re.finditer(_SSH_KEY, secret)]
    except (pyrage.IdentityError, ValueError):
        raise ClewError(
            f"the key from the {source.kind} {redact(source.where)} is damaged, has a passphrase, or is an SSH key "
            "other than Ed25519 and RSA. For one with a passphrase, give a --command that prints it unlocked"
        ) from None
    if not found:
        raise ClewError(f"the {source.kind} {redact(source.where)} gives no age or OpenSSH secret key")
    return found


def generate() -> Identity:
    return _age_identity(str(pyrage.x25519.Identity.generate()))


def recipient(public_key: str) -> Any:
    try:
        return (pyrage.x25519 if public_key.startswith("age1") else pyrage.ssh).Recipient.from_str(public_key)
    except pyrage.RecipientError:
        shown = text.shorten(redact(public_key), 80)
        raise ClewError(f"{shown!r} is not an age1…, ssh-ed25519 or ssh-rsa public key") from None


def _secret_text(source: Source) -> str:
    if source.kind == "variable":
        if not os.environ.get(source.where):
            raise ClewError(f"the variable {redact(source.where)} is not set where clew runs")
        return os.environ[source.where]
    if source.kind == "command":
        return _output_of(source.where)
    try:
        return files.read(os.path.expanduser(source.where))
    except OSError as error:
        raise ClewError(f"cannot read the key file {redact(source.where)}: {error.strerror}") from None


def _output_of(command: str) -> str:
    try:
        # In the home, so that no relative name in the command finds a program of the repository's.
        done = subprocess.run(
            command,
            shell=True,
            cwd=os.path.expanduser("~"),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ClewError(f"the key's command took more than {COMMAND_SECONDS} s") from None
    if done.returncode:
        said = text.shorten(redact(files.decode(done.stderr)), 300)
        raise ClewError(f"the key's command failed with exit code {done.returncode}: {said}")
    return files.decode(done.stdout)


def _age_identity(key: str) -> Identity:
    secret = pyrage.x25519.Identity.from_str(key)
    return Identity(str(secret.to_public()), secret)


def _ssh_identity(key: re.Match[str]) -> Identity:
    """pyrage does not give an SSH key's public half, but the file carries it in the clear."""
    secret = pyrage.ssh.Identity.from_buffer(files.encode(key[0] + "\n"))
    rest = base64.b64decode(key[1]).removeprefix(_SSH_MAGIC)
    for _ in ("cipher", "key derivation", "its options"):
        _, rest = _ssh_string(rest)
    public, _ = _ssh_string(rest[4:])  # after the number of keys
    return Identity(f"{_ssh_string(public)[0].decode()} {base64.b64encode(public).decode()}", secret)


def _ssh_string(data: bytes) -> tuple[bytes, bytes]:
    end = 4 + int.from_bytes(data[:4])
    return data[4:end], data[end:]
