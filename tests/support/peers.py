"""The R peers' tracks and results, from the outside data."""

import json

import pandas as pd

import workbench as wb

SETS = ["buffalo", "elk", "puechcirc"]


def peer(shared, name):
    """The tracks, with a burst as an animal, and the stored results."""
    folder = shared / "data" / "peers"
    rows = pd.read_csv(folder / f"{name}.csv", parse_dates=["time"]).query("use == 1")
    tracks = wb.Tracks(rows.assign(id=rows["burst"], row=rows.index)[["id", "time", "x", "y", "row"]])
    return tracks, json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))


def per_fix(shared, tracks, results):
    files = [shared / "data" / "peers" / burst["per_fix_file"] for burst in results["bursts"].values()]
    return pd.concat(map(pd.read_csv, files)).set_index("row").loc[tracks.fixes["row"]].reset_index()
