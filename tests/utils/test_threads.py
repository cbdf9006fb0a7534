import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import paths, spaceuse, walks
from workbench.utils import threads

ANALYSES = {
    "steps": paths.steps,
    "visits": lambda herd: paths.visits(herd, 100).to_frame(),
    "hidden Markov": lambda herd: paths.hidden_markov(herd, starts=2).parameters,
    "areas": lambda herd: spaceuse.bridge_density(herd, "rd", by="month").areas(),
    "overlap": lambda herd: spaceuse.overlap(spaceuse.kernel_density(herd)),
    "shifts": lambda herd: spaceuse.shift_test(herd, 200),
    "time within": lambda herd: spaceuse.time_within(herd, 200, period="7D"),
    "search": lambda _: walks.search(replicates=5, seed=1).replicates,
}


@pytest.mark.parametrize("name", ANALYSES)
def test_results_do_not_depend_on_the_cores_or_the_batches(name, monkeypatch):
    fixes = walks.two_scale(5, 900, large_scale="home-ranging", seed=1).fixes
    fixes, found = fixes.assign(x=fixes["x"] + 500_000, y=fixes["y"] + 5_700_000), {}
    found["whole"] = ANALYSES[name](wb.Tracks(fixes, 32611))
    monkeypatch.setattr("workbench.tracks.tracks.GEODESICS_AT_ONCE", 700)
    monkeypatch.setattr("workbench.paths.hmm.BATCH", 700)
    for cores in 1, 5:
        monkeypatch.setattr(threads, "usable_cores", lambda cores=cores: cores)
        found[cores] = ANALYSES[name](wb.Tracks(fixes, 32611))
    pd.testing.assert_frame_equal(found[1], found[5], check_exact=True)
    pd.testing.assert_frame_equal(found[1], found["whole"], rtol=1e-4, atol=1e-5)


def test_an_error_drops_the_work_not_yet_begun():
    begun = []

    def work(item):
        begun.append(item)
        np.sort(np.random.default_rng(item).random(100_000))
        return 1 / item

    with pytest.raises(ZeroDivisionError):
        threads.in_threads(work, range(5000))
    assert len(begun) < 5000
