"""Judging one answer. A judge returns what a right answer shows, and raises `Wrong` or `Unanswered` otherwise."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from workbench.utils.units import several


class Unanswered(Exception):
    """The student has left the dots in place of an answer."""


class Wrong(Exception):
    """An answer is wrong. The message is for the student, and does not give the answer away."""


@dataclass(frozen=True)
class Exercise:
    """A function that marks an answer, with the hint that a student gets until it is right."""

    judge: Callable[..., str]  # takes the answer, then what the student worked from
    hint: str  # code stands between backticks


def exercise(hint: str) -> Callable[[Callable[..., str]], Exercise]:
    """Give a decorator that makes an `Exercise` of a marking function and this hint."""
    return lambda judge: Exercise(judge, hint)


def given(answer: Any) -> Any:
    """Give an answer back, or raise `Unanswered` if the student has given none."""
    if answer is ... or answer is None:
        raise Unanswered
    return answer


def _roundings(truth: float) -> Iterator[tuple[float, bool]]:
    """Each way to round a value, with halves going either way, and whether enough of the value is left."""
    if not math.isfinite(truth) or not truth:
        return
    first_digit = math.floor(math.log10(abs(truth)))  # as a power of ten
    for last_digit in range(first_digit - 5, max(first_digit + 1, 0) + 1):
        unit = 10.0**last_digit
        for nudge in -1e-9, 1e-9:
            rounded = round(truth / unit + nudge) * unit
            if last_digit < 0:
                enough = rounded != 0
            elif last_digit == 0:
                enough = abs(truth) >= 0.95
            else:  # 20 reads as a whole number, and not as 24 to the nearest ten
                enough = last_digit < first_digit
            yield rounded, enough


def _matches(value: float, truth: float, within: float) -> bool:
    """Near the truth, or the truth rightly rounded."""
    if math.isclose(value, truth, rel_tol=within, abs_tol=1e-9):
        return True
    return within > 0 and any(enough and math.isclose(value, rounded) for rounded, enough in _roundings(truth))


def number(answer: Any, truth: float, slips: Mapping[str, float] | None = None, within: float = 0.01) -> None:
    """Pass a number that is near the truth or is the truth rightly rounded, and raise `Wrong` for any other.

    Parameters
    ----------
    answer
        The student's.
    truth : float
    slips : mapping, optional
        The values that common mistakes give, by what to say of each.
    within : float
        The share of the truth by which an answer may miss it. With 0, as for a count, it may not be rounded either.
    """
    given(answer)
    value = answer.item() if getattr(answer, "size", None) == 1 and hasattr(answer, "item") else answer
    if isinstance(value, tuple) and len(value) == 2:
        raise Wrong("One number is needed. Write it with a point and no comma, as in 1234.5.")
    if isinstance(value, bool) or not isinstance(value, Real):
        raise Wrong(f"One number is needed, and this is of type {type(answer).__name__}.")
    value = float(value)
    if _matches(value, truth, within):
        return
    for message, slip in (slips or {}).items():
        if _matches(value, slip, within):
            raise Wrong(message)
    if within and any(math.isclose(value, rounded) for rounded, _ in _roundings(truth)):
        raise Wrong(f"{value:g} is rounded too far. Give another digit or two.")
    side = "not a number" if math.isnan(value) else "too high" if value > truth else "too low"
    raise Wrong(f"{value:.4g} is {side}.")


def function(answer: Any, truth: Callable[..., float], cases: Iterable[tuple[Any, ...]]) -> None:
    """Pass a function whose result in each case passes as a `number`, and raise `Wrong` for any other.

    Parameters
    ----------
    answer
        The student's.
    truth : callable
    cases : iterable of tuple
        The arguments to try both with.
    """
    if not callable(given(answer)):
        raise Wrong("Give the function itself, without brackets after its name.")
    results, truths = [], []
    for case in cases:
        plain = all(isinstance(one, Real) for one in case)
        where = f"For ({', '.join(f'{one:g}' for one in case)})" if plain else "On one of your tracks"
        try:
            results.append(answer(*case))
        except Exception as error:
            raise Wrong(f"{where}, your function stopped with {type(error).__name__}: {error}") from error
        truths.append(truth(*case))
        try:
            number(results[-1], truths[-1])
        except Wrong as wrong:
            raise Wrong(f"{where}: {wrong}") from wrong
    if all(result == results[0] for result in results) and len(set(truths)) > 1:  # one rounded value can fit them all
        raise Wrong("Your function gives the same number whatever it is given. Use its arguments, and do not round.")


def word(answer: Any, options: Collection[str]) -> str:
    """Give the option that was meant, in whatever case or accents, or raise `Wrong` if there is none."""
    spellings = {option.casefold(): option for option in options}
    if not isinstance(given(answer), str) or (typed := answer.strip().casefold().replace("é", "e")) not in spellings:
        raise Wrong(f"Choose from {', '.join(map(repr, options))}, with the quotes.")
    return spellings[typed]


def words(answer: Any, options: Collection[str]) -> set[str]:
    """Give the options that were meant by one word or a list of them."""
    return {word(one, options) for one in several(answer)}
