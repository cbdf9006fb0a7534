"""Small jobs with known answers. Between them they call, and so compile, every kernel."""

import math
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import workbench as wb
from workbench.cli.notebook_copies import hand_out

Finding = tuple[bool, str]  # whether it is as it should be, and what was found


def _near(what: str, found: float, expected: float, within: float) -> Finding:
    return math.isclose(found, expected, rel_tol=within), f"{what} is {found:,.5g}, and should be near {expected:,.5g}"


def evolution() -> Finding:
    """Check that fitness rises in a small run, and that the saved run replays."""
    small = {"seed": 1, "evolution.elk": 40, "evolution.generations": 20, "season.days": 20}
    run = wb.evolve(wb.Scenario.preset("classroom").updated(small), progress=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "run.nc"
        run.save(path)
        wb.load_run(path).replay(10).grass(10)  # a replay refuses to differ from the record
    first, last = run.fitness["mean"].iloc[[0, -1]]
    return last > 1.5 * first, f"mean fitness went from {first:.1f} to {last:.1f} kg, and the saved run replays"


def collars() -> Finding:
    """Check that reading a collar file sets aside the one wild fix in it."""
    from workbench.tracks.resampling import at_one_interval

    fixes = wb.walks.search_loops(1, 300, step_length=100, interval="1h", seed=1).fixes[["id", "time", "x", "y"]]
    fixes.loc[150, "x"] += 500_000
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "collar.csv"
        fixes.to_csv(path, index=False)
        tracks = wb.read_tracks(path, crs="metres", timezone="UTC")
    at_one_interval(tracks, "2h")
    set_aside = len(fixes) - len(tracks.fixes)
    return set_aside == 1, f"{set_aside} of a collar's {len(fixes)} fixes is set aside, and 1 was planted as wild"


def walks() -> Finding:
    """Check that every kind of walk runs, and that a correlated walk spreads as theory says."""
    for simulate_walk in wb.walks.WALKS.values():
        simulate_walk(walkers=2, steps=50, seed=1)
    wb.walks.biased_correlated(1, 5, seed=1).expected_msd(5)
    walk = wb.walks.correlated(4000, 50, seed=1)
    ends = walk.xy[:, walk.starts[1:] - 1]
    return _near("spread (m2)", (ends**2).sum(axis=0).mean(), float(walk.expected_msd(50)), 0.1)


def search() -> Finding:
    """Check that a straight searcher finds prey at the rate that theory gives."""
    prey = wb.walks.uniform_prey(seed=1)
    wb.walks.search(prey, replicates=2, seed=1)
    race = wb.walks.search(prey, "straight", replicates=50, seed=1)
    return _near("prey found an hour", 3600 * race.efficiency["efficiency"]["straight"], 3600 * 0.005, 0.15)


def paths() -> Finding:
    """Check that the analyses of paths run, and give a straight line's residence time."""
    walk = wb.walks.correlated(5, 200, interval="1D", seed=1)
    wb.paths.redistribution_kernels(walk)
    wb.paths.by_radius(walk, [30])
    line = wb.paths.rediscretise(wb.walks.correlated(1, 100, step_length=10, mean_cosine=0.9999, seed=1), 5)
    return _near("hours to cross 200 m at 10 m/h", wb.paths.residence_time(line, 100).median() / 3600, 20, 0.02)


def modes() -> Finding:
    """Check that a hidden Markov model recovers a simulated forager's modes."""
    forager = wb.walks.two_scale(1, 1000, seed=1)
    wb.paths.phases(forager)
    fit = wb.paths.hidden_markov(forager, starts=3)
    table = wb.paths.score(forager, fit).drop(columns="none", errors="ignore")
    right = table.max().sum() / table.sum().sum()
    return right > 0.8, f"{right:.0%} of a forager's steps are put in their true mode"


def home_ranges() -> Finding:
    """Check that the analyses of space use run, and give the 95% area of one Gaussian kernel."""
    herd = wb.walks.search_loops(2, 500, step_length=100, seed=1)
    for kind in "ud", "rd":
        wb.spaceuse.overlap(wb.spaceuse.bridge_density(herd, kind))
    wb.spaceuse.time_within(herd, 100)
    wb.spaceuse.shift_test(herd, 100)
    wb.spaceuse.difference_density(herd, 0, 1)
    stationary = wb.walks.brownian(1, 50, step_length=0.1, seed=1)  # its density is one Gaussian kernel
    area = wb.spaceuse.kernel_density(stationary, bandwidth=100, cell=10)[0].area(0.95)
    return _near("a 95% range (ha)", area / 1e4, -2 * math.pi * math.log(0.05), 0.02)


def figures() -> Finding:
    """Check that tracks are drawn, and that the dashboard loads."""
    import holoviews as hv

    lines = hv.render(wb.plots.tracks(wb.walks.brownian(3, 20, seed=1))).renderers
    return len(lines) == 3 and callable(wb.app.LiveView), f"{len(lines)} of 3 paths are drawn, and the dashboard loads"


def notebooks() -> Finding:
    """Check that the notebooks can be copied, and that Jupyter's Python can load the lessons."""
    import jupyterlab
    from jupyter_client.manager import run_kernel

    with tempfile.TemporaryDirectory() as folder:
        copied = hand_out(folder)["copied"]
    with run_kernel(kernel_name="python3", extra_arguments=["--log-level=ERROR"]) as kernel:
        reply = cast(Any, kernel).execute("import workbench.lessons", reply=True, timeout=300)["content"]
    if reply["status"] != "ok":
        return False, f"Jupyter's Python could not load the lessons: {reply['evalue']}"
    return bool(copied), f"{len(copied)} notebooks are here, and JupyterLab {jupyterlab.__version__} can run them"


CHECKS: dict[str, Callable[[], Finding]] = {
    job.__name__.replace("_", " "): job
    for job in (evolution, collars, walks, search, paths, modes, home_ranges, figures, notebooks)
}
