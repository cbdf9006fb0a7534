"""The code on which a run's result depends. All the runs of one experiment must share it."""

import hashlib
from pathlib import Path

from workbench import engine
from workbench.runs import store

PACKAGE, ENGINE = "herbivore-workbench", "the engine's code"

# A copy that follows the repository changes its engine more often than its version.
_SOURCES = "".join(path.read_text("utf-8") for path in sorted(Path(engine.__file__).parent.glob("*.py")))
VERSIONS = {name: store.versions()[name] for name in (PACKAGE, "numpy", "numba")} | {
    ENGINE: hashlib.sha256(_SOURCES.encode()).hexdigest()[:8]
}
