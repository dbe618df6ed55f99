"""A person's machine with a clone of the project, and what the tests look at there."""

import os
import shutil
from pathlib import Path

import pyrage
import pytest

from tests.agents import Claude

SHELF = "docs/session-stash"
# Said in the conversation and written in its files, so it shows wherever plaintext leaks.
MARKER = "marmalade"
needs_age = pytest.mark.skipif(not shutil.which("age"), reason="age is not installed")


class Machine:
    def __init__(self, home, repo, open_terminal):
        self.home, self.repo, self.open_terminal = home, repo, open_terminal
        self.shelf = repo / SHELF

    def git(self, *args):
        return self.home.git(self.repo, *args)

    def stash(self, *args, **options):
        return self.home.clew("stash", *args, cwd=self.repo, **options)

    def json(self, *args, **options):
        return self.home.json("stash", *args, cwd=self.repo, **options)

    def write(self, name, content):
        return self.home.write(self.repo / name, content)

    def commit(self, files):
        for name, content in files.items():
            self.write(name, content)
        self.git("add", "--", *files)
        self.git("commit", "-qm", "Change files", "--", *files)

    def hook(self, name, script):
        path = self.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def agent(self, kind=Claude, **options):
        agent = kind(self.open_terminal(home=self.home), self.repo, **options)
        agent.start()
        return agent

    def worker(self):
        """An agent in the middle of some work."""
        agent = self.agent()
        agent.ask(f"Fix the rounding of {MARKER} prices in the cart")
        agent.edit("cart.py", f"def total():\n    return round({MARKER}, 2)\n")
        agent.shell("pytest tests/test_cart.py", f"E   AssertionError: {MARKER} costs 3.01", code=1)
        agent.say("The total is still a cent off.")
        return agent

    def folder(self, slug="fix-cart"):
        (found,) = self.shelf.glob(f"**/*-{slug}")
        return found

    def state(self):
        """All that a command which fails must leave as it was."""
        return files_in(self.repo), self.git("ls-files", "--stage"), self.git("for-each-ref")

    def leaks(self):
        """Where the marker is, apart from the files that the agent wrote."""
        objects = self.home.run("git", "cat-file", "--batch-all-objects", "--batch", cwd=self.repo).stdout
        paths = [path for folder in (self.repo / "docs", self.repo / ".git") for path in folder.rglob("*")]
        found = [path for path in paths if path.is_file() and MARKER.encode() in path.read_bytes()]
        return found + ["git's objects"] * (MARKER in objects)


class Key:
    def __init__(self, path):
        self.path, self.identity = path, pyrage.x25519.Identity.generate()
        self.public = str(self.identity.to_public())
        path.write_text(f"# public key: {self.public}\n{self.identity}\n")

    def read(self, path):
        return pyrage.decrypt(path.read_bytes(), [self.identity])

    def write(self, path, plaintext):
        path.write_bytes(pyrage.encrypt(plaintext, [self.identity.to_public()]))


def files_in(folder, without=(".git",)):
    """Each file's bytes and whether it is executable, or a link's target."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if name.parts[0] not in without and (path.is_symlink() or path.is_file()):
            found[name] = (
                os.readlink(path) if path.is_symlink() else (path.read_bytes(), os.access(path, os.X_OK))
            )
    return found


def work_in(folder: Path):
    return files_in(folder, without=(".git", "docs"))
