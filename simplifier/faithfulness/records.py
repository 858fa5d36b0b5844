"""What the check of facts returns, as plain data that can be stored as JSON. Importing this module loads no model."""

from typing import Literal, TypedDict

Kind = Literal["number", "swap", "negation", "certainty", "contradiction", "term", "omission", "addition"]

SHOWN_FIRST = 3
"""How many Flags of one rewrite a page or a table shows before the reader asks for more."""


class Flag(TypedDict):
    """One place at which a rewrite may change a fact.

    `original` and `rewrite` are the character offsets `[start, end]` in each text. One of them is None where nothing in
    that text corresponds. `passage` is an index into the Check's passages. `score` runs from 0 to 1.
    """

    kind: Kind
    message: str
    score: float
    original: list[int] | None
    rewrite: list[int] | None
    passage: int


class Passage(TypedDict):
    """Sentences of the two texts that say the same thing, each as `[start, end]`. Either side may be empty."""

    original: list[list[int]]
    rewrite: list[list[int]]
    score: float


class Check(TypedDict):
    """The result for one original and its rewrite.

    `score` runs from 0 to 1, and is higher the more likely it is that some fact has changed. `flags` has the most
    suspect place first, and is empty if the rewrite passes. `passages` holds every sentence of both texts once, in the
    order of the original.
    """

    score: float
    flags: list[Flag]
    passages: list[Passage]
