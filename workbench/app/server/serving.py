"""Serving the dashboard: to this computer alone, or to a class that has the code."""

import contextlib
import dataclasses
import gc
import json
import secrets
import signal
import socket
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Iterable
from importlib import resources
from pathlib import Path

import panel as pn
import platformdirs

from workbench.app.server import addresses
from workbench.app.server.page import page
from workbench.app.server.visitors import Visitors
from workbench.app.session.limits import Limits
from workbench.app.session.session import Setup
from workbench.app.session.uploads import confine_gdal
from workbench.app.session.workers import Workers
from workbench.runs import Run
from workbench.scenario import Scenario
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import full_path, write_atomically
from workbench.utils.thread_warnings import collected_warnings

CODE_LETTERS, CODE_HOURS = "abcdefghjkmnpqrstuvwxyz23456789", 16  # none is easily taken for another


def _free(address: str, port: int) -> int:
    try:
        with socket.create_server((address, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise WorkbenchError(f"Port {port} is in use, or not allowed. Choose another with --port.") from error


def _runs_folder(folder: str | None, port: int) -> Path:
    # Two servers on one computer see the same cookie, so in one folder they would write over each other's runs.
    place = full_path(folder or platformdirs.user_state_path("herbivore-workbench", appauthor=False) / f"port-{port}")
    try:
        place.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=place).close()
    except OSError as error:
        raise WorkbenchError(
            f"Cannot keep runs in {place}: {error.strerror}. Name a folder that you can write to, with --folder."
        ) from error
    return place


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
    hosts: Iterable[str] = (),
    prefix: str = "",
    **caps: int | None,
) -> None:
    """Serve the dashboard until Ctrl-C.

    Parameters
    ----------
    source : Scenario or Run
        What each visitor starts from.
    name : str
        What the page calls it.
    port : int
        The port to listen on, or 0 for any free one.
    show : bool
        Whether to open a browser.
    share : bool, default False
        Whether to listen on every interface, with an access code and a class's limits.
    workers : int, optional
        The threads that visitors share. One for each core unless given.
    folder : str, optional
        Where visitors' runs are kept.
    hosts : iterable of str, optional
        The names under which a tunnel or a proxy shows the server. Any but this computer's own brings the access
        code and a class's limits.
    prefix : str, optional
        The path under which a proxy shows it.
    **caps : int, optional
        Any of the fields of `Limits`.
    """
    named, prefix = [addresses.checked_host(host) for host in hosts], addresses.checked_prefix(prefix)
    if prefix and not named:
        raise WorkbenchError("--prefix goes with --host, which names the proxy, as in --host lab.example.org.")
    public = share or addresses.any_is_public(named)
    with collected_warnings() as given:  # a bad raster is refused here, not on a page
        first = source if isinstance(source, Run) else Run.start(source)
    for warning in given:
        print(f"Warning: {warning}", file=sys.stderr)
    scenario, cells = first.world.scenario, first.maps["forage"].size
    limits = Limits.for_class(scenario, cells) if public else Limits()
    limits = dataclasses.replace(limits, **{name: cap for name, cap in caps.items() if cap})  # type: ignore[arg-type]
    limits.check(scenario, cells)
    place = _runs_folder(folder, port)
    visitors = Visitors(Setup(source, name, limits, Workers(workers), first, tuple(map(str, given))), place)

    address = addresses.EVERY_INTERFACE if share else addresses.LOOPBACK
    port = _free(address, port)
    local = [f"{one}:{port}" for one in addresses.THIS_COMPUTER]
    network = [f"{one}:{port}" for one in addresses.network_addresses()] if share else []
    origins = [*local, *named, *network]
    if share:
        origins.append(f"{socket.gethostname()}:{port}")
    answered = None if share else [*local, *named, *map(addresses.without_port, named)]  # some proxies drop the port
    access = _access(place) if public else {}
    threading.Thread(target=first.world.copy().compile, daemon=True).start()
    confine_gdal()
    sys.setswitchinterval(0.0005)  # between kernels, a worker asks for the interpreter many times, and waits each time
    pn.extension("filedropper")
    warnings.filterwarnings("ignore", "reference already known")  # Bokeh's, when a browser echoes a whole model
    server = pn.serve(
        lambda: page(visitors, answered),
        address=address,
        port=port,
        websocket_origin=origins,
        root_path=f"{prefix}/",
        cookie_path=f"{prefix}/",
        use_xheaders=bool(named),  # so that behind HTTPS the login's cookies are sent only over it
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
    if prefix:
        server._http.request_callback = addresses.PrefixRouter(server._tornado, prefix)
    print(f"Herbivore Workbench is at http://{local[0]} (Ctrl-C stops it)")
    if named:
        print("Through your tunnel or proxy, it is at", " or ".join(f"{host}{prefix}/" for host in named))
    if share:
        print(
            "Your class can reach it at",
            " or ".join(f"http://{one}" for one in network) or "no address: this computer is on no network",
        )
    if access:
        print(f"Access code: {access['basic_auth'][:4]} {access['basic_auth'][4:]}")
    print(f"Visitors' runs are kept in {place}", flush=True)
    threading.Thread(target=visitors.save_regularly, daemon=True).start()
    signal.signal(signal.SIGTERM, signal.getsignal(signal.SIGINT))
    gc.freeze()  # or each sweep for garbage, which stops every page, goes through all that was imported
    server.start()
    with contextlib.suppress(KeyboardInterrupt):
        server.io_loop.start()
    visitors.save(everything=True)
