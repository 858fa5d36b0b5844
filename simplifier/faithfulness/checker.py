"""The Checker, which pairs the sentences of two texts and judges each passage."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from simplifier.alignment.aligner import Aligner
from simplifier.backends import load_entailment_model
from simplifier.checks import checked_text
from simplifier.faithfulness.pairing import LEAST_CHANCE, pair_up, sentences_of
from simplifier.faithfulness.records import Check, Flag, Passage
from simplifier.languages import Tool, base_language, language_code, require

DEFAULT_MODELS = {
    "en": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "es": "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
}


class Checker:
    """Finds the places at which a rewrite may change a fact. Its models are loaded when they are first needed."""

    def __init__(self, language: str = "en", model: str | None = None) -> None:
        require(Tool.FACTS, code := language_code(language))
        self.language = base_language(code)
        self.model = model or os.environ.get("LAYMAKER_FACT_MODEL") or DEFAULT_MODELS[self.language]

    @cached_property
    def _aligner(self) -> Aligner:
        return Aligner(language=self.language, threshold=LEAST_CHANCE)

    def provenance(self) -> dict[str, str | None]:
        """Return what the scores depend on. This loads the model."""
        model = load_entailment_model(self.model)
        return {"model": self.model, "model_revision": model.revision, "precision": model.precision}

    def check(self, original: str, rewrite: str) -> Check:
        """Return the Check of one rewrite."""
        return next(self.check_all([(original, rewrite)]))

    def check_all(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Check]:
        """Yield the Check of each (original, rewrite), in order."""
        for original, rewrite in pairs:
            texts = checked_text("original", original), checked_text("rewrite", rewrite)
            spans = [sentences_of(text, self.language) for text in texts]
            sentences = [[text[start:end] for start, end in each] for text, each in zip(texts, spans, strict=True)]
            passages: list[Passage] = []
            flags: list[Flag] = []
            for group in pair_up(sentences[0], sentences[1], self._aligner.scored_pairs):
                own = [" ".join(sentences[side][number] for number in group.own[side]) for side in (0, 1)]
                context = [" ".join(sentences[side][number] for number in group.context[side]) for side in (0, 1)]
                asked = [(context[1 - side], own[side]) for side in (0, 1) if own[side] and own[0] != own[1]]
                found = load_entailment_model(self.model).infer(asked) if asked else ()
                score = max((float(np.exp(each.odds[2])) for _, each in found), default=0.0)
                places = [[list(spans[side][number]) for number in group.own[side]] for side in (0, 1)]
                if score > 0.5:
                    first = [each[0] if each else None for each in places]
                    flags.append(
                        Flag(
                            kind="contradiction",
                            message="The rewrite may contradict the original.",
                            score=score,
                            original=first[0],
                            rewrite=first[1],
                            passage=len(passages),
                        )
                    )
                passages.append(Passage(original=places[0], rewrite=places[1], score=score))
            flags.sort(key=lambda flag: -flag["score"])
            yield Check(score=max((each["score"] for each in passages), default=0.0), flags=flags, passages=passages)
