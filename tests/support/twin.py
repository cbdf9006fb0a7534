"""A naive twin of the engine, written from Morales et al. (2005) in plain NumPy and double precision.

It shares no code with the engine. The whole grid regrows every night, block means are summed afresh at each look,
the next elk is found by searching the clocks, and the end of a meal by searching for the gram that fills the gut.
"""

import datetime
import math
from types import SimpleNamespace

import numpy as np

STEPS = {
    "E": (0, 1),
    "SE": (1, 1),
    "S": (1, 0),
    "SW": (1, -1),
    "W": (0, -1),
    "NW": (-1, -1),
    "N": (-1, 0),
    "NE": (-1, 1),
}
PAD = 13


def network(senses, weights):
    hidden = 1 - 2 / (1 + np.exp(np.clip(2 * (np.array(senses) @ weights[0]), -700, 700)))
    return hidden @ weights[1]


def sigmoid(sums):
    return np.exp(-np.logaddexp(0, -2 * sums))


def split_genes(genes, sizes):
    """In the order that docs/files.md gives."""
    shapes = {
        "explore": (108, sizes.explore_nodes, 8),
        "forage": (27, sizes.forage_nodes, 8),
        "switch": (8, sizes.switch_nodes, 3),
        "diet": (5, sizes.diet_nodes, 3),
    }
    rest, weights = genes.astype(float), {}
    for name, (inputs, hidden, outputs) in shapes.items():
        first, second, rest = np.split(rest, [inputs * hidden, (inputs + outputs) * hidden])
        weights[name] = first.reshape(inputs, hidden), second.reshape(hidden, outputs)
    (delta,) = rest
    return weights, delta


def intake_rate(grass, γ, s):
    """Appendix 1, as printed."""
    size, v, r, h = (
        np.array(s.grass.plant_size),
        s.feeding.search_speed,
        s.feeding.chewing_rate,
        s.feeding.cropping_time,
    )
    met = np.sqrt(grass / size) * γ
    if met.sum() < 1e-100:
        return 0.0
    large = 1 / (v * met.sum()) <= size / r
    α = met[large].sum() / met.sum()
    process3 = process2 = 0.0
    if met[large].sum() > 0:
        process3 = r * (met * size)[large].sum() / (r * h * met[large].sum() + (met * size)[large].sum())
    if (small := met[~large].sum()) > 0:
        process2 = v * (met * size)[~large].sum() * met.sum() / (v * h * small * met.sum() + small)
    return α * process3 + (1 - α) * process2


