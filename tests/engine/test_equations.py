"""Each equation against a case worked by hand, with the paper's constants."""

import numpy as np
import pytest
from numba import njit
from support.scenarios import small

from workbench.engine import body, feeding, genetics, grass, networks, scheduler, state
from workbench.engine.lanes import exp, lane, lanes, load, store, tanh
from workbench.runs.world import World


def constants(changes=None):
    return World(small(changes)).new_season().p


P = constants()


def call(kernel, *args):
    """Kernels have no entry from Python."""
    return njit(lambda *args: kernel(*args))(*args)


def an_elk(**fields):
    elk = np.zeros(1, state.ELK)[0]
    for name, value in ({"lean": 200, "fat": 20} | fields).items():
        elk[name] = value
    return elk


def awake():
    elk = an_elk()
    call(body.start_day, elk, 1.0, P)
    return elk


def test_eq1_foraging_time():
    assert call(feeding.foraging_time_eq1, 0.25, 6.0, P) == 2.0
    assert call(feeding.foraging_time_eq1, 1.0, 10.0, constants({"feeding.max_bout": 24})) == 10.5
    assert call(feeding.foraging_time_eq1, 1.0, 10.0, P) == 5.0


def test_eq2_regrowth():
    # Qmax 10, d 0.2, μ0 3: Q1 = 0.8 × 1 + 3 × (1 − 6/10), Q2 = 2 − 0.4 + 0.2, Q3 = 3 + 0.4
    assert grass.regrowth_eq2(0.2, 0.3) @ [1, 2, 3, 10] == pytest.approx([2.0, 1.8, 3.4, 10])


def test_eq2_from_bare_ground():
    table = grass.growth_table(0.25, 0.25, head_start=1, days=2)
    np.testing.assert_allclose(table["ungrazed"][:2], [[0.25, 0, 0], [0.375, 0.0625, 0]])


def test_eq3_voluntary_intake():
    # 220^0.9 = 128.286: 2.5 − 2.695 + 7.8255 kg
    body_term = call(feeding.body_intake_eq3, 220.0, P)
    assert call(feeding.voluntary_intake_eq3, 55.0, body_term, P) == pytest.approx(7630.5, abs=0.2)


def test_eq4_appetite():
    assert call(body.appetite_eq4, 182, P) == 1.0
    assert call(body.appetite_eq4, 121, P) == pytest.approx(0.6 + 0.4 * 0.51154, abs=1e-4)  # cos 1.03382


def test_eq5_potential_growth():
    assert call(body.potential_growth_eq5, 0.8, 220.0, P) == pytest.approx(1.12 + 0.99)
    assert call(body.potential_growth_eq5, 0.8, 310.5, P) == pytest.approx(0.5)
    assert call(body.potential_growth_eq5, 0.8, 312.0, P) == 0
    tapering = constants({"body.growth_form": "tapering"})
    assert call(body.potential_growth_eq5, 0.8, 220.0, tapering) == pytest.approx(0.8 * 0.41)


def test_costs():
    assert call(body.maintenance_cost, 256.0, P) == pytest.approx(445 * 64)
    assert call(body.walking_cost, 220.0, P) == pytest.approx(12.43 * 35.156, rel=1e-4)
    elk = an_elk(walking_cost=400)
    assert call(body.step_cost, elk, 100.0, 10.0, P) == pytest.approx(40 + 20.15 * 220 * 0.01)
    assert call(body.step_cost, elk, 100.0, -10.0, P) == pytest.approx(40 - 1.2 * 220 * 0.01)
    assert call(body.step_cost, elk, 100.0, -500.0, P) == 0


def test_eq6_energy_balance():
    elk = an_elk(eaten=77_650, spent=30_000)  # 47,650 kJ: 38,120 as fat and 9,530 as protein
    call(body.energy_balance_eq6, elk, P)
    assert (elk["fat"], elk["lean"], elk["fate"]) == pytest.approx((21, 200 + 9530 / 22_640, state.ALIVE))
    elk = an_elk(fat=0.9, spent=47_650)
    call(body.energy_balance_eq6, elk, P)
    assert (elk["fat"], elk["fate"]) == pytest.approx((-0.1, state.STARVED))


def test_fitness_is_fat_times_survival():
    elk = np.array([an_elk(fat=50, exposure=1000), an_elk(fate=state.LEFT_MAP)])
    assert body.fitness(elk, 2e-4) == pytest.approx([50 * 0.818731, 0])


