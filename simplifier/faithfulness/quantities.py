"""The quantities in a text, read by value, so that "BID" equals "every 12 hours" and "50%" equals "half"."""

import math
import re
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from simplifier.facts import number_in_digits
from simplifier.faithfulness.words import whole_words, word_lists

_DIGITS = r"\d{1,3}(?:[ \u00a0\u2009\u202f]\d{3})+(?!\d)|\d+(?:[.,·]\d+)*|(?<![\w.])\.\d+"
_DEGREES = re.compile(r" ?(?:[°º] ?|degrees |grados )?([cf])(?:elsius|ahrenheit)?\b", re.IGNORECASE)
_AFTERNOON = re.compile(r"(?::\d\d)? ?p\.?m\b", re.IGNORECASE)
# British notes write three days as 3/7, three weeks as 3/52 and three months as 3/12.
_DAYS_IN_A_PART = {7: 1.0, 52: 7.0, 12: 30.4}
_MOST_DIGITS = 15
# Four weeks are called a month, which is 9% longer.
_CONVERSION_ERROR = 0.09
_ROUNDING_ERROR = 0.12


@dataclass
class Quantity:
    """A quantity at `text[start:end]`.

    `number` is as it is written, if one is. `values` has what the quantity amounts to in each measure in which it can
    be read, such as {"days": 14} for two weeks. A quantity that is not `is_firm` can stand for one in the other text,
    but is no loss if it has no partner: "one", "daily", or the 12 of "B12".
    """

    start: int
    end: int
    number: float | None
    values: dict[str, float] = field(default_factory=dict)
    unit: str = ""
    is_firm: bool = True
    is_rounded: bool = False

    def equals(self, other: "Quantity") -> bool:
        """Return whether the two can be the same quantity, in other words or units."""
        rounding = _ROUNDING_ERROR if self.is_rounded or other.is_rounded else 0.0
        error = max(rounding, _CONVERSION_ERROR if self.unit != other.unit else 0.0)
        for measure in self.values.keys() & other.values.keys():
            # A degree is a small part of a temperature, and matters.
            allowed = min(error, 0.005) if measure == "celsius" else error
            if math.isclose(self.values[measure], other.values[measure], rel_tol=allowed + 1e-4):
                return True
        if self.number is None or other.number is None or (self.unit and other.unit and self.unit != other.unit):
            return False
        return math.isclose(self.number, other.number, rel_tol=rounding + 1e-9)

    def is_like(self, other: "Quantity") -> bool:
        """Return whether the two measure the same kind of thing, so that one could be a wrong copy of the other."""
        return bool(self.values.keys() & other.values.keys()) or not (self.values or other.values)


