"""Timings and error rates that are too slow for the tests. Each runs as python -m tests.benchmarks.NAME."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))  # for `support`, as pytest has it
