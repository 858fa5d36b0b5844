"""Lexical simplification by word frequency and a language model.

After Moramarco et al., "Towards more patient friendly clinical notes through language models and ontologies", AMIA
2021. docs/simplifier.md lists where we depart from it.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from simplifier import edits, guards
from simplifier.backends import load_language_model
from simplifier.checks import checked_text, with_settings
from simplifier.config import Config
from simplifier.edits import Replacement, Simplification
from simplifier.errors import InputError
from simplifier.facts import keeps_stated_facts
from simplifier.frequency import UNKNOWN_WORD, word_frequency_score
from simplifier.grammar.english import fitting as english
from simplifier.grammar.spanish import fitting as spanish
from simplifier.provenance import provenance
from simplifier.ranking import Choice, Ranker
from simplifier.sentences import sentence_spans
from simplifier.vocabulary import hpo, lexicon, own
from simplifier.vocabulary.matching import Match
from simplifier.vocabulary.opening import open_vocabulary

# WF rates "conservative treatment" and "foreign body" as easy, since their words are common in other senses. That the
# lexicon lists a term is evidence too. In natural log units, chosen on the development set.
JARGON_HANDICAP = 3.0
_GRAMMARS = {"en": english.options, "es": spanish.options}


class Simplifier:
    """`Simplifier()`, or with settings, such as `Simplifier(language="es", keep_term=True)`."""

    def __init__(self, config: Config | None = None, **settings: Any) -> None:
        self.config = with_settings(config, Config, settings)
        if self.config.method != "lexical":
            raise InputError(f"{self.config.method} is a baseline, which `make_rewriter(Config(...))` makes.")
        self.alpha = self.config.alpha or 0.0
        self.vocabulary = open_vocabulary(self.config)
        self.model = load_language_model(self.config.model) if self.alpha else None

    def provenance(self) -> dict[str, Any]:
        return provenance(self.vocabulary, self.model)

    def simplify(self, text: str, *, explain: bool = False) -> Simplification:
        """`explain` gives every candidate a score from the model, which is slower and changes no choice."""
        return next(self.simplify_at(text, [self.alpha], explain=explain))

    def simplify_at(self, text: str, alphas: list[float], *, explain: bool = False) -> Iterator[Simplification]:
        """The result for each α. No sentence is scored twice."""
        text = checked_text("text", text)
        sentences = [
            (start, text[start:end], self.ranker()) for start, end in sentence_spans(text, self.config.language)
        ]
        wrapped = self._wrapped_terms(text)
        for alpha in alphas:
            replacements = [
                replace(each, start=offset + each.start, end=offset + each.end)
                for offset, sentence, ranker in sentences
                for each in self._converge(sentence, alpha, ranker, explain)
                if not any(start < offset + each.end and offset + each.start < end for start, end in wrapped)
            ]
            if self.config.keep_term:
                replacements = [edits.with_term_kept(each) for each in replacements]
            yield Simplification(text, edits.apply(text, replacements), replacements)

    def ranker(self) -> Ranker:
        return Ranker(self.model)

    def _wrapped_terms(self, text: str) -> list[tuple[int, int]]:
        """Terms with a line break in them. The break must stay, and half of "pulmonary edema" must not change."""
        matches = self.vocabulary.find(text) if "\n" in text else []
        return [(match.start, match.end) for match in matches if "\n" in match.term]

    def _converge(self, sentence: str, alpha: float, ranker: Ranker, explain: bool) -> list[Replacement]:
        replacements: list[Replacement] = []
        seen = [sentence]
        explainer = self.ranker() if explain else None
        for _ in range(self.config.max_rounds):
            winners = self._round(seen[-1], self._matches(seen[-1], replacements), alpha, ranker, explainer)
            if (rewritten := edits.apply(seen[-1], winners)) in seen:
                break
            replacements = edits.compose(sentence, replacements, winners)
            seen.append(rewritten)
        return replacements

    def _matches(self, text: str, earlier: list[Replacement]) -> list[Match]:
        """Wording that the lexicon chose with care is not handed on to HPO, or read again as a verb."""
        matches = self.vocabulary.find(text)
        return [m for m in matches if not (earlier and (m.entry.source == hpo.NAME or m.entry.pos == "verb"))]

    def _round(
        self, text: str, matches: list[Match], alpha: float, ranker: Ranker, explainer: Ranker | None
    ) -> list[Replacement]:
        found = [(match, choice) for match in matches if (choice := self._choice(match))]
        winners: list[Replacement] = []
        for (match, choice), candidates in zip(found, ranker.rank([c for _, c in found], alpha), strict=True):
            term, best = text[choice.start : choice.end], candidates[0].text
            if best == term or (winners and choice.start < winners[-1].end):
                continue
            # Each span was judged with the others unchanged; two winners side by side can still clash.
            if guards.repeats_a_neighbour(best, term, edits.apply(text[: choice.start], winners), ""):
                continue
            if explainer:
                candidates = explainer.explain(choice, alpha, best)
            origin = match.entry.concept, match.entry.source
            winners.append(Replacement(choice.start, choice.end, term, best, *origin, tuple(candidates)))
        return winners

    def _choice(self, match: Match) -> Choice | None:
        if not match.entry.labels or guards.is_protected(match):
            return None
        language, text = self.config.language, match.text
        options = _GRAMMARS[language](match)
        present, is_own = text[options.start : options.end], match.entry.source == own.SOURCE
        wf = {present: _present_wf(match, language)}
        for written, label in options.labels.items():
            safe = is_own or keeps_stated_facts(present, written, language)
            if safe and not guards.repeats_a_neighbour(written, present, text[: options.start], text[options.end :]):
                wf.setdefault(written, word_frequency_score(label, language))
        return Choice(text, options.start, options.end, wf) if len(wf) > 1 else None


def _present_wf(match: Match, language: str) -> float:
    # wordfreq ignores case, and would rate "SOB" as the word "sob". A user's own term is one that they want gone.
    if match.entry.source == own.SOURCE or match.entry.is_cased:
        return UNKNOWN_WORD - 1
    return word_frequency_score(match.term, language) - JARGON_HANDICAP * (match.entry.source == lexicon.NAME)