class Twin:
    def __init__(self, scenario, maps, genes, starts, southern=False):
        self.s = s = scenario
        self.southern = southern
        self.size = s.landscape.cell_size
        self.known = np.isfinite(maps["forage"].values)
        self.rows, self.columns = self.known.shape
        self.qmax = np.nan_to_num(maps["forage"].values.astype(float)) * s.grass.usable_share
        self.beyond = np.zeros((3, self.rows + 2 * PAD, self.columns + 2 * PAD))
        self.beyond_qmax = self.extended(self.qmax)
        self.risk = self.extended(np.nan_to_num(maps["risk"].values.astype(float)))
        self.height = self.extended(maps["elevation"].values.astype(float))
        self.passable = self.extended(self.known)
        self.q = self.beyond[:, PAD:-PAD, PAD:-PAD]  # nobody grazes beyond the edge
        for _ in range(s.grass.head_start):
            self.regrow()
        self.day = 0
        self.elk = []
        for number, (own, (row, column)) in enumerate(zip(genes, starts, strict=True)):
            weights, delta = split_genes(own, s.networks)
            body = {"lean": s.body.start_lean, "fat": s.body.start_fat, "exposure": 0.0, "fate": "alive"}
            self.elk.append(SimpleNamespace(id=number, weights=weights, delta=delta, row=row, column=column, **body))

    def extended(self, layer):
        return np.pad(layer, PAD, mode="constant" if self.s.landscape.edge == "barrier" else "edge")

    def regrow(self):
        """Eq. 2."""
        d, qmax = self.s.grass.maturing, self.beyond_qmax
        q1, q2, q3 = self.beyond.copy()
        crowding = np.divide(q1 + q2 + q3, qmax, out=np.ones_like(qmax), where=qmax > 0)
        self.beyond[0] = np.maximum((1 - d) * q1 + self.s.grass.regrowth * qmax * (1 - crowding), 0)
        self.beyond[1] = q2 - d * q2 + d * q1
        self.beyond[2] = q3 + d * q2

    def julian_date(self, later=0):
        year_without_leap_day = datetime.date(2001, 1, 1)
        date = year_without_leap_day + datetime.timedelta(self.s.season.first_day - 1 + self.day + later)
        return date.timetuple().tm_yday

    def date(self):
        if self.s.networks.date_sense == "share_of_season":
            return self.day / self.s.season.days
        return self.julian_date() / 365

    def start_day(self, elk):
        b, mass = self.s.body, elk.lean + elk.fat
        julday = self.julian_date(later=182 if self.southern else 0)
        cycl = b.appetite_mean + b.appetite_swing * math.cos(b.appetite_frequency * (julday - b.appetite_peak) / 365)
        printed = cycl * b.growth_base + b.growth_per_mass * mass
        tapering = cycl * (b.growth_base - b.growth_per_mass * mass)
        growth = max(0, min(printed if b.growth_form == "printed" else tapering, b.max_mass - mass))
        elk.growth_energy = growth / (b.fat_share / b.fat_energy + (1 - b.fat_share) / b.protein_energy)
        elk.mass, elk.clock, elk.walked, elk.gut = mass, 0.0, 0.0, np.zeros(3)
        elk.maintenance = b.maintenance * mass**b.maintenance_exponent

    def energy(self, grams):
        g = self.s.grass
        return grams @ g.digestibility / 100 * g.gross_energy * g.metabolisable

    def fibre(self, gut):
        return gut @ self.s.grass.fibre / gut.sum() if gut.any() else self.s.feeding.empty_gut_fibre

    def capacity(self, elk, meal=0.0):
        """Eq. 3, for the gut with this meal in it too."""
        f, ndf = self.s.feeding, self.fibre(elk.gut + meal)
        return 1000 * (f.intake_base - f.intake_per_fibre * ndf + f.intake_per_mass * elk.mass**f.intake_exponent)

    def until_full(self, elk, meal):
        """The part of a meal that is eaten, when "the DVI value was updated as the animal ate"."""

        def fits(share):
            return (elk.gut + share * meal).sum() <= self.capacity(elk, share * meal)

        if fits(1):
            return meal
        eaten, too_much = 0.0, 1.0
        for _ in range(40):
            share = (eaten + too_much) / 2
            eaten, too_much = (share, too_much) if fits(share) else (eaten, share)
        return eaten * meal

    def fill(self, elk):
        return elk.gut.sum() / self.capacity(elk)

    def fatness(self, elk):
        return elk.fat / elk.mass / self.s.networks.fat_scale

    def place(self, elk, way=(0, 0), side=1):
        """Grass by class, then risk, as sensed in a block."""
        row, column, half = elk.row + PAD + side * way[0], elk.column + PAD + side * way[1], side // 2
        block = np.s_[..., row - half : row + half + 1, column - half : column + half + 1]
        return [*self.beyond[block].mean((1, 2)) / self.s.networks.food_scale, self.risk[block].mean()]

    def rise(self, elk, way):
        row, column = elk.row + PAD, elk.column + PAD
        return self.height[row + way[0], column + way[1]] - self.height[row, column]

    def open_ways(self, elk):
        return [name for name, way in STEPS.items() if self.passable[elk.row + PAD + way[0], elk.column + PAD + way[1]]]

    def slopes(self, elk):
        ways = self.open_ways(elk)
        return [
            self.rise(elk, way) / (self.size * math.hypot(*way)) if name in ways else 0 for name, way in STEPS.items()
        ]

    def switch_senses(self, elk):
        season = self.s.season
        return [
            self.fill(elk),
            self.fatness(elk),
            elk.clock / season.active_hours,
            self.date(),
            *self.place(elk),
        ]

    def diet_senses(self, elk):
        grass = self.q[:, elk.row, elk.column]
        return [self.fill(elk), self.fibre(elk.gut) / 100, *(grass / (grass.sum() or 1))]

    def forage_senses(self, elk):
        places = np.array([self.place(elk, way) for way in [*STEPS.values(), (0, 0)]])
        return [*places[:, :3].sum(1), *places[:, 3], *self.slopes(elk), self.fill(elk)]

    def explore_senses(self, elk):
        places = [value for side in (1, 3, 9) for way in STEPS.values() for value in self.place(elk, way, side)]
        x, y = (elk.column + 0.5) / self.columns, (self.rows - elk.row - 0.5) / self.rows
        return [*places, *self.slopes(elk), self.fatness(elk), self.date(), x, y]

    def foraging_hours(self, elk, output):
        """Eq. 1."""
        hours = min(output * elk.delta + self.s.feeding.min_bout, self.s.feeding.max_bout)
        return min(hours, self.s.season.active_hours - elk.clock)

    def exploring_hours(self, elk, way):
        km = self.size * (math.hypot(*STEPS[way]) if way else 1) / 1000
        return min(km / self.s.body.exploring_speed, self.s.season.active_hours - elk.clock)

    def meal(self, elk, grass, γ, hours):
        size = np.array(self.s.grass.plant_size)
        diet = np.sqrt(grass / size) * γ * size
        if diet.sum() < 1e-100:
            return np.zeros(3)
        diet /= diet.sum()
        wanted = elk.maintenance + elk.walked + elk.growth_energy - self.energy(elk.gut)
        grams = max(0, min(intake_rate(grass, γ, self.s) * 60 * hours, wanted / self.energy(diet)))
        room, in_cell = self.capacity(elk) - elk.gut.sum(), grass * self.size**2
        if self.s.feeding.gut_limit == "before_bout":
            meal = np.minimum(min(grams, room) * diet, in_cell)
        else:
            meal = self.until_full(elk, np.minimum(self.until_full(elk, grams * diet), in_cell))
        return meal if min(room, meal.sum()) > self.s.feeding.min_meal else np.zeros(3)

    def eat(self, elk, meal):
        elk.gut = elk.gut + meal
        self.q[:, elk.row, elk.column] = np.maximum(self.q[:, elk.row, elk.column] - meal / self.size**2, 0)

    def end_bout(self, elk, hours, way):
        b = self.s.body
        elk.exposure += self.risk[elk.row + PAD, elk.column + PAD] * hours
        elk.clock += hours
        if way:
            km, up = self.size * math.hypot(*STEPS[way]) / 1000, self.rise(elk, STEPS[way]) / 1000
            climbing = elk.mass * up * (b.uphill_cost if up > 0 else b.downhill_saving)
            elk.walked += max(0, b.locomotion * elk.mass**b.locomotion_exponent * km + climbing)
            elk.row, elk.column = elk.row + STEPS[way][0], elk.column + STEPS[way][1]
            if not (0 <= elk.row < self.rows and 0 <= elk.column < self.columns):
                elk.fate = "left_map"

    def alive(self):
        return [elk for elk in self.elk if elk.fate == "alive"]

    def due(self):
        """Elk with time left today, earliest first."""
        waiting = [elk for elk in self.alive() if elk.clock < self.s.season.active_hours - 1e-9]
        return sorted(waiting, key=lambda elk: elk.clock)

    def night(self):
        """Eq. 6, then eq. 2."""
        b = self.s.body
        for elk in self.alive():
            balance = self.energy(elk.gut) - elk.maintenance - elk.walked
            elk.fat += b.fat_share * balance / b.fat_energy
            elk.lean += (1 - b.fat_share) * balance / b.protein_energy
            if elk.fat <= 0:
                elk.fate = "starved"
        self.regrow()
        self.day += 1

    def fitness(self, elk):
        return elk.fat * math.exp(-self.s.predation.hazard * elk.exposure) if elk.fate == "alive" else 0.0

    def best(self, sums, names, allowed, tolerance=0.0):
        outputs = {name: min(total, self.s.networks.saturation) for name, total in zip(names, sums, strict=False)}
        return [name for name in allowed if outputs[name] >= max(outputs[other] for other in allowed) - tolerance]

    def live_freely(self, rng):
        """A season on its own decisions. Returns how many it made."""
        decisions = 0

        def move(elk, name, senses):
            best = self.best(network(senses, elk.weights[name]), STEPS, self.open_ways(elk))
            return best[rng.integers(len(best))] if best else None

        while self.day < self.s.season.days:
            for elk in self.alive():
                self.start_day(elk)
            while due := self.due():
                elk, decisions = due[0], decisions + 1
                sums = network(self.switch_senses(elk), elk.weights["switch"])
                if rng.choice(self.best(sums, *[("forage", "explore")] * 2)) == "forage":
                    hours = self.foraging_hours(elk, sigmoid(sums[2]))
                    γ = sigmoid(network(self.diet_senses(elk), elk.weights["diet"]))
                    self.eat(elk, self.meal(elk, self.q[:, elk.row, elk.column], γ, hours))
                    self.end_bout(elk, hours, move(elk, "forage", self.forage_senses(elk)))
                else:
                    way = move(elk, "explore", self.explore_senses(elk))
                    self.end_bout(elk, self.exploring_hours(elk, way), way)
            self.night()
        return decisions
