"""The live view as a page, served to this computer alone."""

import socket

import panel as pn

from workbench.app.live_view import LiveView
from workbench.errors import WorkbenchError
from workbench.plots.style import INK
from workbench.runs import Run
from workbench.scenario import PRESETS, Scenario

LOOPBACK = "127.0.0.1"


def page(source: Scenario | Run, name: str) -> pn.template.BootstrapTemplate:
    """Each visit gets a run of its own, which stops when the tab closes."""
    sources = {preset: Scenario.preset(preset) for preset in PRESETS} | {name: source}
    view = LiveView(source)
    choice = pn.widgets.Select(label="Scenario", options=list(sources), value=name, width=170)
    shown, parked = name, dict[str, Run]()

    def switch() -> None:
        """A run is kept while another is looked at."""
        nonlocal shown
        parked[shown] = view.run
        view.switch(sources[choice.value], parked.get(choice.value))
        shown = choice.value

    choice.param.watch(view.guarded(switch), "value")
    view.controls.insert(0, choice)
    pn.state.on_session_destroyed(lambda session_context: view.close())
    return pn.template.BootstrapTemplate(
        title="Herbivore Workbench", header_background=INK, main=[view.layout], busy_indicator=None
    )


def _free(port: int) -> int:
    try:
        with socket.create_server((LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise WorkbenchError(f"Port {port} is in use, or not allowed. Choose another with --port.") from error


def serve(source: Scenario | Run, name: str, port: int, show: bool) -> None:
    if isinstance(source, Scenario):
        Run.start(source)  # a bad raster is refused here, not on a blank page
    port = _free(port)
    print(f"Herbivore Workbench is at http://localhost:{port} (Ctrl-C stops it)", flush=True)
    pn.serve(
        lambda: page(source, name),
        address=LOOPBACK,
        port=port,
        websocket_origin=[f"localhost:{port}", f"{LOOPBACK}:{port}"],
        show=show,
        verbose=False,
        check_unused_sessions_milliseconds=1000,
        unused_session_lifetime_milliseconds=15_000,
    )
