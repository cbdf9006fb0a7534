"""The served dashboard: python -m tests.benchmarks.dashboard [one] [class] [restart] [browsers], on an idle machine.

`one` is a real browser. `class` and `restart` are 30 scripted visitors that speak the page's protocol and acknowledge
each frame. `browsers` is the restart again with 30 pages of a real browser, which need far more of the machine than the
server does, so it is run only when named.
"""

import asyncio
import functools
import itertools
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import expect
from support.browsing import browser, choose, click, dashboard, free_port, said, status, visitor
from support.scripted_visitors import Scripted, restart

import workbench as wb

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
            expect(status(page)).to_contain_text("mean fitness")
            click(page, "Reset")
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


async def lesson(server):
    everyone, began = [Scripted() for _ in range(VISITORS)], time.perf_counter()
    await asyncio.gather(*(each.join(server.url) for each in everyone))
    print(f"{VISITORS} visitors, arriving at once, all had their pages in {time.perf_counter() - began:.1f} s")
    await asyncio.gather(*(each.says("mean fitness") for each in everyone))
    print(f"and their first generation, untouched, in {time.perf_counter() - began:.1f} s")
    answers = []
    for each in everyone:
        each.labels.get_nowait()  # it changed when the run started by itself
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
    reached = [int(re.search(r"Generation (\d+)", each.status)[1]) for each in everyone]
    print(f"generations reached: least {min(reached)}, median {np.median(reached):.0f}")
    for each in everyone:
        each.listening.cancel()


def restartable():
    return functools.partial(dashboard, Path(tempfile.mkdtemp()), port=free_port(), stdout=subprocess.DEVNULL)


def browsers():
    serve = restartable()
    with browser() as chromium:
        pages, seen = [visitor(chromium) for _ in range(VISITORS)], []
        with serve() as server:
            for page in pages:
                page.goto(server.url)
                expect(status(page)).to_contain_text("mean fitness")
                click(page, "Pause")
                seen.append(re.search(r"seed \d+", said(page))[0])
                page.evaluate("window.isOld = true")
            server.terminate()
            server.wait()
        with serve() as server:
            began, before = time.perf_counter(), sum(server.cpu_times()[:2])
            for page, seed in zip(pages, seen, strict=True):
                page.wait_for_function("!window.isOld", polling=500, timeout=600_000)
                expect(status(page)).to_contain_text(seed, timeout=600_000)
            seconds, spent = time.perf_counter() - began, sum(server.cpu_times()[:2]) - before
    print(f"{VISITORS} browsers were back in {seconds:.0f} s, for which the server took {spent:.0f} s of CPU")


if __name__ == "__main__":
    parts = sys.argv[1:] or ["one", "class", "restart"]
    if "one" in parts:
        one()
    if "class" in parts:
        with served("classroom") as process:
            asyncio.run(lesson(process))
    if "restart" in parts:
        seconds = asyncio.run(restart(restartable(), VISITORS))
        print(f"{VISITORS} visitors all had their runs back {seconds:.1f} s after a restart (the target is 30 s)")
    if "browsers" in parts:
        browsers()
