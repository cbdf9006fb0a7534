"""Driving the system's Firefox through WebDriver BiDi, which it speaks by itself. Playwright needs its own build."""

import base64
import contextlib
import itertools
import json
import shutil
import subprocess

import psutil
import pytest
import websocket

from support.browsing import free_port, until

# Elements by a selector, from inside shadow trees too.
FIND = """
const all = root => [...root.querySelectorAll("*")].flatMap(e => [e, ...e.shadowRoot ? all(e.shadowRoot) : []])
const find = selector => all(document).filter(e => e.matches(selector) && e.checkVisibility({visibilityProperty: true}))
const words = element => [element, ...all(element.shadowRoot ?? element)].map(e => (e.shadowRoot ?? e).textContent)
"""
ENTER = "\ue007"


class Firefox:
    def __init__(self, port):
        address = f"ws://127.0.0.1:{port}/session"
        self._socket = websocket.create_connection(address, 120, suppress_origin=True, http_no_proxy=["127.0.0.1"])
        self._numbers, self.errors = itertools.count(), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._tab = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (reply := json.loads(self._socket.recv())).get("id") != number:
            if reply["params"]["type"] == "javascript" and reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url, width, height):
        self._send("browsingContext.setViewport", context=self._tab, viewport={"width": width, "height": height})
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def _remote(self, expression):
        script = f"(() => {{{FIND}\nreturn {expression}}})()"
        reply = self._send("script.evaluate", expression=script, target={"context": self._tab}, awaitPromise=True)
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, expression):
        return json.loads(self._remote(f"JSON.stringify(({expression}) ?? null)")["value"])

    def text(self, name):
        """Of the panes that have this class."""
        parts = f"find('.{name}').flatMap(e => all(e.shadowRoot)).filter(e => e.matches('div'))"
        return self.evaluate(f"{parts}.map(e => e.innerText).join()")

    def wait_for(self, name, text):
        until(lambda: text in self.text(name))

    def _act(self, kind, actions):
        self._send("input.performActions", context=self._tab, actions=[{"type": kind, "id": kind, "actions": actions}])

    def click(self, label):
        button = f"find('button').find(e => words(e).join().includes({label!r}))"
        until(lambda: self.evaluate(f"Boolean({button})"))
        self.evaluate(f"{button}.scrollIntoView({{block: 'nearest'}})")
        box = self.evaluate(f"{button}.getBoundingClientRect()")
        middle = {"x": round(box["x"] + box["width"] / 2), "y": round(box["y"] + box["height"] / 2)}
        presses = [{"type": press, "button": 0} for press in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", **middle}, *presses])

    def enter(self, label, text):
        field = f"find('input').find(e => e.labels[0]?.textContent.startsWith({label!r}))"
        self.evaluate(f"[{field}.focus(), {field}.select()]")
        self._act("key", [{"type": press, "value": key} for key in text + ENTER for press in ("keyDown", "keyUp")])

    def upload(self, path):
        """To the first box that is open."""
        box = "all(document).find(e => e.matches('input.filepond--browser'))"
        until(lambda: self.evaluate(f"Boolean({box})"))
        self._send(
            "input.setFiles", context=self._tab, element={"sharedId": self._remote(box)["sharedId"]}, files=[str(path)]
        )

    def screenshot(self):
        return base64.b64decode(self._send("browsingContext.captureScreenshot", context=self._tab)["data"])


@contextlib.contextmanager
def firefox(folder):
    """It cannot look up any name, and saves downloads in the folder."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("needs firefox-esr or firefox on the PATH")
    preferences = {"network.dns.disabled": True, "network.proxy.type": 0}
    preferences |= {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    preferences |= {"browser.download.alwaysOpenPanel": False}
    (profile := folder / "profile").mkdir()
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()]
    (profile / "user.js").write_text("\n".join(lines))
    port = free_port()
    line = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", str(port)]
    with psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            until(lambda: (profile / "WebDriverBiDiServer.json").exists())
            yield Firefox(port)
        finally:
            for each in [*process.children(recursive=True), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()