class _Reader:
    """The patterns of one language, and the steps that read a text's quantities with them."""

    def __init__(self, language: str) -> None:
        self.language, self.lists = language, word_lists(language)["quantities"]
        lists, word = self.lists, "|".join(sorted(self.lists["numbers"], key=len, reverse=True))
        self.units = [
            (re.compile(name, re.IGNORECASE), name, kind, size) for name, (kind, size) in lists["units"].items()
        ]
        unit = rf"(?:{'|'.join(lists['units'])})(?![^\W\d])"
        large = "|".join(name for name, value in lists["numbers"].items() if value >= 100)
        tens = "|".join(name for name, value in lists["numbers"].items() if value in range(20, 100, 10))
        ones = "|".join(name for name, value in lists["numbers"].items() if value in range(1, 10))
        spelled = rf"\b(?:(?:{tens})(?:[ -]| y )(?:{ones})|{word})\b"
        self.number = re.compile(
            rf"(?P<every>\b(?:{lists['every']}) ?)?"
            rf"(?:(?P<number>(?:{_DIGITS}|{spelled})(?: (?:{large})\b)*)"
            # The number can be left out, as in "a week" and "every week".
            rf"|\b(?:{lists['articles']}) (?={unit})|(?<=[ /])(?(every)(?={unit})|(?!)))"
            rf"(?P<half> {lists['and_a_half']})?"
            rf"(?:(?P<times> ?(?:{lists['times']})\b)?(?P<per> ?(?:{lists['per']}) ?)?"
            rf"[ -]?(?:more |full |whole )?(?P<unit>{unit}))?"
            rf"(?P<late_half> {lists['and_a_half']})?",
            re.IGNORECASE,
        )
        self.range = re.compile(rf" ?(?:{lists['between']}|x|×|by|por) ?", re.IGNORECASE)
        self.out_of = re.compile(rf" ?(?:\w+ )?(?:{lists['out_of']}) ?", re.IGNORECASE)
        self.rounding = re.compile(rf"(?:{word_lists(language)['rounding']}) ?\Z", re.IGNORECASE)

    def read(self, text: str) -> list[Quantity]:
        """Return the text's quantities, in order."""
        stated = self._in_words(text, "stated")
        found = [self._quantity(text, match) for match in self.number.finditer(text)]
        found = [each for each in found if not any(other.start <= each.start < other.end for other in stated)]
        stated = [each for each in stated if not any(other.start < each.start < other.end for other in found)]
        for first, second in pairwise(found):
            self._relate(first, second, text[first.end : second.start])
        implied = self._in_words(text, "implied")
        implied = [each for each in implied if not any(other.start <= each.start < other.end for other in found)]
        quantities = sorted(stated + found + implied, key=lambda each: each.start)
        for each in quantities:
            each.is_rounded = bool(self.rounding.search(text, max(each.start - 16, 0), each.start))
        return quantities

    def _in_words(self, text: str, kind: str) -> list[Quantity]:
        """Return the quantities that have no number, from the list "stated" or "implied"."""
        found: list[Quantity] = []
        for pattern, (measure, value) in self.lists[kind].items():
            for match in whole_words(pattern).finditer(text):
                if not any(other.start < match.end() and match.start() < other.end for other in found):
                    number = value if measure in ("", "share") else None
                    values = {measure: value} if measure else {}
                    found.append(Quantity(*match.span(), number, values, is_firm=kind == "stated"))
        return found

    def _quantity(self, text: str, match: re.Match[str]) -> Quantity:
        """Return the Quantity of one match of the pattern for a number with its unit."""
        written = (match["number"] or "").lower()
        number = self._value(written) + (0.5 if match["half"] or match["late_half"] else 0)
        is_in_a_name = not match["every"] and re.search(
            r"[^\W\dx]-?\Z", text[max(match.start() - 2, 0) : match.start()]
        )
        # A rewrite often counts what its original only lists, as in "two medicines".
        is_a_count = written.isalpha() and not match["unit"] and number < 5
        is_weak = not written or is_a_count or re.fullmatch(self.lists["weak_numbers"], written)
        quantity = Quantity(*match.span(), number, is_firm=not is_weak and not is_in_a_name)
        if match["unit"]:
            _, name, measure, size = next(each for each in self.units if each[0].fullmatch(match["unit"]))
            quantity.unit, quantity.values = name, {measure: number * size}
            is_frequency = (
                match["times"] or match["per"] or (re.fullmatch("once|twice", written) and self.language == "en")
            )
            if measure == "days" and is_frequency and number:
                quantity.unit, quantity.values = f"times in {name}", {"interval": size / number}
                quantity.is_firm = True
            elif measure == "days" and match["every"]:
                quantity.values["interval"] = number * size
        elif degrees := _DEGREES.match(text, match.end()):
            quantity.unit = degrees[1].lower()
            quantity.values = {"celsius": number if quantity.unit == "c" else (number - 32) / 1.8}
        elif _AFTERNOON.match(text, match.end()) and number < 12:
            quantity.number = number + 12
        return quantity

    def _value(self, written: str) -> float:
        """Return the value of a number in digits or words, such as "1.5 million". No number at all counts as one."""
        total = 0.0
        for part in re.findall(rf"{_DIGITS}|\w\w+", written):
            if part not in self.lists["numbers"]:
                digits = number_in_digits("".join(part.split()).replace("·", ".")[:_MOST_DIGITS], self.language)
                # What is left of "1,000" in Spanish or of "1.2.2024" is read as a decimal.
                total += float(".".join(re.findall(r"\d+", digits)[:2]))
            elif self.lists["numbers"][part] >= 100 and total:
                total *= self.lists["numbers"][part]
            else:
                total += self.lists["numbers"][part]
        return total if written else 1.0

    def _relate(self, first: Quantity, second: Quantity, between: str) -> None:
        """Complete two neighbours that belong together: a range such as "4 to 6 hours", or a share such as "1 in 4"."""
        if first.number is None or not second.number or first.unit:
            return
        if between == "-" and not first.is_firm and not second.unit:  # As in "L4-5".
            second.is_firm = False
        elif second.unit and self.range.fullmatch(between):
            scale = first.number / second.number
            if second.unit.startswith("times") and scale:
                scale = 1 / scale
            first.unit, first.values = second.unit, {name: value * scale for name, value in second.values.items()}
        elif not second.unit and first.number <= second.number and self.out_of.fullmatch(between):
            first.unit, first.values = "of", {"share": first.number / second.number}
            if between == "/" and second.number in _DAYS_IN_A_PART:
                first.values["days"] = first.number * _DAYS_IN_A_PART[int(second.number)]
            second.values, second.is_firm = dict(first.values), False
            first.is_firm = True


@cache
def _reader(language: str) -> _Reader:
    return _Reader(language)


def quantities_in(text: str, language: str) -> list[Quantity]:
    """Return the quantities of a passage, in order."""
    return _reader(language).read(text)
