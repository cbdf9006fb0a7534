"""Animals' positions through time."""

from typing import Any

import pandas as pd


class Tracks:
    """`fixes` has id, time (UTC), x and y (metres, in `crs`), in order of animal and time. `animals` is by id."""

    def __init__(self, fixes: pd.DataFrame, crs: Any = None, animals: pd.DataFrame | None = None) -> None:
        import pyproj

        self.fixes = fixes.sort_values(["id", "time"], ignore_index=True)
        self.crs = pyproj.CRS(crs) if crs else None
        times = self.fixes.groupby("id")["time"]
        self.animals = pd.DataFrame({"fixes": times.size(), "span": times.max() - times.min()})
        if animals is not None:
            self.animals = self.animals.join(animals)

    def __repr__(self) -> str:
        return f"<Tracks: {len(self.animals):,} animals, {len(self.fixes):,} fixes>"
