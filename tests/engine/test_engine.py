"""The compiled engine: what it is made of, and when it compiles."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from numba import njit
from numba.core import event
from support.scenarios import SMALL, evolved, small

from workbench.engine import jit, networks, state
from workbench.engine.lanes import store
from workbench.engine.terrain import build_terrain
from workbench.runs.world import network_sizes


def test_the_networks_compile_to_vector_instructions():
    @njit(**jit.OPTIONS)
    def explore(genome, activations):
        store(
            activations.move_sums,
            networks.forward_pass(activations.explore_senses, genome.explore_hidden, genome.explore_output),
        )

    explore(np.zeros(1, networks.genome_layout(**network_sizes(small())))[0], np.zeros(1, state.ACTIVATIONS)[0])
    (assembly,) = explore.inspect_asm().values()
    packed = re.findall(r"\b(?:v?mulps|vfmadd\d+ps|fmla\b.*4s|fmul\b.*4s)", assembly)  # x86, or Arm
    scalar = re.findall(r"\b(?:v?mulss|vfmadd\d+ss|fmadd\s+s|fmul\s+s)", assembly)
    assert len(packed) >= 108 + 16
    assert not scalar


def test_changing_a_value_never_compiles(run):
    run.replay().grass(1)
    changes = {"grass.maturing": 1, "body.growth_form": "tapering", "season.days": np.int16(3), "evolution.elk": 1}
    changes |= {"landscape.edge": "barrier", "landscape.cell_size": 30, "grass.fibre": [1, 2, 3]}
    with event.install_recorder("numba:compile") as compilations:
        replay = evolved(changes).replay()
        replay.bouts(), replay.networks(0), replay.grass(2)
    assert not compilations.buffer


@pytest.mark.slow
def test_it_says_when_it_compiles_and_cached_sizes_do_not_mix(tmp_path):
    def fresh_process(*sizes):
        code = f"""
import workbench as wb
for size in {sizes}:
    scenario = wb.Scenario().updated({SMALL} | {{"networks.forage_nodes": size}})
    print(wb.evolve(scenario, progress=False).last.checksum())"""
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True)

    first, second, both = fresh_process(16), fresh_process(4), fresh_process(16, 4)
    assert jit.COMPILING in first.stderr and jit.COMPILING in second.stderr
    assert jit.COMPILING not in both.stderr
    assert first.stdout != second.stdout
    assert both.stdout == first.stdout + second.stdout


def test_on_a_3_by_3_map_with_a_barrier_cells_have_3_5_or_8_neighbours():
    flat = np.ones((3, 3), np.float32)
    ways = build_terrain(flat, flat, flat, barrier_edge=True).ground
    assert list(np.bitwise_count(ways["open"][ways["on_map"]])) == [3, 5, 3, 5, 8, 5, 3, 5, 3]


@pytest.mark.slow
def test_computing_imports_no_plotting_library():
    code = f"""
import sys, workbench as wb
assert not {{"numpy", "param"}} & set(sys.modules)
wb.evolve(wb.Scenario().updated({SMALL})).tracks()
assert not {{"panel", "holoviews", "bokeh"}} & set(sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
