"""The Python lines that remake what is on the screen. Every value is written by `repr`, so a name stays text."""

from typing import Any

from workbench.files import file_name
from workbench.runs import Run
from workbench.scenario import FILES, Scenario


def call(function: str, *arguments: str, **named: Any) -> str:
    """Arguments that are None are left out."""
    given = (f"{name}={value!r}" for name, value in named.items() if value is not None)
    return f"{function}({', '.join([*arguments, *given])})"


def run_lines(run: Run, variable: str = "run") -> list[str]:
    if not run.from_random_founders:
        return [f"{variable} = wb.load_run({f'{variable}.nc'!r})  # its elk came from another run, so download it too"]
    scenario = run.world.scenario.updated({"evolution.generations": max(run.generations, 1)})
    preset = scenario.nearest_preset()
    changes = {
        name: file_name(value) if name in FILES else value
        for name, value in scenario.changes_from(Scenario.preset(preset)).items()
    }
    return [
        f"scenario = wb.Scenario.preset({preset!r}).updated({{",
        *(f"    {name!r}: {value!r}," for name, value in changes.items()),
        "})",
        f"{variable} = wb.evolve(scenario)",
    ]


def script(lines: list[str], figures: list[str]) -> str:
    head = ["# Run this beside any files that it names.", "import holoviews as hv", "", "import workbench as wb", ""]
    shown = [
        "",
        "figures = hv.Layout([",
        *(f"    {figure}," for figure in figures),
        "]).cols(2).opts(shared_axes=False)",
    ]
    saved = ['wb.plots.save(figures, "figures.html", overwrite=True)  # in a notebook, just write: figures']
    return "\n".join([*head, *lines, *(shown + saved if figures else [])]) + "\n"
