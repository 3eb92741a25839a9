"""A column of dates, as people save them."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Any

from ..formats.text import InputError
from ..text_detection import TRAINED

PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: "{}-W{:02}".format(*day.isocalendar()),
    "month": lambda day: day.isoformat()[:7],
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}
DATE_ORDERS = ("day-first", "month-first")
TIME = re.compile(r"(?:T|,?\s+(?:at\s+)?)\d{1,2}:\d\d(?::\d\d)?(?:.*?(\s(?:19|20)\d\d)$|.*)")  # a year may follow it
YEAR_FIRST = re.compile(r"((?:19|20)\d\d)\s?[-/.年년]\s?(\d\d?)(?:\s?[-/.月월]\s?(\d\d?))?[.月월日일]?")
COMPACT = re.compile(r"((?:19|20)\d\d)(?:(\d\d)(\d\d)?)?")
YEAR_LAST = re.compile(r"(?:(\d\d?)[-/.]\s?)?(\d\d?)[-/.]\s?((?:19|20)?\d\d)")
NAMED_MONTH = re.compile(r"(?=.*[^\W\d])(?=.*\d\d).{6,40}")
# What needs no --period to be taken for a date. 1.2.10 may be a version, and 2024 a room.
PLAINLY_A_DATE = re.compile(r".*(?:\D(?:19|20)\d\d|(?:19|20)\d\d\D|\d/\d+/\d|\d-[^\W\d]{3}-\d).*")
EXCEL_DAYS, UNIX_SECONDS = (20_000, 80_000), (1e8, 1e10)

Readings = tuple[date | None, date | None]  # with the day first, and with the month first


def day_of(value: str) -> str:
    """Without the time. The day is the one that was written, whatever the time zone."""
    return TIME.sub(r"\1", value) if ":" in value else value


def are_dates(values: Sequence[str], plainly: bool) -> bool:
    """Whether most of a sample are."""
    sample = values[:: len(values) // 20 + 1]
    found = sum(any(_read(value)) for value in sample if not plainly or PLAINLY_A_DATE.fullmatch(value))
    return 2 * found >= len(sample) > 0


def read_dates(values: Sequence[str], order: str | None, period: str | None) -> list[date | None]:
    """Whether the day or the month comes first is settled by the column as a whole, and never guessed."""
    readings = [_read(value) for value in values]
    if order:
        return [both[DATE_ORDERS.index(order)] for both in readings]
    pairs = list(zip(values, readings, strict=True))
    proofs = [next((value for value, both in pairs if both[side] and not both[1 - side]), None) for side in (0, 1)]
    doubtful = next((value for value, (one, other) in pairs if one and other and one != other), None)
    if doubtful and "." in doubtful and not any(proofs):  # those who write full stops put the day first
        proofs[0] = doubtful
    if doubtful and period != "year" and all(proofs) == any(proofs):
        cause = f", and the column has both {proofs[0]} and {proofs[1]}" if all(proofs) else ""
        raise InputError(
            f"In the date {doubtful}, either the day or the month may come first{cause}. "
            "Say which, with --date-order (date_order in Python): day-first or month-first."
        )
    return [(both[0] or both[1]) if proofs[0] else (both[1] or both[0]) for both in readings]


def fitting_period(days: set[date]) -> str:
    """Months, unless there would be under three of them or over 36."""
    counts = {period: len(set(map(name, days))) for period, name in PERIODS.items()}
    if counts["month"] < 3:
        return "week" if counts["week"] >= 3 else "day"
    return next((period for period in ("month", "quarter") if counts[period] <= 36), "year")


@lru_cache(maxsize=20_000)
def _read(value: str) -> Readings:
    if parts := YEAR_FIRST.fullmatch(value) or COMPACT.fullmatch(value):
        found = _date(*(int(part or 1) for part in parts.groups()))
    elif parts := YEAR_LAST.fullmatch(value):
        first, second, year = int(parts[1] or 1), int(parts[2]), int(parts[3])
        year += 0 if year > 99 else 2000 if year < 69 else 1900
        found = _date(year, second, first)
        if parts[1]:
            return found, _date(year, first, second)
    elif re.fullmatch(r"\d+(?:\.\d+)?", value):
        found = _from_number(float(value))
    else:
        named = NAMED_MONTH.fullmatch(value) and _parser().get_date_data(value).date_obj
        found = named.date() if named else None
    return found, found


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _from_number(number: float) -> date | None:
    if EXCEL_DAYS[0] <= number < EXCEL_DAYS[1]:
        return date(1899, 12, 30) + timedelta(days=number)
    seconds = next((number / unit for unit in (1, 1e3, 1e6) if UNIX_SECONDS[0] <= number / unit < UNIX_SECONDS[1]), 0)
    return date(1970, 1, 1) + timedelta(seconds=seconds) if seconds else None


@cache
def _parser() -> Any:
    from dateparser.date import DateDataParser

    settings: Any = {"PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["month", "year"], "PREFER_DAY_OF_MONTH": "first"}
    return DateDataParser(languages=list(TRAINED), use_given_order=True, settings=settings)
