"""The Python lines that remake what is on the screen. Every value is written by `repr`, so a name stays text."""

from typing import Any

import numpy as np

from workbench.app.session.map_files import upload_checksum
from workbench.runs import Run
from workbench.scenario import FILES, Scenario
from workbench.utils.files import file_name


def call(function: str, *arguments: str, **named: Any) -> str:
    """Write a call of a function, leaving out any named argument that is None."""
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in named.items()}
    given = [f"{name}={value!r}" for name, value in plain.items() if value is not None]
    return f"{function}({', '.join([*arguments, *given])})"


def _value(name: str, value: Any) -> str:
    if name not in FILES or not value:
        return repr(value)
    if checksum := upload_checksum(value):
        return call("find_file", repr(file_name(value)), checksum=checksum)
    return repr(file_name(value))


def run_lines(run: Run, variable: str = "run") -> list[str]:
    """Write the lines that make a run again.

    Parameters
    ----------
    run : Run
    variable : str
        What they call it.

    Returns
    -------
    list of str
        They find an uploaded map by its contents, so another file of its name is refused.
    """
    if not run.from_random_founders:
        file = f"{variable}.nc"
        return [f"{variable} = wb.load_run({file!r})  # its elk came from another run, so download it, under this name"]
    scenario = run.world.scenario.updated({"evolution.generations": max(run.generations, 1)})
    preset = scenario.nearest_preset()
    changes = scenario.changes_from(Scenario.preset(preset))
    return [
        f"scenario = wb.Scenario.preset({preset!r}).updated({{",
        *(f"    {name!r}: {_value(name, value)}," for name, value in changes.items()),
        "})",
        f"{variable} = wb.evolve(scenario)",
    ]


def script(lines: list[str], figures: list[str]) -> str:
    """Write a whole script from its lines, and from the expressions that draw its figures."""
    head = ["# Run this beside any files that it names.", "import holoviews as hv", "", "import workbench as wb"]
    if any("find_file(" in line for line in lines):
        head.append("from workbench.landscapes.checksums import find_file")
    shown = [
        "",
        "figures = hv.Layout([",
        *(f"    {figure}," for figure in figures),
        "]).cols(2).opts(shared_axes=False)",
    ]
    saved = ['wb.plots.save(figures, "figures.html", overwrite=True)  # in a notebook, just write: figures']
    return "\n".join([*head, "", *lines, *(shown + saved if figures else [])]) + "\n"
