"""A class on one server: the code, privacy, caps, and runs that are found again."""

import asyncio
import functools
import re
import subprocess
import urllib.request

from playwright.sync_api import expect
from support.browsing import alert, choose, click, dashboard, enter, free_port, generation, said, status, until, visitor
from support.scenarios import small
from support.scripted_visitors import restart


def log_in(page, code):
    page.get_by_label("Access code").fill(code)
    click(page, "Enter")


def test_a_class_needs_the_code_and_each_finds_their_own_run_again(chromium, tmp_path):
    small({"seed": None, "evolution.generations": 900}).save(tmp_path / "study.toml")
    arguments = tmp_path / "study.toml", "--share", "--max-elk", "30", "--max-visitors", "2"
    options = {"port": free_port(), "listens_on": "0.0.0.0", "stdout": subprocess.PIPE}
    first, second, third = (visitor(chromium) for _ in range(3))
    with dashboard(tmp_path, *arguments, **options) as server:
        code = next(line for line in server.stdout if line.startswith("Access code")).partition(":")[2].strip()
        first.goto(server.url)
        log_in(first, "wrong")
        expect(alert(first)).to_contain_text("not the code")
        for page in first, second, third:
            page.goto(server.url)
            log_in(page, code.upper())
        expect(alert(third)).to_contain_text("All 2 places are taken")
        enter(second, "Elk", "31")
        expect(alert(second)).to_contain_text("allows up to 30 elk")

        click(first, "Run")
        expect(status(first)).to_contain_text(re.compile("Running.*mean fitness"))
        click(first, "Reset")
        click(first, "Step")
        expect(status(first)).to_contain_text("Run 2")
        expect(status(first)).to_contain_text("Generation 1 of")
        choose(first, "Compare with", "Run 1: study.toml")
        expect(first.locator(".patterns")).to_contain_text("Run 1, at generation")
        assert generation(second) == 0
        again = first.context.new_page()
        again.goto(server.url)
        expect(alert(first)).to_contain_text("open in another tab")
        expect(status(again)).to_contain_text("Paused")
        click(again, "Step")
        first.close()
        until(lambda: len(list(tmp_path.glob("kept/visitor-*/*.nc"))) == 2)
        again.wait_for_timeout(1500)
        seen = said(again).splitlines()
        server.kill()
        expect(alert(again)).to_contain_text("connection was lost")
        second.close()

    reloads = []
    again.route(f"{server.url}/", lambda route: reloads.append(route))
    with dashboard(tmp_path, *arguments, **options):
        until(lambda: again.wait_for_timeout(100) or reloads)
        again.wait_for_timeout(4000)  # as a busy server would keep it waiting
        (reload,) = reloads
        reload.continue_()
        expect(alert(again)).to_be_hidden()
        for line in seen:
            expect(status(again)).to_contain_text(line)
        expect(again.locator(".patterns")).to_contain_text("Run 1, at generation")
        assert not first.outside


def test_a_class_is_back_within_half_a_minute_of_a_restart(tmp_path):
    """Six visitors. tests/benchmarks/dashboard.py times thirty."""
    assert asyncio.run(restart(functools.partial(dashboard, tmp_path, port=free_port()), 6)) < 30


def test_a_closed_tab_frees_its_worker_and_only_this_computers_names_are_answered(page, tmp_path):
    small({"evolution.generations": 100_000}).save(tmp_path / "study.toml")
    with dashboard(tmp_path, tmp_path / "study.toml") as server:
        page.goto(server.url)
        page.get_by_label("Speed").select_option("Full speed")
        click(page, "Run")
        expect(status(page)).to_contain_text(re.compile("Running.*mean fitness"))
        page.goto("about:blank")
        until(lambda: server.cpu_percent(1) < 5)
        page.goto(server.url)
        expect(status(page)).to_contain_text("Paused")
        assert generation(page) > 0

        request = urllib.request.Request(server.url, headers={"Host": "elsewhere.invalid"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            assert b"workbench_visitor=" not in answer.read()
