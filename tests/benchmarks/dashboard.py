"""The served dashboard: python -m tests.benchmarks.dashboard [one] [class], on an idle machine.

`one` is a real browser. `class` is 30 scripted visitors that speak the page's protocol and acknowledge each frame,
because 30 browsers would leave the server no core.
"""

import asyncio
import itertools
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import expect
from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

import workbench as wb
from tests.browsing import browser, choose, dashboard, status, visitor

VISITORS, SECONDS = 30, 40
# Notes the time and text of each change of the status line, and of each click.
WATCH = """pane => {
    window.log = []
    new MutationObserver(() => log.push([performance.now() / 1000, pane.shadowRoot.querySelector("div").textContent]))
        .observe(pane.shadowRoot, {subtree: true, childList: true})
    addEventListener("click", () => log.push([performance.now() / 1000, "click"]), true)
}"""


def served(*arguments):
    return dashboard(Path(tempfile.mkdtemp()), *arguments, "--seed", "1", stdout=subprocess.DEVNULL)


def press(page, name, then):
    """The changes that follow, as seconds since the click, state and generation."""
    page.evaluate("log.length = 0")
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_function("then => log.some(([, text]) => text.match(then))", arg=then, polling=200, timeout=0)
    page.wait_for_timeout(1000)
    log = list(itertools.dropwhile(lambda entry: entry[1] != "click", page.evaluate("log")))
    found = [(at - log[0][0], re.match(r"(\w+) · Generation ([\d,]+)", text)) for at, text in log[1:]]
    return [(at, match[1], int(match[2].replace(",", ""))) for at, match in found if match]


def one():
    print("preset       first frame  frames/s  Pause answers  behind  watched over unwatched rate")
    for preset, generations in ("classroom", 400), ("homogeneous", 300), ("patchy", 100):
        scenario = wb.Scenario.preset(preset).updated({"seed": 1, "evolution.generations": generations})
        run = wb.Run.start(scenario)
        run.world.copy().compile()  # a copy, so that this run too lays its terrain on the clock
        began = time.perf_counter()
        run.resume(progress=False)
        unwatched = time.perf_counter() - began
        with served(preset, "--generations", generations) as server, browser() as chromium:
            page = visitor(chromium)
            page.goto(server.url)
            expect(status(page)).to_contain_text("Ready")
            choose(page, "Speed", "Full speed")
            page.wait_for_timeout(3000)
            status(page).evaluate(WATCH)
            log = press(page, "Run", "Finished")
            first, watched = next(at for at, _, number in log if number), log[-1][0]
            rate = (len({number for *_, number in log}) - 2) / (watched - first)
            press(page, "Reset", "Ready")
            press(page, "Run", "Generation [1-9]\\d")
            log = press(page, "Pause", "Paused")
            answer, _, seen = next(entry for entry in log if entry[1] == "Paused")
            behind = (log[-1][2] - seen) * watched / generations
        print(f"{preset:12} {first:9.2f} s {rate:9.1f} {answer:12.2f} s {behind:5.2f} s {unwatched / watched:10.2f}")


def models(node):
    if isinstance(node, dict) and node.get("type") == "object" and "id" in node:
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from models(child)


class Scripted:
    def __init__(self):
        self.frames, self.bytes, self.labels = [], 0, asyncio.Queue()

    async def join(self, url):
        page = await AsyncHTTPClient().fetch(url, request_timeout=120)
        token = re.search(r'"token":\s*"([^"]+)"', page.body.decode())[1]
        request = HTTPRequest(url.replace("http", "ws") + "/ws", headers={"Origin": url}, request_timeout=120)
        self.socket = await websocket_connect(request, subprotocols=["bokeh", token])
        await self.receive()
        self.send("PULL-DOC-REQ", {})
        while "doc" not in (reply := await self.receive()):
            pass
        named = [(each.get("attributes", {}), each["id"]) for each in models(reply)]
        self.ids = {
            about.get("label") or about.get("title"): key
            for about, key in named
            if isinstance(about.get("label") or about.get("title"), str)
        }
        self.event("document_ready")
        self.listening = asyncio.create_task(self.listen())

    def send(self, kind, content):
        for part in {"msgid": str(time.perf_counter_ns()), "msgtype": kind}, {}, content:
            self.socket.write_message(json.dumps(part))

    def event(self, name, *entries):
        data = {"type": "event", "name": name, "values": {"type": "map", "entries": entries}}
        self.send("PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": data}]})

    async def receive(self):
        parts = [await self.socket.read_message() for _ in range(3)]
        parts += [await self.socket.read_message() for _ in range(2 * json.loads(parts[0]).get("num_buffers", 0))]
        self.bytes += sum(map(len, parts))
        return json.loads(parts[2])

    async def listen(self):
        while True:
            for change in (await self.receive()).get("events", []):
                model = change.get("model", {}).get("id")
                if model == self.ids["sent"]:
                    self.frames.append(time.perf_counter())
                    self.send("PATCH-DOC", {"events": [change | {"model": {"id": self.ids["drawn"]}}]})
                elif model == self.ids["Run"] and change["attr"] == "label":
                    self.labels.put_nowait(change["new"])

    async def toggle(self):
        """Seconds until Run or Pause answers."""
        began = time.perf_counter()
        self.event("button_click", ["model", {"id": self.ids["Run"]}])
        await self.labels.get()
        return time.perf_counter() - began


async def lesson(server):
    everyone, began = [Scripted() for _ in range(VISITORS)], time.perf_counter()
    await asyncio.gather(*(each.join(server.url) for each in everyone))
    print(f"{VISITORS} visitors, arriving at once, all had their pages in {time.perf_counter() - began:.1f} s")
    answers = list(await asyncio.gather(*(each.toggle() for each in everyone)))
    began, before, memory = time.perf_counter(), sum(each.bytes for each in everyone), 0
    for each in itertools.cycle(everyone):
        answers += [await each.toggle(), await each.toggle()]
        await asyncio.sleep(0.5)
        memory = max(memory, server.memory_info().rss)
        if (seconds := time.perf_counter() - began) > SECONDS:
            break
    times = [[at for at in each.frames if at > began] for each in everyone]
    rates, gaps = [len(each) / seconds for each in times], np.concatenate([np.diff(each) for each in times])
    print(f"frames a second, each: least {min(rates):.2f}, median {np.median(rates):.2f}")
    print(
        f"between frames: median {np.median(gaps):.2f} s, 99% {np.quantile(gaps, 0.99):.2f} s, most {gaps.max():.2f} s"
    )
    print(f"controls answer: median {np.median(answers):.2f} s, slowest {max(answers):.2f} s")
    print(f"{memory / 1e9:.2f} GB, {(sum(each.bytes for each in everyone) - before) / seconds / 1e6:.2f} MB/s")
    for each in everyone:
        each.listening.cancel()


if __name__ == "__main__":
    parts = sys.argv[1:] or ["one", "class"]
    if "one" in parts:
        one()
    if "class" in parts:
        with served("classroom") as process:
            asyncio.run(lesson(process))
