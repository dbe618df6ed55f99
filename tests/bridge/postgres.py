"""A throwaway PostgreSQL server, on a Unix socket of its own."""

import glob
import os
import shutil
import subprocess
import tempfile
import uuid

import psycopg

from tests.scratch import OUTER_ENV

PASSWORD = "s3cret-Horse"


def programs():
    """The folder of initdb and pg_ctl, which Debian keeps off the PATH. None if there is no server."""
    folders = [*glob.glob("/usr/lib/postgresql/*/bin"), OUTER_ENV.get("PATH", "")]
    initdb = shutil.which("initdb", path=os.pathsep.join(folders))
    return initdb and os.path.dirname(os.path.realpath(initdb))


class Server:
    def __init__(self):
        self.folder = tempfile.mkdtemp(prefix="clew-pg-")  # short, for the socket
        self.data = f"{self.folder}/data"
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        with open(f"{self.folder}/password", "w") as file:
            file.write(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
            shutil.chown(file.name, self.user)
        self.run("initdb", "--no-sync", "--username=tester", "--auth=password", f"--pwfile={file.name}")
        with open(f"{self.data}/postgresql.conf", "a") as file:
            print(f"listen_addresses = ''\nunix_socket_directories = '{self.folder}'", file=file)
            print("fsync = off\npassword_encryption = md5", file=file)
        self.start()

    def run(self, program, *arguments):
        subprocess.run(
            [f"{programs()}/{program}", "-D", self.data, *arguments],
            user=self.user,
            cwd=self.folder,
            env={"LC_ALL": "C", "PATH": "/usr/bin:/bin"},
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def start(self):
        self.run("pg_ctl", "start", "--wait", "--log", f"{self.folder}/log")

    def crash(self):
        self.run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def close(self):
        self.crash()
        shutil.rmtree(self.folder)

    def url(self, database):
        return f"postgresql://tester:{PASSWORD}@/{database}?host={self.folder}"

    def new_database(self):
        name = f"team_{uuid.uuid4().hex[:8]}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)
