"""Every exercise. Each works its answer out from the student's own results."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from workbench import paths
from workbench.engine.senses import CLASSES
from workbench.lessons.marking import Wrong, exercise, function, given, number, word, words
from workbench.lessons.materials import KINDS, Mystery, Neighbours, dense_intake
from workbench.runs import Run
from workbench.scenario import Scenario
from workbench.tracks import Tracks
from workbench.walks import theory

PERCENTAGE = "Give a share from 0 to 1, not a percentage."
# The lessons show these tables rounded. What a student reads from one is right, as is what they compute from it.
WORTH_DECIMALS, SCHEDULE_DECIMALS, ERROR_DECIMALS = 3, 2, 2


@exercise('Take the first generation, `run.fitness["mean"].iloc[0]`, from the last, `run.fitness["mean"].iloc[-1]`.')
def gain(answer: Any, run: Run) -> str:
    """Mark the rise in mean fitness over a run, in kg."""
    mean, best = run.fitness["mean"].to_numpy(), run.fitness["best"].to_numpy()
    slips = {"That is where it ended. Take away where it began.": mean[-1], "Use mean, not best.": best[-1] - best[0]}
    number(answer, mean[-1] - mean[0], slips)
    return f"Mean fitness went from {mean[0]:.1f} to {mean[-1]:.1f} kg, and no elk learnt anything in its life."


@exercise("Its chance at each draw is `fitness.max() / fitness.sum()`. Multiply by the draws, `len(fitness)`.")
def offspring(answer: Any, fitness: pd.Series) -> str:
    """Mark the number of copies that the fittest elk expects to leave."""
    share = fitness.max() / fitness.sum()
    number(answer, share * len(fitness), {"That is its chance at one draw. How many draws are there?": share})
    return f"It expects {share * len(fitness):.1f} copies, while {(fitness == 0).sum()} of the founders leave none."


@exercise("`len(np.unique(clones.genomes(), axis=0))` counts the different rows.")
def genomes_left(answer: Any, clones: Run) -> str:
    """Mark the count of different genomes in the last generation."""
    left, elk = len(np.unique(clones.genomes(), axis=0)), len(clones.elk)
    number(answer, left, {"That counts elk. Many of them are copies of each other.": elk}, within=0)
    return f"{left} left of {elk}. Selection and drift use variation up, and only mutation makes more."


@exercise("One draw misses it with chance `(1 - 2 / elk)`. All must miss, so raise that to a power with `** elk`.")
def bad_luck(answer: Any) -> str:
    """Mark a function for the chance that an elk twice as fit as the mean leaves no offspring."""
    function(answer, lambda elk: (1 - 2 / elk) ** elk, [(4,), (10,), (50,), (1000,)])
    return "Even in a huge herd, an elk twice as fit as the mean leaves nothing about one time in seven."


@exercise("One bite takes `(cropping_time + bite / chewing_rate)` minutes. Divide its grams, `bite`, by that.")
def intake_rate(answer: Any, scenario: Scenario) -> str:
    """Mark a function for the grams eaten in a minute, given the size of a bite."""
    function(answer, lambda bite: dense_intake(scenario, bite), [(bite,) for bite in scenario.grass.plant_size])
    rates = (f"{dense_intake(scenario, bite):.0f}" for bite in scenario.grass.plant_size)
    return f"From young to mature, that is {', '.join(rates)} g a minute. Small bites waste time on cropping."


@exercise("It eats `min(rate * 60 * hours, gut)` grams, the lesser of the two limits. Multiply by `energy`.")
def daily_energy(answer: Any, menu: pd.DataFrame) -> str:
    """Mark a function for a day's energy, which time or the gut limits."""

    def energy(rate: float, gut: float, per_gram: float, hours: float) -> float:
        return min(60 * hours * rate, gut) * per_gram

    foods = menu[["rate (g/min)", "gut (g)", "energy (kJ/g)"]].to_numpy()
    function(answer, energy, [(*food, hours) for food in foods for hours in (1, 13)])
    short, long = (menu.index[np.argmax([energy(a, b, c, hours) for a, b, c in foods])] for hours in (1, 13))
    return f"With one hour to feed, {short} grass gives most. With thirteen, {long} grass does."


@exercise('Divide the young grass, `eaten["young"]`, by all of it, `eaten.sum()`.')
def diet(answer: Any, eaten: pd.Series) -> str:
    """Mark the share of young grass in what the herd ate."""
    share = eaten["young"] / eaten.sum()
    number(answer, share, {PERCENTAGE: 100 * share})
    return f"{share:.0%} of what your herd ate was young grass."


