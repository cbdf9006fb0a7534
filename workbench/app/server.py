"""Serving the dashboard: to this computer alone, or to a class that has the code."""

import contextlib
import dataclasses
import gc
import json
import secrets
import signal
import socket
import sys
import threading
import time
import warnings
from importlib import resources
from pathlib import Path

import panel as pn
import platformdirs
import psutil

from workbench.app.desk import Host
from workbench.app.limits import Limits
from workbench.app.page import page
from workbench.app.uploads import confine_gdal
from workbench.app.visitors import Visitors
from workbench.errors import WorkbenchError
from workbench.files import full_path, write_atomically
from workbench.runs import Run
from workbench.runs.workers import Workers
from workbench.scenario import Scenario

LOOPBACK = "127.0.0.1"
CODE_LETTERS, CODE_HOURS = "abcdefghjkmnpqrstuvwxyz23456789", 16  # none is easily taken for another


def _free(address: str, port: int) -> int:
    try:
        with socket.create_server((address, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise WorkbenchError(f"Port {port} is in use, or not allowed. Choose another with --port.") from error


def _network_addresses() -> list[str]:
    up = [name for name, state in psutil.net_if_stats().items() if state.isup]
    found = [one.address for name in up for one in psutil.net_if_addrs().get(name, []) if one.family == socket.AF_INET]
    return [address for address in found if not address.startswith(("127.", "169.254."))]


def _access(folder: Path) -> dict[str, str]:
    """The day's code and cookie secret. They outlast a restart, so that nobody has to log in again."""
    path = folder / "access.json"
    if not path.exists() or path.stat().st_mtime < time.time() - CODE_HOURS * 3600:
        code = "".join(secrets.choice(CODE_LETTERS) for _ in range(8))
        write_atomically(path, json.dumps({"basic_auth": code, "cookie_secret": secrets.token_hex(32)}).encode())
        path.chmod(0o600)
    return dict(json.loads(path.read_text(encoding="utf-8")))


def serve(
    source: Scenario | Run,
    name: str,
    port: int,
    show: bool,
    share: bool = False,
    workers: int | None = None,
    folder: str | None = None,
    **caps: int | None,
) -> None:
    first = source if isinstance(source, Run) else Run.start(source)  # a bad raster is refused here, not on a page
    scenario, cells = first.world.scenario, first.maps["forage"].size
    limits = Limits.for_class(scenario, cells) if share else Limits()
    limits = dataclasses.replace(limits, **{name: cap for name, cap in caps.items() if cap})  # type: ignore[arg-type]
    limits.check(scenario, cells)
    # Two servers on one computer see the same cookie, so in one folder they would write over each other's runs.
    place = full_path(folder or platformdirs.user_state_path("herbivore-workbench", appauthor=False) / f"port-{port}")
    place.mkdir(mode=0o700, parents=True, exist_ok=True)
    visitors = Visitors(Host(source, name, limits, Workers(workers), first), place)

    address = "0.0.0.0" if share else LOOPBACK
    port = _free(address, port)
    hosts = [f"localhost:{port}", f"{LOOPBACK}:{port}"]
    others = [f"{one}:{port}" for one in _network_addresses()] if share else []
    access = _access(place) if share else {}
    threading.Thread(target=first.world.copy().compile, daemon=True).start()
    confine_gdal()
    sys.setswitchinterval(0.0005)  # between kernels, a worker asks for the interpreter many times, and waits each time
    pn.extension("filedropper")
    warnings.filterwarnings("ignore", "reference already known")  # Bokeh's, when a browser echoes a whole model
    server = pn.serve(
        lambda: page(visitors, None if share else hosts),
        address=address,
        port=port,
        websocket_origin=[*hosts, *others, *[f"{socket.gethostname()}:{port}"] * share],
        login_template=str(resources.files(__package__) / "login.html"),
        **access,
        show=show,
        start=False,
        verbose=False,
        liveness=True,
        location=False,
        sign_sessions=True,
        secret_key=secrets.token_hex(32).encode(),
        check_unused_sessions_milliseconds=1000,
        unused_session_lifetime_milliseconds=15_000,
        websocket_ping_interval=15,  # a sleeping laptop closes nothing, but stops answering
        websocket_ping_timeout=15,
    )
    print(f"Herbivore Workbench is at http://{hosts[0]} (Ctrl-C stops it)")
    if share:
        print(
            "Your class can reach it at",
            " or ".join(f"http://{one}" for one in others) or "no address: this computer is on no network",
        )
        print(f"Access code: {access['basic_auth'][:4]} {access['basic_auth'][4:]}")
    print(f"Visitors' runs are kept in {place}", flush=True)
    threading.Thread(target=visitors.keep_house, daemon=True).start()
    signal.signal(signal.SIGTERM, signal.getsignal(signal.SIGINT))
    gc.freeze()  # or each sweep for garbage, which stops every page, goes through all that was imported
    server.start()
    with contextlib.suppress(KeyboardInterrupt):
        server.io_loop.start()
    visitors.save(everything=True)
