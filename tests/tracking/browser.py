"""Headless Chromium, driven through its DevTools pipe. It opens no port."""

import base64
import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager

from tests.scratch import OUTER_ENV

CHROMIUM = shutil.which("chromium", path=OUTER_ENV.get("PATH"))
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
]


class Browser:
    def __init__(self, process):
        self.process, self.session, self.calls = process, {}, 0
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Log", "Network", "Runtime"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self._receive()).get("id") != self.calls:
            self.events.append(message)
        assert "result" in message, message
        return message["result"]

    def open(self, path, scheme="light", width=1280, height=900, scale=1):
        size = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while self.value("location.protocol + document.readyState") != "file:complete":
            time.sleep(0.02)

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def texts(self, selector):
        """Of the elements that can be seen."""
        found = (
            f"[...document.querySelectorAll({json.dumps(selector)})].filter(each => each.checkVisibility())"
        )
        return [" ".join(text.split()) for text in self.value(f"{found}.map(each => each.textContent)")]

    def press(self, keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key)

    def reported(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def _receive(self):
        message = b""
        while b"\0" not in (waiting := self.process.stdout.peek()):
            assert waiting, "Chromium has ended"
            message += self.process.stdout.read(len(waiting))
        return json.loads(message + self.process.stdout.read(waiting.index(b"\0") + 1)[:-1])


@contextmanager
def browsing(profile):
    flags = [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    # It reads descriptor 3 and writes 4.
    command = ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *flags]
    env = {"HOME": str(profile), "PATH": os.defpath}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()
