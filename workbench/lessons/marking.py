"""Judging one answer. A judge returns what a right answer shows, and raises `Wrong` or `Unanswered` otherwise."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from workbench.units import several


class Unanswered(Exception):
    """The dots are still there."""


class Wrong(Exception):
    """The message is for the student, and does not give the answer away."""


@dataclass(frozen=True)
class Exercise:
    judge: Callable[..., str]  # takes the answer, then what the student worked from
    hint: str


def exercise(hint: str) -> Callable[[Callable[..., str]], Exercise]:
    return lambda judge: Exercise(judge, hint)


def given(answer: Any) -> Any:
    if answer is ... or answer is None:
        raise Unanswered
    return answer


def number(answer: Any, truth: float, slips: Mapping[str, float] | None = None, within: float = 0.01) -> None:
    """`slips` are the values that common mistakes give, by what to say of each."""
    given(answer)
    value = answer.item() if getattr(answer, "size", None) == 1 and hasattr(answer, "item") else answer
    if isinstance(value, bool) or not isinstance(value, Real):
        raise Wrong(f"One number is needed, and this is of type {type(answer).__name__}.")
    if math.isclose(value, truth, rel_tol=within, abs_tol=1e-9):
        return
    for message, slip in (slips or {}).items():
        if math.isclose(value, slip, rel_tol=within):
            raise Wrong(message)
    side = "not a number" if math.isnan(value) else "too high" if float(value) > truth else "too low"
    raise Wrong(f"{float(value):.4g} is {side}.")


def function(answer: Any, truth: Callable[..., float], cases: Iterable[tuple[Any, ...]]) -> None:
    if not callable(given(answer)):
        raise Wrong("Give the function itself, without brackets after its name.")
    for case in cases:
        plain = all(isinstance(one, Real) for one in case)
        where = f"For ({', '.join(f'{one:g}' for one in case)})" if plain else "On one of your tracks"
        try:
            found = answer(*case)
        except Exception as error:
            raise Wrong(f"{where}, your function stopped with {type(error).__name__}: {error}") from error
        try:
            number(found, truth(*case))
        except Wrong as wrong:
            raise Wrong(f"{where}: {wrong}") from wrong


def word(answer: Any, options: Collection[str]) -> str:
    """The option that was meant, in whatever case or accents."""
    spellings = {option.casefold(): option for option in options}
    if not isinstance(given(answer), str) or (typed := answer.strip().casefold().replace("é", "e")) not in spellings:
        raise Wrong(f"Choose from {', '.join(map(repr, options))}, with the quotes.")
    return spellings[typed]


def choice(answer: Any, truth: str, options: Collection[str]) -> None:
    if (chosen := word(answer, options)) != truth:
        raise Wrong(f"Your results do not point to {chosen!r}.")


def words(answer: Any, options: Collection[str]) -> set[str]:
    return {word(one, options) for one in several(answer)}
