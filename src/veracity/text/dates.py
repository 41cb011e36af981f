"""Dates and times of day in running text."""

import re
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|apr(?:il)?|june?|july?|aug(?:ust)?|sept?(?:ember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?-i:Mar(?:ch)?|MAR(?:CH)?|May|MAY))"
)
_DAY, _YEAR = "(?:[12][0-9]|3[01]|0?[1-9])(?:st|nd|rd|th)?", "(?:1[0-9]|20)[0-9]{2}"
_FORMS = (
    rf"{_YEAR}-[01][0-9]-[0-3][0-9]",
    rf"[0-3]?[0-9][./][0-3]?[0-9][./]{_YEAR}",
    rf"{_DAY} (?:of )?{MONTH}(?:\.?,?\s{_YEAR})?",
    rf"{MONTH}\.? (?:{_DAY},?\s)?{_YEAR}",
    rf"{MONTH}\.? {_DAY}",
    r"[0-9]{1,4} ?bce?",
    r"(?:1[0-2]|0?[1-9])(?:[:.][0-5][0-9])? ?[ap]\.?m",
    r"(?:2[0-3]|[01]?[0-9]):[0-5][0-9]",
)
MOMENT = (
    rf"(?-u:\b)(?:{'|'.join(_FORMS)})(?-u:\b)"
    rf"|{_YEAR}年(?:[0-9]{{1,2}}月(?:[0-9]{{1,2}}日)?)?"
)


class Moment(NamedTuple):
    """The middle and length of a period: in years for a `date`, in minutes for a `clock`.

    A date with no year lies in year 0.
    """

    dimension: str
    amount: float
    step: float


def read_moment(spelling: str) -> Moment:
    """What `MOMENT` matched."""
    text = spelling.casefold()
    numbers = [int(digits) for digits in re.findall("[0-9]+", text)]
    if ":" in text or text.endswith("m"):
        hour, minute = [*numbers, 0][:2]
        if half := re.search("[ap]", text):
            hour = hour % 12 + 12 * (half[0] == "p")
        return Moment("clock", 60 * hour + minute, 1)
    if "bc" in text:
        return _period(-numbers[0])
    if months := [number for number, name in enumerate(_MONTHS, 1) if name in text]:
        year = numbers.pop() if numbers[-1] > 31 else 0
        return _period(year, months[0], *numbers)
    if numbers[0] > 31:
        return _period(*numbers)
    first, second, year = numbers
    if second > 12:
        return _period(year, first, second)
    # 05/06/2031 could be either of two days, so it says only the year.
    settled = first > 12 or first == second or "." in text
    return _period(year, second, first) if settled else _period(year)


def _period(year: int, month: int = 0, day: int = 0) -> Moment:
    step = 1 / 372 if day else 1 / 12 if month else 1
    return Moment("date", year + max(month - 1, 0) / 12 + max(day - 1, 0) / 372 + step / 2, step)
