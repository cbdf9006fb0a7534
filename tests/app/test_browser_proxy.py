"""The dashboard through a tunnel, and behind nginx under a prefix. Everything listens on loopback."""

import contextlib
import http.client
import os
import shutil
import socket
import subprocess

import pytest
from playwright.sync_api import expect
from support.browsing import MODELS, alert, click, dashboard, free_port, until
from support.scenarios import small

from workbench.app.server.addresses import any_is_public, checked_host, checked_prefix

NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    proxy_http_version 1.1;
    proxy_set_header Host {host};
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection "upgrade";
    {servers}
}}
"""
SERVER = "server {{ listen 127.0.0.1:{port}; location {location} {{ proxy_pass {target}; }} }}"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def nginx(folder, location, targets, host="$http_host"):
    """It passes each port of `targets` on to that address."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not program and not os.environ.get("CI"):
        pytest.skip("needs nginx on the PATH")
    servers = [SERVER.format(port=port, location=location, target=target) for port, target in targets.items()]
    (folder / "nginx.conf").write_text(NGINX.format(host=host, servers="\n".join(servers)))
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            until(lambda: process.poll() is not None or all(map(is_listening, targets)))
            assert process.poll() is None
            yield
        finally:
            process.kill()


def answer(port, path, **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.getheader("Location")


def assert_live(page):
    """The figures arrive over the websocket, and the server makes a view only when its tab is opened."""
    page.wait_for_function(f"window.Bokeh && {MODELS}.some(model => model.type == 'Figure')")
    before = page.evaluate(f"{MODELS}.length")
    click(page, "Walks")
    page.wait_for_function(f"{MODELS}.length > {before}")


@pytest.fixture
def study(tmp_path):
    small().save(tmp_path / "study.toml")
    return tmp_path / "study.toml"


def test_a_tunnel_works_on_the_port_that_was_named_and_on_no_other(page, study, tmp_path):
    named, other = free_port(), free_port()
    with (
        dashboard(tmp_path, study, "--host", f"localhost:{named}") as server,
        nginx(tmp_path, "/", {named: server.url, other: server.url}),  # like ssh -L, it leaves Host as it is
    ):
        page.goto(f"http://localhost:{other}")
        assert "workbench_visitor=" not in page.content()
        page.goto(f"http://localhost:{named}")
        assert_live(page)


def test_behind_a_proxy_under_a_prefix_it_asks_for_the_code_and_then_works(chromium, study, tmp_path):
    keeps, strips = free_port(), free_port()
    name = "lab.localhost"  # Chromium takes it for this computer, and the server takes it for a public name
    options = "--prefix", "class/elk", "--host", f"{name}:{keeps}", "--host", f"{name}:{strips}"
    with (
        dashboard(tmp_path, study, *options, stdout=subprocess.PIPE) as server,
        nginx(tmp_path, "/class/elk/", {keeps: server.url, strips: f"{server.url}/"}, host="$host"),
    ):
        code = next(line for line in server.stdout if line.startswith("Access code")).partition(":")[2].strip()
        for port in keeps, strips:
            page, address, responses = chromium.new_page(), f"http://{name}:{port}/class/elk/", []
            page.context.on("response", responses.append)
            page.goto(address)
            page.get_by_label("Access code").fill("wrong")
            click(page, "Enter")
            expect(alert(page)).to_contain_text("not the code")
            page.get_by_label("Access code").fill(code)
            click(page, "Enter")
            assert_live(page)
            assert page.url == address
            assert page.evaluate("fetch('liveness').then(answer => answer.ok)")
            fetched = [one for one in responses if one.url.startswith("http") and "favicon" not in one.url]
            assert not [one.url for one in fetched if one.status >= 400 or not one.url.startswith(address)]
            page.close()

        own_port = int(server.url.rpartition(":")[2])
        assert answer(own_port, "/class/elk") == (302, "/class/elk/")
        assert answer(own_port, "/") == (302, "./login?next=%2Fclass%2Felk%2F"), "the code is asked for here too"
        assert answer(keeps, "/class/elk/ws", Upgrade="websocket")[0] == 403


def test_hosts_and_prefixes_are_taken_as_a_browser_sends_them():
    typed = "Lab.Example.org:443", "localhost:8080", "10.0.0.7:80"
    assert list(map(checked_host, typed)) == ["lab.example.org", "localhost:8080", "10.0.0.7"]
    typed = "", "/", "elk", "/user/ann@uni.edu/proxy/5006/"
    assert list(map(checked_prefix, typed)) == ["", "", "/elk", "/user/ann@uni.edu/proxy/5006"]
    assert not any_is_public(["localhost:8080", "127.0.0.1:1"])
    assert any_is_public(["localhost:8080", "localhost.example.org"])