@njit
def appendix_1(grass, γ, p):
    accepted = feeding.accepted_plants(lanes(grass), lanes(γ), p)
    encounters = feeding.encounter_rate_a1(accepted, p)
    return lane(encounters, 0), feeding.handling_limited_a2(encounters, p), lane(feeding.intake_rate(accepted, p), 0)


@pytest.mark.parametrize(
    ("γ", "encounters", "handled", "rate"),
    [
        # D is 1, 4 and 1 plants a m². A plant of 0.5 g is handled from 94.8 encounters a minute, of 3.5 g from 13.5.
        ((0.0, 1.0, 0.0), 120, 0b111, 47.41 * 3.5 / (0.71115 + 3.5)),  # A.4
        ((1.0, 0.0, 0.0), 60, 0b110, 60 * 0.5 / (1 + 0.9)),  # A.6
        # A.3: α = 0.5. A.5: 47.41 × 1.99 / (0.71115 × 0.5 + 1.99). A.7: 60 × 0.25 × 1 / (0.9 × 0.5 × 1 + 0.5)
        ((0.5, 0.2, 0.1), 60, 0b110, 0.5 * 40.2230 + 0.5 * 15.7895),
        ((0.0, 0.0, 0.0), 0, 0, 0),
    ],
)
def test_appendix_1(γ, encounters, handled, rate):
    assert appendix_1((0.5, 14.0, 5.9), γ, P) == pytest.approx((encounters, handled, rate), rel=1e-5)


@njit
def meal(elk, grass, hours, p, γ=(1.0, 1.0, 1.0)):
    grams = feeding.meal_size(elk, lanes(grass), lanes(γ), hours, p)
    feeding.add_to_gut(elk, grams, p)
    return lane(grams, 0), lane(grams, 1), lane(grams, 2)


def test_a_meal_is_limited_by_time_gut_grass_or_appetite():
    assert meal(awake(), (0.0, 14.0, 0.0), 1.0, P) == pytest.approx((0, 60 * 39.4037, 0), rel=1e-5)
    assert meal(awake(), (0.0, 14.0, 0.0), 10.0, P) == pytest.approx((0, 7630.5, 0), abs=0.2)
    assert meal(awake(), (0.0, 1.0, 0.0), 10.0, P) == pytest.approx((0, 28.5**2, 0))
    sated = awake()
    sated["eaten"] = sated["spent"] + sated["growth"] - 788.84  # 100 g × 0.52 × 18.5 × 0.82
    assert meal(sated, (0.0, 14.0, 0.0), 10.0, P) == pytest.approx((0, 100, 0), rel=1e-5)


def test_a_meal_is_split_by_encounters_and_size_and_sets_the_guts_fibre():
    elk = awake()
    grams = np.array(meal(elk, (0.5, 14.0, 5.9), 0.5, P))
    assert grams / grams.sum() == pytest.approx(np.array([0.5, 7, 5.9]) / 13.4)
    assert elk["gut_fibre"] == pytest.approx((17.5 + 385 + 442.5) / 13.4)
    assert elk["gut_capacity"] == pytest.approx(7630.5 - 49 * (845 / 13.4 - 55), abs=0.2)


@pytest.mark.parametrize(
    ("gut", "fibre", "grass", "grams"),
    [
        # Eq. 3 is 10,325.5 − 49 NDF grams: 8,610.5 of young grass alone, and 6,650.5 of mature.
        (0, 55, (50.0, 0.0, 0.0), 8610.5),
        (0, 55, (0.0, 0.0, 50.0), 6650.5),
        # 4,000 g of young and 3,672.4 g of mature grass have an NDF of 54.146, for which eq. 3 gives their 7,672.4 g.
        (4000, 35, (0.0, 0.0, 50.0), 3672.4),
        (4000, 75, (50.0, 0.0, 0.0), 3575.6),  # an NDF of 56.120
    ],
)
def test_eq3_follows_the_fibre_of_a_meal_as_it_is_eaten(gut, fibre, grass, grams):
    elk = awake()
    elk["gut"], elk["gut_fibre"], elk["gut_capacity"], elk["growth"] = gut, fibre, 10_325.5 - 49 * fibre, 1e6
    assert sum(meal(elk, grass, 10.0, P)) == pytest.approx(grams, abs=0.3)
    assert elk["gut"] == pytest.approx(10_325.5 - 49 * elk["gut_fibre"], abs=0.2)
    assert not call(feeding.is_hungry, elk, P)


