"""The first cases of each target. `scripts/fuzz` goes on from them for as long as it is asked to."""

import sys

import pytest

from tests.limits import fuzzing
from tests.limits.targets import TARGETS, Target
from tests.scratch import CHECKOUT


@pytest.mark.parametrize("name", TARGETS)
def test_a_damaged_file_is_read_or_refused_without_a_crash_or_a_hang(home, name):
    fuzzer = fuzzing.Fuzzer(home, TARGETS[name])
    for case in range(20):
        print(f"scripts/fuzz {name} --seed {case} --seconds 0")
        fuzzer.damage(case)
        fuzzer.run()


def test_a_reader_that_never_ends_is_caught(home, monkeypatch):
    path = home.write("file", "sound")

    def read():
        while path.read_bytes() != b"sound":
            pass

    monkeypatch.setattr(fuzzing, "CPU_SECONDS", 0.1)
    fuzzer = fuzzing.Fuzzer(home, lambda *_: Target([path], [read], lambda random, data: b"damaged"))
    fuzzer.damage(0)
    with pytest.raises(fuzzing.Hang):
        fuzzer.run()


def test_the_script_runs_a_target_and_a_transcript_that_it_is_given(home, repo):
    path = TARGETS["pi"](home, repo).files[0]
    before = path.read_bytes()
    done = home.run(sys.executable, CHECKOUT / "scripts/fuzz", "redactor", path, "--seconds", 0)
    assert done.stdout == f"redactor: 1 cases\n{path}: 1 cases\n"
    assert path.read_bytes() == before
