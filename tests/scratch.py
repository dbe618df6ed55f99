"""A scratch home, and the doors into clew from it."""

import json
import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent
REAL_FILES = CHECKOUT.parent / "shared" / "data" / "real-files.tar.xz"
CLEW = str(Path(sys.executable).with_name("clew"))
# The environment as it was before any test cleared it, for finding tools and reaching package caches.
OUTER_ENV = dict(os.environ)


class Home:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True)
        self.data = path / ".local/share/clew"
        self.vault = self.data / "vault"
        self.env = {
            "HOME": str(path),
            "PATH": os.pathsep.join([str(Path(CLEW).parent), "/usr/local/bin", "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
            "HF_HUB_OFFLINE": "1",
        }
        self.write(
            ".gitconfig", "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        )

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *argv, cwd=None, stdin="", env=None, code=0):
        """Run a program, and insist on its exit code unless `code` is None."""
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=cwd or self.path,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=120,
        )
        assert code in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def clew(self, *args, **options):
        return self.run(CLEW, *args, **options)

    def json(self, *args, **options):
        return json.loads(self.clew("--format", "json", *args, **options).stdout)

    def git(self, repo, *args):
        return self.run("git", *args, cwd=repo).stdout.strip()

    def repo(self, name, remote=None):
        path = self.write(f"{name}/README.md", f"# {name}\n").parent
        self.git(path, "init", "-q")
        self.git(path, "add", ".")
        self.git(path, "commit", "-qm", "Begin")
        if remote:
            self.git(path, "remote", "add", "origin", remote)
        return path
