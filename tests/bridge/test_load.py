import itertools
import json
import subprocess
import sys
import time
from contextlib import ExitStack

from clew.bridge.targets import overlap
from tests.bridge.helpers import sql
from tests.scratch import CHECKOUT

PROCESSES = 32
CALLS_EACH = 313


def test_many_processes_lose_no_write_and_never_share_a_lock(either_store, request, home, repo):
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        workers = []
        for number in range(PROCESSES):
            command = [sys.executable, "-m", "tests.bridge.worker", f"w{number}", str(CALLS_EACH)]
            env = home.env | {"PYTHONPATH": str(CHECKOUT)}
            workers.append(stack.enter_context(subprocess.Popen(command, cwd=repo, env=env, **pipes)))
        assert all(worker.stdout.readline() == "ready\n" for worker in workers)
        for worker in workers:
            print(file=worker.stdin, flush=True)
        before_crash = 0
        if either_store == "postgresql":
            while (before_crash := len(sql(repo, "SELECT id FROM bridge_messages"))) < 200:
                assert all(worker.poll() is None for worker in workers)
                time.sleep(0.05)
            server = request.getfixturevalue("server")
            server.crash()
            server.start()
        reports = [json.loads(worker.stdout.readline()) for worker in workers]
        said = [text for (text,) in sql(repo, "SELECT text FROM bridge_messages")]
        edited = [" ".join(row) for row in sql(repo, "SELECT agent, path FROM bridge_edits")]

    assert len(said) > before_crash + 200
    assert sorted(said + edited) == sorted(text for report in reports for text in report["written"])
    assert all(report["heard"] == sorted(set(report["heard"])) for report in reports)
    locks = [lock for report in reports for lock in report["locks"]]
    assert len(locks) > 50
    for (path, began, ended), (other, other_began, other_ended) in itertools.combinations(locks, 2):
        assert not (overlap(path, other) and began < other_ended and other_began < ended)
