"""Synthetic collars: animals of several ways of life, on several schedules, with faults planted in them."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import workbench as wb

HOUR, DAY = 3600, 86_400
TICK = 300  # s, at which the true paths are drawn
START = pd.Timestamp("2020-05-01", tz="UTC")


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def bearing(rng, size=None):
    return np.exp(2j * np.pi * rng.random(size))


def noise(rng, count):
    return rng.normal(size=count) + 1j * rng.normal(size=count)


def drawn_home(moves, seconds):
    """The path of these moves, for an animal that is drawn back to its centre over so many seconds."""
    return lfilter([1], [1, -np.exp(-TICK / seconds)], moves)


def bouts(rng, count, first_hours, second_hours):
    """Which of two states each tick is in."""
    lengths = rng.exponential([first_hours, second_hours], (count, 2)).ravel() * HOUR / TICK
    lengths = lengths[: np.searchsorted(lengths.cumsum(), count) + 2]
    return (np.arange(len(lengths)) % 2).repeat(np.ceil(lengths).astype(int))[:count]


# Each way of life gives positions as complex metres, one for each tick.


def resident(rng, count):
    spread, seconds = log_uniform(rng, 300, 3000), log_uniform(rng, 0.5, 3) * DAY
    return drawn_home(noise(rng, count) * spread * np.sqrt(2 * TICK / seconds), seconds)


def grazer(rng, count):
    """It lies up, feeds, and now and then travels, so its steps span three orders of magnitude."""
    speed = np.where(bouts(rng, count, 40, 2), 0.6, 0.08 * bouts(rng, count, 3, 4))
    heading = np.cumsum(rng.normal(0, 0.4, count))
    return drawn_home(speed * TICK * rng.gamma(2, 0.5, count) * np.exp(1j * heading), 5 * DAY)


def migrant(rng, count):
    """A grazer that moves 20 to 150 km in some days, and may come back."""
    route = log_uniform(rng, 20e3, 150e3) * bearing(rng)
    ticks = min(abs(route) / log_uniform(rng, 0.2, 0.8) / TICK, count / 4)
    leaves, returns = rng.uniform(0, 0.6) * count, rng.uniform(0.85, 1.5) * count
    time = np.arange(count)
    return grazer(rng, count) + route * (((time - leaves) / ticks).clip(0, 1) - ((time - returns) / ticks).clip(0, 1))


def tortoise(rng, count):
    """Some tens of metres a day, by daylight."""
    by_day = (np.arange(count) * TICK % DAY) < DAY / 3
    return drawn_home(noise(rng, count) * by_day * log_uniform(rng, 1.5, 6), 60 * DAY)


def seabird(rng, count):
    """Shifts at the nest, between trips of up to 500 km."""
    path, tick = np.zeros(count, complex), int(rng.uniform(0, 1) * DAY / TICK)
    while tick < count:
        ticks = int(log_uniform(rng, 6 * HOUR, 4 * DAY) / TICK)
        flying = bouts(rng, ticks, 2, 2)
        flying[:6] = 1
        moves = flying * rng.uniform(8, 14) * TICK * bearing(rng) * np.exp(1j * np.cumsum(rng.normal(0, 0.15, ticks)))
        out = np.cumsum(moves + 30 * noise(rng, ticks))
        trip = np.append(out, out[-1] * np.linspace(1, 0, int(abs(out[-1]) / 12 / TICK) + 2))[: count - tick]
        path[tick : tick + len(trip)] = trip
        tick += len(trip) + int(log_uniform(rng, 6 * HOUR, 2 * DAY) / TICK)
    return path


def commuter(rng, count):
    """A bird that keeps near its roost, but for a brief trip of 5 to 20 km on most days."""
    path, reach = drawn_home(noise(rng, count) * 40, HOUR), log_uniform(rng, 5e3, 15e3)
    for tick in np.arange(0, count - 400, DAY // TICK)[rng.random(len(range(0, count - 400, DAY // TICK))) < 0.8]:
        first, ticks = tick + rng.integers(250), rng.integers(12, 36)
        out = np.minimum(np.minimum(np.arange(ticks), np.arange(ticks)[::-1]) / 4, 1)
        path[first : first + ticks] += out * reach * rng.uniform(0.7, 1.3) * bearing(rng)
    return path


def denning(rng, count):
    """A grazer that lies in a den for a sixth to a third of the track."""
    first, ticks = int(rng.uniform(0.15, 0.5) * count), int(rng.uniform(1 / 6, 1 / 3) * count)
    path = grazer(rng, count - ticks)
    return np.insert(path, first, np.full(ticks, path[first]))


LIVES = {life.__name__: life for life in (resident, grazer, migrant, tortoise, seabird, commuter, denning)}


def every(interval):
    return lambda seconds: np.arange(0, seconds, interval)


def changing(seconds):
    """Two-hourly, and every 15 minutes for two days in each fortnight."""
    times = np.arange(0, seconds, 900)
    return times[(times % (2 * HOUR) == 0) | (times % (14 * DAY) < 2 * DAY)]


def in_bursts(seconds):
    return (np.arange(0, seconds, 2 * HOUR)[:, None] + np.arange(5)).ravel()


# Each schedule's times, and the days that its animal is tracked for.
SCHEDULES = {
    "15 min": (every(900), 30),
    "1 h": (every(HOUR), 60),
    "2 h": (every(2 * HOUR), 120),
    "6 h": (every(6 * HOUR), 240),
    "changing": (changing, 90),
    "bursts": (in_bursts, 60),
}


class Collar:
    """A clean track, to which faults are added. `real` marks the fixes that are the living animal's."""

    def __init__(self, rng, life, schedule):
        self.rng, (self.times_in, days) = rng, SCHEDULES[schedule]
        span = rng.uniform(0.7, 1.3) * days * DAY
        self.seconds = self.fix_times(span)
        path = LIVES[life](rng, int(span / TICK) + 1)
        self.error = rng.uniform(2, 12)
        self.true = path[(self.seconds // TICK).astype(int)]
        self.xy = self.true + self.error * noise(rng, len(self.true))
        self.real = np.ones(len(self.xy), bool)
        self.marked = np.zeros(len(self.xy), bool)
        self.longest_step = np.abs(np.diff(self.xy))[np.diff(self.seconds) <= 1.5 * self.interval].max()
        self.clean = self.table()

    @property
    def interval(self):
        return np.diff(self.times_in(DAY * 14)).max()

    def fix_times(self, span):
        """Up to a tenth of the fixes are missed."""
        times = self.times_in(span).astype(float)
        return times[self.rng.random(len(times)) > self.rng.uniform(0, 0.1)]

    def table(self):
        x, y = self.xy.real + 500_000, self.xy.imag + 5_700_000
        time = START + pd.to_timedelta(self.seconds, "s")
        return pd.DataFrame({"id": "A", "time": time, "x": x, "y": y, "real": self.real, "visible": ~self.marked})

    def extend(self, seconds, xy, at_start=False):
        """Add fixes so many seconds before the first or after the last."""
        order = slice(None, None, -1 if at_start else 1)
        seconds = self.seconds[0] - seconds if at_start else self.seconds[-1] + seconds
        added = {"seconds": seconds, "xy": xy, "real": np.zeros(len(xy), bool), "marked": np.zeros(len(xy), bool)}
        for name, values in added.items():
            setattr(self, name, np.concatenate([getattr(self, name)[order], values])[order])

    def errors(self, count):
        """Of a collar that lies indoors or on the ground: 3 to 30 m, or heavy-tailed."""
        if self.rng.random() < 0.25:
            return 8 * (self.rng.standard_t(2, count) + 1j * self.rng.standard_t(2, count))
        return log_uniform(self.rng, 3, 30) * noise(self.rng, count)

    def drive_to_office(self, at_start, days):
        """20 to 1,000 km at 40 to 90 km/h. The collar may be switched off for the drive, and for some days more."""
        here, route = self.xy[0 if at_start else -1], log_uniform(self.rng, 20e3, 1e6) * bearing(self.rng)
        drive = abs(route) / self.rng.uniform(11, 25)
        seconds = self.fix_times(drive + days * DAY) + self.interval
        xy = here + route * np.minimum(seconds / drive, 1) + self.errors(len(seconds))
        if self.rng.random() < 0.3:
            arrived = seconds >= drive
            seconds, xy = seconds[arrived] + self.rng.integers(10 * 24) * HOUR, xy[arrived]
        self.extend(seconds, xy, at_start)

    def displace(self, rows):
        """By 3 to 100 times the animal's longest step, and from 200 m to 2,000 km, together or each its own way."""
        distance = np.clip(log_uniform(self.rng, 3, 100) * self.longest_step, 200, 2e6)
        self.xy[rows] += distance * bearing(self.rng, len(rows) if self.rng.random() < 0.5 else None)
        self.real[rows] = False


def office_before(collar):
    collar.drive_to_office(True, log_uniform(collar.rng, 1, 15))


def office_after(collar):
    collar.drive_to_office(False, log_uniform(collar.rng, 1, 15))


def death(collar):
    seconds = collar.fix_times(log_uniform(collar.rng, 7, 120) * DAY) + collar.interval
    collar.extend(seconds, collar.true[-1] + collar.errors(len(seconds)))


def death_and_recovery(collar):
    death(collar)
    collar.drive_to_office(False, log_uniform(collar.rng, 0.3, 5))


def wild_fixes(collar):
    for row in collar.rng.choice(np.arange(10, len(collar.xy) - 10, 10), collar.rng.integers(1, 6), replace=False):
        collar.displace([row])


def wild_run(collar):
    collar.displace(collar.rng.integers(10, len(collar.xy) - 15) + np.arange(collar.rng.integers(2, 6)))


def wild_end(collar):
    rows = np.arange(collar.rng.integers(1, 4))
    collar.displace(rows if collar.rng.random() < 0.5 else -1 - rows)


def wrong_clock(collar):
    rows = collar.rng.integers(len(collar.xy) - 5) + np.arange(collar.rng.integers(1, 6))
    collar.seconds[rows] += collar.rng.choice([-1, 1]) * round(log_uniform(collar.rng, 4, 50) * 365) * DAY
    collar.real[rows] = False


def marked_invalid(collar):
    rows = collar.rng.choice(len(collar.xy), collar.rng.integers(1, 20), replace=False)
    collar.xy[rows] += collar.longest_step * noise(collar.rng, len(rows))
    collar.real[rows], collar.marked[rows] = False, True


FAULTS = {
    fault.__name__: fault
    for fault in (
        *(wild_fixes, wild_run, wild_end, marked_invalid, death, death_and_recovery),
        *(office_before, office_after, wrong_clock),
    )
}


def planted(seed, life, schedule, fault):
    """The table with a fault of this kind (None for none), and the clean one."""
    collar = Collar(np.random.default_rng(seed), life, schedule)
    if fault:
        FAULTS[fault](collar)
    return collar.table(), collar.clean


def measures(tracks):
    row = wb.paths.statistics(tracks).iloc[0]
    return np.array([*row[["mean_step", "sinuosity", "diffusion"]], wb.spaceuse.kernel_density(tracks)["A"].area()])


def trial(seed, life, schedule, fault, measured=True):
    """How screening does on one collar. A fault counts as found if at least 95% of its fixes are set aside."""
    table, clean = planted(seed, life, schedule, fault)
    tracks = wb.read_tracks(table, crs="metres")
    kept, real = tracks.fixes["real"], table["real"].sum()
    row = {"seed": seed, "life": life, "schedule": schedule, "fault": fault or "none", "real": real}
    row["lost"], row["doubts"] = real - kept.sum(), len(tracks.reading.doubtful)
    row["found"] = float((~kept).sum() <= 0.05 * (len(table) - real)) if fault else np.nan
    if measured:
        ratios = measures(tracks) / measures(wb.read_tracks(clean, crs="metres", keep_suspect=True))
        row |= dict(zip(["mean_step", "sinuosity", "diffusion", "area"], np.abs(ratios - 1) <= 0.05, strict=True))
    return row


def trials(first_seed, repeats=1, measured=True):
    """Every way of life on every schedule, with each fault and with none."""
    cases = [(life, schedule, fault) for life in LIVES for schedule in SCHEDULES for fault in [*FAULTS, None]] * repeats
    return pd.DataFrame([trial(first_seed + number, *case, measured) for number, case in enumerate(cases)])
