"""The Checker, which pairs the sentences of two texts and judges each passage."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from simplifier.alignment.aligner import Aligner
from simplifier.backends import entailment_model_name, load_entailment_model
from simplifier.checks import checked_text
from simplifier.faithfulness.evidence import Answer, Evidence, Question
from simplifier.faithfulness.pairing import LEAST_CHANCE, SIDES
from simplifier.faithfulness.passages import passages_of
from simplifier.faithfulness.reasons import flag_of
from simplifier.faithfulness.records import Check, Passage
from simplifier.faithfulness.scoring import Weights, version, weights_for
from simplifier.languages import Tool, base_language, language_code, require

# Texts are judged in groups of about this many passages. That fills batches of equal length, and bounds memory.
PASSAGES_AT_ONCE = 64


class Checker:
    """Finds the places at which a rewrite may change a fact. Its models are loaded when they are first needed."""

    def __init__(self, language: str = "en", model: str | None = None) -> None:
        require(Tool.FACTS, code := language_code(language))
        self.language = base_language(code)
        self.model = model or entailment_model_name(self.language)

    @cached_property
    def _aligner(self) -> Aligner:
        return Aligner(language=self.language, threshold=LEAST_CHANCE)

    @cached_property
    def _weights(self) -> Weights:
        return weights_for(load_entailment_model(self.model).signature)

    def provenance(self) -> dict[str, str | None]:
        """Return what the scores depend on. This loads the model."""
        model = load_entailment_model(self.model)
        return {
            "model": self.model,
            "model_revision": model.revision,
            "precision": model.precision,
            "weights": version(),
        }

    def check(self, original: str, rewrite: str) -> Check:
        """Return the Check of one rewrite."""
        return next(self.check_all([(original, rewrite)]))

    def check_all(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Check]:
        """Yield the Check of each (original, rewrite), in order."""
        waiting: list[list[Evidence]] = []
        for original, rewrite in pairs:
            texts = checked_text("original", original), checked_text("rewrite", rewrite)
            waiting.append(passages_of(*texts, self.language, self._aligner.scored_pairs))
            if sum(len(each) or 1 for each in waiting) >= PASSAGES_AT_ONCE:
                yield from self._judge(waiting)
                waiting = []
        yield from self._judge(waiting)

    def _judge(self, texts: Sequence[Sequence[Evidence]]) -> Iterator[Check]:
        """Yield the Check of each text's passages. The model is asked each different Question once."""
        asked = (passage.question(side) for passages in texts for passage in passages for side in SIDES)
        questions = list(dict.fromkeys(filter(None, asked)))
        answers = {}
        if questions:
            for index, found in load_entailment_model(self.model).infer(questions):
                answers[questions[index]] = Answer(found.odds, found.offsets, self._weights.suspicion(found.states))
        for passages in texts:
            yield check_of(passages, answers, self._weights if questions else None)


def check_of(passages: Sequence[Evidence], answers: Mapping[Question, Answer], weights: Weights | None) -> Check:
    """Return the Check of a text's passages. Passages that are all settled need no Weights, and so no model."""
    check = Check(score=0.0, flags=[], passages=[])
    judged = sum(not passage.is_settled for passage in passages)
    for number, passage in enumerate(passages):
        score = 0.0
        if weights and not passage.is_settled:
            own = passage.answers(answers)
            odds = weights.odds(passage.features(own))
            score = weights.score(odds, judged)
            if score > 0.5:
                check["flags"].append(flag_of(passage, own, odds, score, number))
        original, rewrite = (list(map(list, spans)) for spans in passage.sentences)
        check["passages"].append(Passage(original=original, rewrite=rewrite, score=score))
        check["score"] = max(check["score"], score)
    check["flags"].sort(key=lambda flag: -flag["score"])
    return check
