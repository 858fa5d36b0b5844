"""The Outputs that a Sample is drawn from."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from annotations.datasets.queries import systems_named
from annotations.models import Dataset, System
from annotations.models.tokens import digest
from simplifier.differences import differences
from simplifier.errors import InputError
from simplifier.text import canonical

MAX_TERM_WORDS = 4
_ARTICLES = re.compile(r"\A(?:(?:an?|the|de|del|al|el|la|los|las|una?) )+")


@dataclass
class Candidate:
    """An original and a rewrite, with how many Outputs of each System are just that."""

    sentence_id: int
    original: str
    rewrite: str
    systems: Counter[str] = field(default_factory=Counter)
    recorded: list[tuple[str, str]] = field(default_factory=list)

    def replacements(self) -> list[tuple[str, str]]:
        """As our simplifier recorded them or, for another System, the short phrases that it swapped."""
        found = self.recorded or [
            (each.before, each.after)
            for each in differences(self.original, self.rewrite)
            if _is_phrase(each.before) and each.after and len(each.after.split()) <= 2 * MAX_TERM_WORDS
        ]
        bare = dict.fromkeys((_bare(term), _bare(label)) for term, label in found)
        return [(term, label) for term, label in bare if term != label]


def _bare(phrase: str) -> str:
    """Without the article that an edit took in: blocking "an infarct" would leave "the infarct" to be replaced."""
    return _ARTICLES.sub("", " ".join(phrase.lower().split()))


def _is_phrase(text: str) -> bool:
    return any(map(str.isalpha, text)) and len(text.split()) <= MAX_TERM_WORDS


def systems_to_review(dataset: Dataset, names: Sequence[str] | None) -> list[System]:
    """By default all but the references, as in the paper; or those, if there is nothing else."""
    if not dataset.systems.filter(ready=True).exists() or (names is not None and not names):
        raise InputError("A review needs at least one system. Upload outputs or run the simplifier, and choose it.")
    chosen = list(dict.fromkeys(systems_named(dataset, names)))
    return chosen if names else [each for each in chosen if each.kind != System.Kind.REFERENCE] or chosen


def changed_outputs(systems: Sequence[System], *, flagged: bool) -> dict[str, Candidate]:
    if flagged and any(system.scores is None for system in systems):
        raise InputError("The outputs are still being checked for flags. Try again in a moment.")
    candidates: dict[str, Candidate] = {}
    canonical_original = cache(canonical)
    for system in systems:
        outputs = system.outputs.filter(flags__isnull=False) if flagged else system.outputs.all()
        rows = outputs.order_by("sentence").values_list("sentence", "sentence__text", "text", "replacements")
        for sentence_id, original, rewrite, replacements in rows:
            texts = canonical_original(original), canonical(rewrite)
            if texts[0] != texts[1]:
                candidate = candidates.setdefault(digest(*texts), Candidate(sentence_id, original, rewrite))
                candidate.systems[system.name] += 1
                candidate.recorded += [(each["term"], each["replacement"]) for each in replacements or ()]
    return candidates
