"""Running a target's commands, in this process for speed, on damaged copies of its files."""

import shutil
import signal
from contextlib import contextmanager
from random import Random

from clew import files
from clew.cli import failures, parser
from clew.here import Here

CPU_SECONDS = 3


class Hang(BaseException):
    """Not an Exception, so that nothing in clew can catch it."""


class Fuzzer:
    def __init__(self, home, make_target):
        self.home, self.repo = home, home.repo("shop")
        shutil.rmtree(self.repo / ".git/hooks", ignore_errors=True)  # most of the files that each case copies
        self.target = make_target(home, self.repo)
        self.pristine = shutil.copytree(home.path, home.path.with_name("pristine"))
        # Commands that turned down even the sound files would test nothing.
        replies = [reply for step in self.target.steps if (reply := self.take(step))]
        assert sum(bool(reply.code) for reply in replies) <= self.target.refusals, replies

    def damage(self, case):
        """Put the home back as it was, but for one file, which is returned."""
        random = Random(case)
        for child in self.home.path.iterdir():
            shutil.rmtree(child) if child.is_dir() else child.unlink()
        shutil.copytree(self.pristine, self.home.path, dirs_exist_ok=True)
        path = random.choice(self.target.files)
        path.write_bytes(self.target.mutate(random, path.read_bytes()))
        return path

    def run(self):
        """A refusal is a good answer. Any exception is a fault."""
        for step in self.target.steps:
            with _time_box():
                self.take(step)

    def take(self, step):
        if callable(step):
            step()
            return None
        words = [str(word) for word in step]
        reply = failures.caught(lambda: parser.run(words, Here(str(self.repo))))
        files.encode(reply.text)
        assert "an argument or" not in reply.warning, "the file's fault was blamed on an argument"
        return reply


@contextmanager
def _time_box():
    def give_up(*_):
        raise Hang(f"still running after {CPU_SECONDS} s of processor time")

    before = signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