@exercise('The grazed cells are the row True. Divide `by_use.loc[True, "young"]` by `by_use.loc[True].sum()`.')
def lawn(answer: Any, by_use: pd.DataFrame) -> str:
    """Mark the share of young grass in the cells that were grazed."""
    shares = by_use["young"] / by_use[list(CLASSES)].sum(axis=1)
    slips = {"That is for the cells that were left alone.": shares[False], PERCENTAGE: 100 * shares[True]}
    number(answer, shares[True], slips)
    return f"Young grass is {shares[True]:.1%} of what stands in grazed cells, and {shares[False]:.1%} elsewhere."


@exercise("Survival is `np.exp(-hazard * exposure)`. Multiply it by `fat`.")
def fitness(answer: Any) -> str:
    """Mark a function for fitness, given fat, exposure and hazard."""
    cases = [(30, 0, 0.01), (30, 100, 0.001), (22, 40, 0.01)]
    function(answer, lambda fat, exposure, hazard: fat * math.exp(-hazard * exposure), cases)
    return "Each hour at risk costs a share of all that the elk has, so a fat elk has more to lose."


@exercise(
    'Set the two fitnesses equal, and take logs. The hazard is then `np.log(bold["fat"] / wary["fat"])` '
    'divided by `(bold["exposure"] - wary["exposure"])`.'
)
def break_even(answer: Any, bold: Mapping[str, float], wary: Mapping[str, float]) -> str:
    """Mark the hazard at which a bold elk and a wary one are equally fit."""
    hazard = math.log(bold["fat"] / wary["fat"]) / (bold["exposure"] - wary["exposure"])
    slips = {"The sign is the wrong way round.": -hazard, "Use the natural log, np.log.": hazard / math.log(10)}
    number(answer, hazard, slips, within=0.02)
    return f"Below {hazard:.2g} an hour it pays to be bold, and above it to be wary."


@exercise('Divide `by_history.loc["hunted", "exposure"]` by `by_history.loc["safe", "exposure"]`.')
def avoidance(answer: Any, herds: pd.DataFrame) -> str:
    """Mark the exposure of hunted herds over that of herds that evolved in safety."""
    means = herds.groupby("evolved")["exposure"].mean()
    ratio = means["hunted"] / means["safe"]
    number(
        answer, ratio, {"That is upside down.": 1 / ratio, "Give a ratio, not a percentage.": 100 * ratio}, within=0.02
    )
    return f"Your hunted herds take {ratio:.0%} of the risk that the safe ones do."


@exercise("List each sense whose `worth_low` in the table is above 0, in quotes. If none is, answer `[]`.")
def senses(answer: Any, worth: pd.DataFrame) -> str:
    """Mark the list of senses that are clearly worth having."""
    table = worth.drop("none")
    chosen = words(answer, list(table.index))
    if chosen - set(table.index[table["worth_low"] > 0]):
        raise Wrong("One of those has an interval that reaches 0.")
    if set(table.index[table["worth_low"].round(WORTH_DECIMALS) > 0]) - chosen:
        raise Wrong("You have left one out.")
    return "An interval that spans 0 does not show that a sense is useless, only that this season cannot tell."


@exercise("Brackets matter: `2 / np.sqrt(step * (1 + c) / (1 - c))`.")
def sinuosity(answer: Any) -> str:
    """Mark a function for sinuosity, given the step and the mean cosine of turns."""
    function(answer, lambda step, c: theory.sinuosity(step, c, 0), [(10, 0), (10, 0.8), (90, 0), (25, 0.5)])
    return "Steps of 10 m with c = 0.8 are exactly as sinuous as steps of 90 m in any direction."


@exercise("Both need the same `step * (1 + c) / (1 - c)`. For the walker with c = 0, that is its step itself.")
def twin_step(answer: Any, step: float, c: float) -> str:
    """Mark the step of the uncorrelated walk that spreads like a correlated one."""
    number(answer, theory.mean_free_path(step, c, 0))
    return "That is the transport mean free path. From far enough away, the two walks cannot be told apart."


@exercise('Divide what the collars see, `distance(walk.sample("1h"))`, by the whole path, `distance(walk)`.')
def share_seen(answer: Any, walk: Tracks) -> str:
    """Mark the share of a path's length that hourly fixes see."""
    share = paths.steps(walk.sample("1h"))["length"].sum() / paths.steps(walk)["length"].sum()
    slips = {"That is upside down.": 1 / share, "That is the share missed.": 1 - share, PERCENTAGE: 100 * share}
    number(answer, share, slips)
    return f"An hourly collar misses {1 - share:.0%} of the distance, with no GPS error at all."


