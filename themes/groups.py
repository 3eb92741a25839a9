"""Each document's group, from the values of a column."""

from array import array
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Any

from ..formats.text import InputError
from .dates import DATE_ORDERS, PERIODS, are_dates, day_of, fitting_period, read_dates

BLANK = "(blank)"
NO_GROUP = -1


class Groups:
    """`add` each document's value, and `settle`. Then `names` are in order, and `of` gives a place among them."""

    def __init__(self, period: str | None = None, date_order: str | None = None) -> None:
        for name, value, choices in (("period", period, PERIODS), ("date_order", date_order, DATE_ORDERS)):
            if value is not None and value not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
        self.period, self.date_order = period, date_order
        self.names: list[str] = []
        self.undated = 0
        self._values: dict[str, int] = {}
        self._value_of = array("i")

    def add(self, value: Any) -> None:
        self._value_of.append(self._values.setdefault(_written(value), len(self._values)))

    def settle(self) -> None:
        values, days = list(self._values), [day_of(value) for value in self._values]
        filled, is_asked = [day for day in dict.fromkeys(days) if day], bool(self.period or self.date_order)
        if are_dates(filled, plainly=not is_asked):
            names = self._periods(days)
        elif is_asked and values:
            example = f"values such as {filled[0][:40]!r}" if filled else "no values"
            raise InputError(f"A period needs a column of dates, and this one has {example}.")
        else:
            names = self._commonest_spellings(values)
        self.names = sorted(filter(None, set(names)))
        places = {name: place for place, name in enumerate(self.names)}
        self._groups = [places.get(name, NO_GROUP) for name in names]
        self.undated = sum(self._groups[value] == NO_GROUP for value in self._value_of)
        self._values = {}

    def of(self, document: int) -> int:
        return self._groups[self._value_of[document]]

    def _periods(self, days: Sequence[str]) -> list[str]:
        distinct = list(dict.fromkeys(days))
        dates = read_dates(distinct, self.date_order, self.period)
        self.period = self.period or fitting_period(set(filter(None, dates)))
        names = {day: PERIODS[self.period](found) for day, found in zip(distinct, dates, strict=True) if found}
        return [names.get(day, "") for day in days]

    def _commonest_spellings(self, values: Sequence[str]) -> list[str]:
        spellings: dict[str, str] = {}
        for place, _ in Counter(self._value_of).most_common():
            spellings.setdefault(values[place].casefold(), values[place])
        return [spellings[value.casefold()] or BLANK for value in values]


def _written(value: Any) -> str:
    if value is None or (not isinstance(value, str) and str(value) in ("nan", "NaT", "<NA>")):
        return ""
    if isinstance(value, date):
        return value.isoformat()[:10]
    return " ".join(str(int(value) if isinstance(value, float) and value.is_integer() else value).split())
