"""What the Evolve view says in words: what is on the screen, how far the run is, and what to be wary of."""

import html

from workbench import landscapes
from workbench.app.session.session import Session
from workbench.engine.jit import COMPILING, compiling
from workbench.engine.state import ALIVE
from workbench.runs.snapshot import GRASS_AND_GRAZING, Snapshot

UNSAVED = "The server cannot write to its disk, so download any run that you want to keep."
BARREN = "No elk survived the latest generation, so the next one's parents are drawn evenly."


def caption(layer: str) -> str:
    """Write the one sentence that tells a newcomer what they are looking at, as HTML."""
    ground = ", and brown is where the grass is grazed and growing back" if layer == GRASS_AND_GRAZING else ""
    return (
        f'<div style="font-size: 14px">Each dot is a simulated elk{ground}; the fattest elk that escape the wolves '
        "leave the most young, so the herd learns and its fitness climbs.</div>"
    )


def warnings_about(session: Session) -> list[str]:
    """List the warnings that hold for the run on the page."""
    warnings = list(session.listed.warnings)
    if session.run.generations and not (session.run.last.outcome["fate"] == ALIVE).any():
        warnings.append(BARREN)
    if session.unsaved:
        warnings.append(UNSAVED)
    return warnings


def _state(session: Session, frame: Snapshot) -> str:
    run, background = session.run, session.background
    finished = run.generations == run.world.scenario.evolution.generations
    arrived = frame.number == (background.viewport.generation or run.generations)
    if background.running or (finished and not arrived and not background.viewport.generation):
        return "Running"
    if background.busy and not background.playing and frame.viewport != background.viewport:
        return "Replaying"
    if finished:
        return "Finished"
    return "Paused" if run.generations else "Ready"


def _outcome(session: Session, frame: Snapshot) -> str:
    if frame.generation:
        mean, _, _, alive, starved, left, *_ = frame.generation.history_row()
        return f"mean fitness {mean:.1f} kg · {alive:,} survived, {starved:,} starved, {left:,} left the map"
    if compiling.is_set():
        return COMPILING
    if session.background.running:
        return ""
    if session.runs.started:
        return "Press Run. Your earlier work is under Your runs."
    return "Press Run. The first elk have random brains."


def status_lines(session: Session, frame: Snapshot, opening: bool, applied: bool, clickable: bool) -> str:
    """Write the two lines above the figures.

    Parameters
    ----------
    session : Session
    frame : Snapshot
        What the map shows.
    opening : bool
        Whether another run is being made ready.
    applied : bool
        Whether the settings on the page are those of the run.
    clickable : bool
        Whether an elk can be clicked.

    Returns
    -------
    str
        HTML.
    """
    world, title = session.run.world, session.listed.title
    evolution, days = world.scenario.evolution, world.scenario.season.days
    state = "Preparing" if opening else _state(session, frame)
    progress = [
        f"<b>{state}</b>",
        f"Generation {frame.number:,} of {evolution.generations:,}",
        _outcome(session, frame),
    ]
    if not applied and not opening:
        progress[2] = f"<b>The settings have not been applied: the figures are still those of {title}.</b>"
    about = [title, f"{evolution.elk:,} elk", f"{days} day" if days == 1 else f"{days} days"]
    about += [f"seed {world.scenario.seed}", landscapes.origins(world.maps)]
    if frame.number and not session.background.grazed:
        about.append("grass shown ungrazed")
    if state == "Finished":
        about.append("raise Generations to go on")
    if clickable and frame.number:
        about.append("click an elk to inspect it")
    return (
        f'<div style="font-size: 15px">{" · ".join(filter(None, progress))}</div>'
        f'<div class="quiet" style="overflow-wrap: anywhere">{html.escape(" · ".join(about))}</div>'
    )
