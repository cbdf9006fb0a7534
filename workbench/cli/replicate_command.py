"""The command that runs the paper's study again."""

import sys
from typing import Any

import click

import workbench as wb
from workbench.cli.options import (
    as_json,
    as_rows,
    executor_options,
    quiet_option,
    report,
    resumable,
    scenario_changes,
)
from workbench.cli.reading_options import option_files, reading_options, run_or_tracks
from workbench.utils.files import require_not_input


@click.command()
@click.option("--out", default="replication.html", show_default=True, metavar="REPORT.html", help="One file.")
@click.option("--runs", metavar="FOLDER", help="Where runs are saved as they finish.  [default: REPORT-runs]")
@click.option("--replicates", default=10, show_default=True, metavar="N", help="Of each landscape. The paper has 1.")
@click.option("--generations", type=int, metavar="N", help="In each run.  [default: 1000]")
@click.option("--seed", type=int, metavar="N", help="From which the runs' seeds come.  [default: 2006]")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="For all three landscapes.")
@click.option("--against", metavar="FILE", help="Real tracks, for Figs 7 and 8.")
@reading_options
@executor_options
@click.option("--overwrite", is_flag=True, help="Replace --out even if it is not an earlier report.")
@quiet_option
@as_json
def replicate(
    out: str, runs: str | None, against: str | None, overwrite: bool, quiet: bool, as_json: bool, **options: Any
) -> None:
    """Run the study of Morales et al. (2005) again, and write its figures and a scorecard.

    If it is stopped, the same command goes on from the runs that had finished.

    \b
    workbench replicate --replicates 1
    workbench replicate --against collars.csv
    workbench replicate --set landscape.edge=barrier --out barrier.html
    """
    from workbench.replication.herd import real_quantiles
    from workbench.replication.scoring import readable
    from workbench.report import place_for_report
    from workbench.report.replication import write_report

    changes = scenario_changes(*(options.pop(name) for name in ("generations", "seed", "settings")))
    run_options = {name: options.pop(name) for name in ("replicates", "workers", "scheduler")}
    # What could spoil the report is found out before the runs, not after.
    require_not_input(out, option_files(options))
    source = run_or_tracks((against,), **options) if against else None
    path = place_for_report(out, overwrite, source)
    real = source.tracks() if isinstance(source, wb.Run) else source
    real_quantiles(real)
    runs = runs or str(path.with_name(f"{path.stem}-runs"))
    with resumable(runs):
        study = wb.replication.replicate(changes=changes, out=runs, progress=not quiet, **run_options)
    write_report(study, path, real, overwrite=overwrite)
    failed = len(study.experiment.failures)
    if as_json:
        facts = {"report": out, "folder": runs, "seed": study.experiment.seed, "held": study.held, "failed": failed}
        tables = {"scorecard": study.scorecard.reset_index(), "runs": study.runs}
        report(facts | {"notes": study.notes} | as_rows(tables), as_json)
    else:
        table = readable(study.scorecard).drop(columns="Quartiles").rename_axis(None).to_string()
        click.echo("\n".join([table, "", f"{study.heading}.", *study.notes, f"Wrote {out}"]))
    if failed:
        sys.exit(1)
