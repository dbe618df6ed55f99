"""The scripted model server, and what it was asked."""

import json
import re
import socketserver
import threading
from http.server import BaseHTTPRequestHandler

from clew.text import FENCE_CLOSE, FENCE_OPEN
from tests.clients.rig import wire
from tests.clients.rig.steps import Hang, Say

# Titles and summaries. It names no file, command or request, so a summary can never stand in for a brief.
ASIDE = Say("Some work was done earlier.")


class Request:
    def __init__(self, path, body):
        self.path = path
        self.body = body
        self.text = "\n".join(strings(body))

    @property
    def recalled(self):
        """Only what clew put there, which the client's own history can never supply."""
        fenced = f"{re.escape(FENCE_OPEN)}\n(.*?)\n{re.escape(FENCE_CLOSE)}"
        return "\n".join(re.findall(fenced, self.text, re.DOTALL))


class Turn:
    """A script, and the requests that it has answered."""

    def __init__(self, steps, claims):
        self.steps = [each for step in steps for each in (step if isinstance(step, list) else [step])]
        if not self.steps or not isinstance(self.steps[-1], Say | Hang):
            self.steps.append(Say("Done."))
        self.claims = claims
        self.requests = []

    @property
    def played(self):
        return len(self.requests) >= len(self.steps)

    def answer(self, request):
        if self.played or not self.claims(request):
            return None
        self.requests.append(request)
        return self.steps[len(self.requests) - 1]


class Model(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, listener):
        socketserver.BaseServer.__init__(self, listener.getsockname(), Handler)
        self.socket = listener
        self.url = "http://{}:{}".format(*self.server_address)
        self.requests = []
        self.turns = []
        self.lock = threading.Lock()
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def script(self, steps, claims):
        """Answer with `steps`, in order, the requests for which `claims(request)` is true."""
        turn = Turn(steps, claims)
        self.turns.append(turn)
        return turn

    def answer(self, request):
        with self.lock:
            self.requests.append(request)
            answers = (turn.answer(request) for turn in reversed(self.turns))
            return next(filter(None, answers), ASIDE)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not wire.encode(self.path, ASIDE):
            self.send_error(404)
            return
        step = self.server.answer(Request(self.path, json.loads(body)))
        if isinstance(step, Hang):
            self.server.closing.wait()
            return
        content_type, answer = wire.encode(self.path, step)
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer.encode())

    def log_message(self, *_):
        pass


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)
