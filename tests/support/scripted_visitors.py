"""Visitors that speak the page's protocol without a browser, because 30 browsers would leave the server no core."""

import asyncio
import contextlib
import html
import json
import random
import re
import secrets
import time

from tornado.httpclient import AsyncHTTPClient, HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect


def models(node):
    if isinstance(node, dict) and node.get("type") == "object" and "id" in node:
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from models(child)


class Scripted:
    def __init__(self):
        self.frames, self.bytes, self.labels = [], 0, asyncio.Queue()
        self.cookie = {"Cookie": f"workbench_visitor={secrets.token_hex(16)}"}
        self.status = ""

    async def join(self, url):
        page = await AsyncHTTPClient(force_instance=True).fetch(url, headers=self.cookie, request_timeout=120)
        token = re.search(r'"token":\s*"([^"]+)"', page.body.decode())[1]
        request = HTTPRequest(
            url.replace("http", "ws") + "/ws", headers={"Origin": url} | self.cookie, request_timeout=120
        )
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
        self.ids["status"] = next(key for about, key in named if "status" in about.get("css_classes", ()))
        self.status = html.unescape(next(about["text"] for about, key in named if key == self.ids["status"]))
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
        if None in parts:
            raise asyncio.CancelledError  # the server has gone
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
                elif model == self.ids["status"] and change["attr"] == "text":
                    self.status = html.unescape(change["new"])
                elif model == self.ids["Run"] and change["attr"] == "label":
                    self.labels.put_nowait(change["new"])

    async def toggle(self):
        """Seconds until Run or Pause answers."""
        began = time.perf_counter()
        self.event("button_click", ["model", {"id": self.ids["Run"]}])
        await self.labels.get()
        return time.perf_counter() - began

    async def come_back(self, url):
        """As the page does when it has lost its server."""
        self.listening.cancel()
        while True:
            await asyncio.sleep(1 + random.random())
            with contextlib.suppress(OSError, HTTPClientError):
                await AsyncHTTPClient(force_instance=True).fetch(f"{url}/liveness", request_timeout=60)
                return await self.join(url)

    async def says(self, text):
        async with asyncio.timeout(120):
            while not re.search(text, self.status):
                await asyncio.sleep(0.05)


async def restart(serve, count):
    """Let a class start on the first page, stop the server with Ctrl-C, and start it again.

    `serve` makes the server's context, always on one port. Returns the seconds from when it listens again until
    everyone has their own run back.
    """
    everyone = [Scripted() for _ in range(count)]
    with serve() as server:
        await asyncio.gather(*(each.join(server.url) for each in everyone))
        await asyncio.gather(*(each.says("mean fitness") for each in everyone))
        seeds = [re.search(r"seed \d+", each.status)[0] for each in everyone]
        server.terminate()
        await asyncio.to_thread(server.wait)
    with serve() as server:
        began = time.perf_counter()
        await asyncio.gather(*(each.come_back(server.url) for each in everyone))
        seconds = time.perf_counter() - began
        for each, seed in zip(everyone, seeds, strict=True):
            assert re.search(f"Paused.*mean fitness.*{seed} ", each.status), each.status
            each.listening.cancel()
    assert len(set(seeds)) == count
    return seconds