@exercise("Find the last row of the table whose `seen` is at least 0.8. Its minutes are on the left.")
def schedule(answer: Any, schedules: pd.DataFrame) -> str:
    """Mark the longest interval, in minutes, at which fixes see 80% of the path."""
    longest = schedules.index[schedules["seen"] >= 0.8].max()
    as_shown = schedules.index[schedules["seen"].round(SCHEDULE_DECIMALS) >= 0.8].max()
    if isinstance(answer, Real) and answer == as_shown:
        longest = as_shown
    number(answer, longest, {"Give minutes.": 60 * longest}, within=0)
    return f"That takes {1440 / longest:,.0f} fixes a day. Distance travelled is costly to measure."


@exercise('`lengths.shift()` is the step before each. Try `lengths.corr(lengths.shift(), method="spearman")`.')
def memory(answer: Any, lengths: Mapping[str, pd.Series]) -> str:
    """Mark a function for the rank correlation between one step's length and the next."""

    def rank_correlation(steps: pd.Series) -> float:
        return float(steps.corr(steps.shift(), method="spearman"))

    function(answer, rank_correlation, [(steps,) for steps in lengths.values()])
    return "Move lengths, pooled, throw away the order of the steps. This keeps some of it."


@exercise('In the table, `fit` is "good" or "rejected". List the letters of the rejected in quotes, or `[]` for none.')
def rejected(answer: Any, rankings: pd.DataFrame) -> str:
    """Mark the list of tracks whose best model is rejected."""
    if words(answer, list(rankings.index)) != set(rankings.index[rankings["fit"] == "rejected"]):
        raise Wrong("Those are not the tracks whose best model is rejected.")
    return "Coming first is not fitting. Mind that the test also rejects a true model about one time in twenty."


@exercise("A track whose `memory` is above 0.15 is an elk. For each of the rest, give its `best model` in the table.")
def which_is_which(answer: Any, mystery: Mystery) -> str:
    """Mark the process that the student names for each mystery track."""
    truth = mystery.reveal()
    if not isinstance(given(answer), Mapping) or answer.keys() != truth.keys():
        raise Wrong(f"Give a kind for each of {', '.join(truth)}.")
    named = {
        letter: kind.removeprefix("truncated_") if isinstance(kind, str) else kind for letter, kind in answer.items()
    }
    if (right := sum(word(named[letter], KINDS) == kind for letter, kind in truth.items())) < len(truth):
        raise Wrong(f"You have {right} of {len(truth)}.")
    return "All four. It took more than the look of a path, and more than a straight line on log axes."


@exercise(
    "It takes `((shares.cumsum() < 0.95).sum() + 1)` cells to reach 95%. Multiply by the `0.25` hectares of each."
)
def true_range(answer: Any, shares: pd.Series) -> str:
    """Mark the area of the true 95% range, in hectares."""
    cells = int((shares.sort_values(ascending=False).cumsum() < 0.95).sum()) + 1  # the last takes it past 95%
    slips = {"That counts cells.": cells, "That is in m².": 2500 * cells, "That is every cell.": len(shares) / 4}
    number(answer, cells / 4, slips, within=0.03)
    return f"95% of the time is spent in {cells / 4:.0f} of the {len(shares) / 4:.0f} hectares that were visited."


@exercise("Daily fixes are the row for 24 hours. `errors.loc[24].idxmin()` names its least error.")
def best_estimator(answer: Any, errors: pd.DataFrame) -> str:
    """Mark the choice of the estimator with the least error on daily fixes."""
    chosen, daily = word(answer, list(errors)), errors.loc[24].round(ERROR_DECIMALS)
    if daily[chosen] > daily.min():
        raise Wrong(f"Your results do not point to {chosen!r}.")
    return f"Even so, it puts {daily[chosen]:.0%} of the time in the wrong cell."


@exercise("`(np.hypot(dx, dy) <= 100)` is true at each moment of contact. Add `.mean()` for the share of them.")
def time_together(answer: Any, dx: np.ndarray, dy: np.ndarray) -> str:
    """Mark the share of time for which two animals are within 100 m."""
    share = float(np.mean(np.hypot(dx, dy) <= 100))
    number(answer, share, {PERCENTAGE: 100 * share})
    return f"These two are within 100 m for {share:.1%} of the time."


@exercise("In the table, find the pair whose `observed` is the most times its `expected`. List both names, in quotes.")
def companions(answer: Any, herd: Neighbours) -> str:
    """Mark the names of the two animals of which one follows the other."""
    if words(answer, herd.NAMES) != herd.reveal():
        raise Wrong("Name the two animals of which one follows the other.")
    return "One follows the other, 20 minutes behind. The rest meet only because they share a range."


LESSONS = [
    [gain, offspring, genomes_left, bad_luck],
    [intake_rate, daily_energy, diet, lawn],
    [fitness, break_even, avoidance, senses],
    [sinuosity, twin_step, share_seen, schedule],
    [rejected, memory, which_is_which],
    [true_range, best_estimator, time_together, companions],
]
