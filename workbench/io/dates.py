"""Calendar dates written as text, whose order of day and month must be known rather than guessed."""

import re

import pandas as pd

from workbench.errors import WorkbenchError

UNAMBIGUOUS = (
    *("%Y-%m-%d", "%Y%m%d", "%Y-%b-%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y"),
    *("%d-%b-%y", "%d%b%Y", "%d%b%y", "%a-%d-%b-%Y", "%a-%b-%d-%Y"),
)
SIX_DIGITS = {"ddmmyy": "%d%m%y", "mmddyy": "%m%d%y", "yymmdd": "%y%m%d"}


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


def _six_digit_readings(text: pd.Series) -> dict[str, pd.Series]:
    """By the orders that make the most dates of them."""
    padded = text.str.zfill(6).where(text.str.fullmatch(r"\d{5,6}"))
    readings = {order: _parsed(padded, form) for order, form in SIX_DIGITS.items()}
    most = max(dates.count() for dates in readings.values())
    return {order: dates for order, dates in readings.items() if dates.count() == most}


def _span(dates: pd.Series) -> float:
    return (dates.max() - dates.min()) / pd.Timedelta(days=1) if dates.count() else 0


def are_six_digit_dates(text: pd.Series) -> bool:
    """Rather than serial days. With their zeros lost, 30520 and 40520 are still a day apart, not 27 years."""
    if text.empty:
        return False
    if text.str.fullmatch(r"\d{6}").mean() > 0.1:
        return True
    if not text.str.fullmatch(r"\d{5}").all():
        return False
    serial_span = int(text.max()) - int(text.min())
    return any(dates.notna().all() and 10 * _span(dates) < serial_span for dates in _six_digit_readings(text).values())


def parse_six_digits(written: pd.Series, column: str, label: str, dayfirst: bool | None, notes: list[str]) -> pd.Series:
    """The year may be at either end. At the wrong one, days in a row come out years apart."""
    readings = _six_digit_readings(written)
    spelt = [order for order in readings if order in re.sub("[^a-z]", "", label)]
    allowed = [order for order in readings if dayfirst in (None, order == "ddmmyy")]
    if not allowed:
        raise WorkbenchError(f"The dates in {column!r} are {' or '.join(readings)}. Give dayfirst={not dayfirst}.")
    orders = spelt if spelt and dayfirst is None else allowed
    year_last = [order for order in orders if order != "yymmdd"]
    if year_last and "yymmdd" in orders:
        first, last = _span(readings["yymmdd"]), min(_span(readings[order]) for order in year_last)
        margin = 10 if dayfirst is None else 1
        orders = ["yymmdd"] if margin * first < last else year_last if margin * last < first else orders
    found = readings[orders[0]]
    if not all(found.equals(readings[order]) for order in orders):
        raise WorkbenchError(
            f"The dates in {column!r}, such as {written[found.notna()].iloc[0]!r}, could be {' or '.join(orders)}. "
            + ("Give dayfirst=True or False, or add" if dayfirst is None else "Leave out dayfirst=, and add")
            + f" the order to the column's name, as in '{column} {orders[-1]}'."
        )
    _say_how(written, found, column, notes)
    return found


def _say_how(written: pd.Series, found: pd.Series, column: str, notes: list[str]) -> None:
    if (at := found.first_valid_index()) is not None:
        notes.append(f"Dates in {column!r} were read so that {written[at]} is {found[at]:%d %B %Y}.")


def parse_dates(written: pd.Series, column: str, dayfirst: bool | None, notes: list[str]) -> pd.Series:
    """From distinct texts. Those that are no date are missing."""
    text = written.str.replace(r"[-/.,\s]+", "-", regex=True).str.strip("-")
    text = text.str.replace(r"^(\d\d?)(\d\d)((?:19|20)\d\d)$", r"\1-\2-\3", regex=True)
    text = text.mask(text.str.fullmatch(r"\d{1,7}"), "")  # %Y%m%d would take 200513 for 3 January 2005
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
    _say_how(written, found, column, notes)
    return dates.fillna(found)
