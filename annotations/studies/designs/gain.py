"""Each rewrite against its original: a gain for every System, or a search for the best one."""

from collections.abc import Sequence
from functools import cache

from annotations.models import Study, System
from annotations.models.tokens import digest
from annotations.studies.designs.base import ORIGINAL, Design, Plan, PlannedPair, Use, Versions
from simplifier.errors import InputError
from simplifier.text import canonical


class Gain(Design):
    name = "gain"
    reports_gain = can_be_extended = True

    def check(self, study: Study, systems: Sequence[System], sentences: int) -> None:
        if study.questions:  # Their results list the original beside the Systems.
            self.refuse_names(systems, ORIGINAL)

    def add_pairs(self, plan: Plan, study: Study, sentences: Sequence[Versions]) -> None:
        identity = cache(canonical)
        for each in sentences:
            for system, text in each.outputs.items():
                if identity(text) != identity(each.original):
                    key = digest(identity(each.original), identity(text))
                    pair = PlannedPair(key, each.original, text, each.original_number)
                    plan.add(pair, Use(each.sentence_id, system, ORIGINAL))


class Best(Gain):
    """A gain Study whose Seats open a round at a time. `studies.search` drops the Systems that fall behind."""

    name = "best"
    runs_in_rounds = True

    def check(self, study: Study, systems: Sequence[System], sentences: int) -> None:
        super().check(study, systems, sentences)
        if len(systems) < 2 or study.judges < 2:
            raise InputError("Finding the best system takes at least two systems and two judgements per pair.")
