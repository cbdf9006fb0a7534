"""What a student types who follows each hint to the letter.

`{0}`, `{1}` and so on stand for the pieces of code in the hint, so a hint cannot change without being tried again.
Where the hint says to read a table, a function reads it as the lesson shows it.
"""

import re

from workbench.lessons.exercises import LESSONS

HINTS = {exercise.judge.__name__: exercise.hint for lesson in LESSONS for exercise in lesson}


def read_senses(names, column, _empty):
    shown = names["worth"][["worth", "worth_low", "worth_high"]].dropna().round(3)
    return [sense for sense, low in shown[column].items() if low > 0]


def read_schedule(names, column):
    return [minutes for minutes, seen in names["schedules"].round(2)[column].items() if seen >= 0.8][-1]


def read_rejected(names, column, _empty):
    return [letter for letter, fit in names["rankings"][column].items() if fit == "rejected"]


def read_kind(names, letter, memory, column):
    return "elk" if names[memory](names["lengths"][letter]) > 0.15 else names["rankings"][column][letter]


def read_companions(names, observed, expected):
    shown = names["test"][[observed, expected]].round(3)
    return list((shown[observed] / shown[expected]).idxmax())


TYPED = {
    "gain": "{1} - {0}",
    "offspring": "{0} * {1}",
    "genomes_left": "{0}",
    "bad_luck": "{0} {1}",
    "intake_rate": "{1} / {0}",
    "daily_energy": "{0} * {1}",
    "diet": "{0} / {1}",
    "lawn": "{0} / {1}",
    "fitness": "{0} * {1}",
    "break_even": "{0} / {1}",
    "avoidance": "{0} / {1}",
    "senses": read_senses,
    "sinuosity": "{0}",
    "twin_step": "{0}",
    "share_seen": "{0} / {1}",
    "schedule": read_schedule,
    "rejected": read_rejected,
    "memory": "{1}",
    "which_is_which": read_kind,
    "true_range": "{0} * {1}",
    "best_estimator": "{0}",
    "time_together": "{0}{1}",
    "companions": read_companions,
}


def follow_the_hint(source, names):
    """Run an exercise's cell with the hint's answer in place of the dots. A number is tried rounded as well."""
    exercise, variable = re.search(r'lesson\.check\("(\w+)", (\w+)', source).groups()
    pieces, typed = re.findall("`(.+?)`", HINTS[exercise]), TYPED[exercise]
    if exercise == "which_is_which":
        answered = re.sub(r'"(\w)": \.\.\.', lambda dots: f"{dots[1]!r}: {typed(names, dots[1], *pieces)!r}", source)
    else:
        answered = source.replace("...", repr(typed(names, *pieces)) if callable(typed) else typed.format(*pieces))
    exec(answered, names)
    assert names["lesson"].states[exercise] == "Right", answered

    if isinstance(answer := names[variable], float):
        for rounded in f"{answer:.2g}", f"{answer:.0f}" if abs(answer) > 1 else f"{answer:.3f}":
            exec(source.replace("...", rounded), names)
            assert names["lesson"].states[exercise] == "Right", (exercise, answer, rounded)