def test_eq3_holds_when_young_grass_runs_out_and_leaves_a_more_fibrous_meal():
    calf = an_elk(lean=25, fat=5)
    call(body.start_day, calf, 1.0, P)
    # A diet that is a fifth young grass would fill the gut at 519 g, but the cell has only 8 g of it.
    young, _, mature = meal(calf, (0.01, 0.0, 0.6), 10.0, P, (1.0, 1.0, 0.15))
    assert young + mature == pytest.approx(3802.3 - 49 * (35 * young + 75 * mature) / (young + mature), abs=0.2)


def test_fig2_network():
    net = np.zeros(1, [("senses", "f4", 2), ("hidden", "f4", (2, 2)), ("output", "f4", (2, 1))])[0]
    net["senses"], net["hidden"], net["output"] = [1, 0.5], [[1, -1], [2, 1]], [[1], [2]]
    output = njit(lambda n: lane(networks.output_sigmoid(networks.forward_pass(n.senses, n.hidden, n.output)), 0))(net)
    # tanh 2 = 0.964028 and tanh −0.5 = −0.462117, so the sum is 0.039793
    assert output == pytest.approx(0.519886, abs=1e-6)


@pytest.mark.parametrize(
    ("ours", "true", "tolerance"), [(tanh, np.tanh, {"atol": 4e-7}), (exp, np.exp, {"rtol": 1e-6})]
)
def test_functions_of_lanes_have_single_precision(ours, true, tolerance):
    @njit
    def apply(records):
        for record in records:
            store(record.x, ours(load(record.x)))

    x = np.linspace(-40, 40, 70_000, dtype=np.float32)
    result = x.copy()
    apply(result.view([("x", "f4", 7)]))
    np.testing.assert_allclose(result, true(x.astype(float)), **{"rtol": 0} | tolerance)


def test_saturated_outputs_tie_evenly_and_barred_ways_are_never_taken():
    @njit
    def choices(elk, p):
        best = networks.best_outputs(lanes((13.0, 11.9, 30.0, 0.0, 50.0, 12.1, -9.0, 1.0)), 0b11101111, p)
        return np.array([networks.choose_direction(best, elk) for _ in range(30_000)])

    shares = np.bincount(choices(an_elk(), P), minlength=8) / 30_000
    assert shares == pytest.approx([1 / 3, 0, 1 / 3, 0, 0, 1 / 3, 0, 0], abs=0.01)


@pytest.mark.parametrize("count", [1, 2, 100, 10_000])
def test_the_scheduler_sorts_by_clock_then_by_number(count):
    @njit
    def order(queue, clocks):
        for index, clock in enumerate(clocks):
            scheduler.schedule(queue, index, clock, True)
        turns = []
        while scheduler.anyone_due(queue):
            turns.append(scheduler.next_elk(queue))
            scheduler.schedule(queue, turns[-1], 0.0, False)
        return turns

    clocks = np.random.default_rng(count).uniform(0, 24, count).round(1)
    assert order(scheduler.empty_queue(count), clocks) == list(np.argsort(clocks, kind="stable"))


def test_parents_are_drawn_in_proportion_to_fitness_or_evenly():
    rng = np.random.default_rng(0)
    for fitness, shares in ([0, 1, 3, 0], [0, 0.25, 0.75, 0]), ([0, 0, 0, 0], [0.25] * 4):
        parents = genetics.select_parents(np.tile(np.array(fitness, float), 10_000), rng)
        assert np.bincount(parents % 4, minlength=4) / 40_000 == pytest.approx(shares, abs=0.01)


def test_mutation_has_the_papers_rate_and_size_and_wraps():
    layout = networks.genome_layout(switch_nodes=8, diet_nodes=5, forage_nodes=16, explore_nodes=16)
    assert genetics.gene_count(layout) == 8 * 11 + 5 * 8 + 16 * 35 + 16 * 116 + 1
    ranges = genetics.gene_ranges(layout, 5, 10)
    parent = ranges[1] - 0.01
    elders = genetics.genomes_from(np.array([ranges[0], parent]), layout)
    young = genetics.offspring(elders, np.ones(2000, int), 0.02, 1, ranges, np.random.default_rng(0))
    genes = genetics.genes_of(young)
    changed = genes != parent.astype(np.float32)
    assert changed.mean() == pytest.approx(0.02, rel=0.02)
    assert ((genes - parent + 5) % 10 - 5)[changed].std() == pytest.approx(1, rel=0.02)
    assert (ranges[0] <= genes).all() and (genes <= ranges[1]).all()
    assert 0 <= young["delta"].min() < 1  # δ mutates too, and comes round from the top
