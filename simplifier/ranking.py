"""Choose among a term's candidates: Score(T) = α · LM(sentence with T) + (1 − α) · WF(T)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from simplifier.edits import Candidate

# Characters on each side of a term that the model reads, which bounds the cost of a run-on sentence.
CONTEXT = 300
# Swapping a term moves a sentence's mean log probability by less than BASE + SPREAD / its number of words in all but
# the rarest cases. A candidate further behind than that on WF can't win, and the model is not asked about it.
LM_BASE, LM_SPREAD = 0.5, 20.0


class LanguageModel(Protocol):
    @property
    def revision(self) -> str | None: ...

    def mean_log_probs(self, sentences: Sequence[str]) -> list[float]:
        """Return, for each sentence, the mean over its tokens of ln P(token | start symbol, earlier tokens)."""


@dataclass(frozen=True)
class Choice:
    """The ways to write `text[start:end]`, each with its WF. The first is how it is written now."""

    text: str
    start: int
    end: int
    wf: dict[str, float]

    def sentence(self, written: str) -> str:
        """Return the text that the model reads for one way of writing the term."""
        before, after = self.text[max(self.start - CONTEXT, 0) : self.start], self.text[self.end : self.end + CONTEXT]
        return (before + written + after).strip()

    def contenders(self, alpha: float) -> list[str]:
        """Return the ways of writing the term whose WF is near enough to the best for the model to make them win."""
        reach = alpha * (LM_BASE + LM_SPREAD / len(self.sentence(next(iter(self.wf))).split()))
        best = max(self.wf.values())
        return [written for written, wf in self.wf.items() if (1 - alpha) * (best - wf) <= reach]


class Ranker:
    """Ranks the choices of one sentence. It keeps every score, so no later round or other α asks for one again.

    It must not outlive its sentence: rounding differs with what is scored together, and an output would then depend on
    the sentences before it.
    """

    def __init__(self, model: LanguageModel | None) -> None:
        self.model = model
        self._lm: dict[str, float] = {}

    def rank(self, choices: Sequence[Choice], alpha: float) -> list[list[Candidate]]:
        """Return the candidates of each choice, the winner first."""
        contenders = [choice.contenders(alpha) for choice in choices]
        if alpha:
            contested = [(choice, each) for choice, each in zip(choices, contenders, strict=True) if len(each) > 1]
            self._score([choice.sentence(written) for choice, each in contested for written in each])
        return [self._ranked(choice, alpha, each) for choice, each in zip(choices, contenders, strict=True)]

    def explain(self, choice: Choice, alpha: float, winner: str) -> list[Candidate]:
        """Return a choice's candidates, the winner first, with the model's score even for those that WF ruled out."""
        self._score([choice.sentence(written) for written in choice.wf])
        return self._ranked(choice, alpha, [winner])

    def _score(self, sentences: list[str]) -> None:
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in self._lm]
        if new and self.model:
            self._lm.update(zip(new, self.model.mean_log_probs(new), strict=True))

    def _ranked(self, choice: Choice, alpha: float, contenders: list[str]) -> list[Candidate]:
        candidates = []
        for written, wf in choice.wf.items():
            lm = self._lm.get(choice.sentence(written))
            if not alpha:
                score = wf
            elif lm is None:
                score = None
            else:
                score = alpha * lm + (1 - alpha) * wf
            candidates.append(Candidate(written, wf, lm, score))
        # The sort is stable and the present wording comes first, so a tie changes nothing.
        return sorted(candidates, key=lambda c: (c.text not in contenders, c.score is None, -(c.score or c.wf)))
