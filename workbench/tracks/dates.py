"""Calendar dates written as text, whose order of day and month must be known rather than guessed."""

import re

import pandas as pd

from workbench.errors import WorkbenchError

UNAMBIGUOUS = (
    *("%Y-%m-%d", "%Y%m%d", "%Y-%b-%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y"),
    *("%d-%b-%y", "%d%b%Y", "%d%b%y", "%a-%d-%b-%Y", "%a-%b-%d-%Y"),
)


def _parsed(text: pd.Series, *formats: str) -> pd.Series:
    dates = pd.Series(pd.NaT, text.index, "datetime64[us]")
    for form in formats:
        if (left := dates.isna()).any():
            dates[left] = pd.to_datetime(text[left], format=form, errors="coerce").dt.as_unit("us")
    return dates


def stated_order(label: str) -> bool | None:
    """Whether the day comes first, if a column's name or unit spells out its format."""
    letters = re.sub("[^a-z]", "", label)
    return True if "ddmmyy" in letters else False if "mmddyy" in letters else None


def parse_dates(written: pd.Series, column: str, dayfirst: bool | None, notes: list[str]) -> pd.Series:
    """From distinct texts. Those that are no date are missing."""
    text = written.str.replace(r"[-/.,\s]+", "-", regex=True).str.strip("-")
    dates = _parsed(text, *UNAMBIGUOUS)
    if (text := text[dates.isna()]).empty:
        return dates
    by_day, by_month = _parsed(text, "%d-%m-%Y", "%d-%m-%y"), _parsed(text, "%m-%d-%Y", "%m-%d-%y")
    only_day, only_month = (
        written[text.index][a.notna() & b.isna()] for a, b in ((by_day, by_month), (by_month, by_day))
    )
    by_year = _parsed(text, "%y-%m-%d")
    spans = [order.max() - order.min() for order in (by_day, by_month) if order.count() >= by_year.count()]

    # 21-06-27 and 21-06-28 are a day apart if the year is first, and a year apart if it is last.
    if dayfirst is None and by_year.count() and all(10 * (by_year.max() - by_year.min()) < span for span in spans):
        found = by_year
    elif dayfirst is None:
        if len(only_day) and len(only_month):
            raise WorkbenchError(
                f"The column {column!r} mixes day-first dates, such as {only_day.iloc[0]!r}, with month-first ones, "
                f"such as {only_month.iloc[0]!r}. A spreadsheet may have changed some: export the file again."
            )
        differ = by_day.notna() & (by_day != by_month)
        if differ.any() and only_day.empty and only_month.empty:
            at = differ.idxmax()
            raise WorkbenchError(
                f"The dates in {column!r} could be day-first or month-first: {written[at]!r} is {by_day[at]:%d %B %Y} "
                f"with dayfirst=True, and {by_month[at]:%d %B %Y} with dayfirst=False."
            )
        found = by_day if len(only_day) else by_month
    else:
        found, against = (by_day, only_month) if dayfirst else (by_month, only_day)
        if len(against):
            raise WorkbenchError(
                f"{column!r} holds {against.iloc[0]!r}, which is not {'day' if dayfirst else 'month'}-first. "
                f"Give dayfirst={not dayfirst}."
            )
    if (at := found.first_valid_index()) is not None:
        notes.append(f"Dates in {column!r} were read so that {written[at]} is {found[at]:%d %B %Y}.")
    return dates.fillna(found)
