"""Lexical simplification by word frequency and a language model.

After Moramarco et al., "Towards more patient friendly clinical notes through language models and ontologies", AMIA
2021. docs/reference/simplifier.md lists where we depart from it.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from simplifier import edits, guards, senses
from simplifier.backends import load_language_model
from simplifier.checks import checked_text, with_settings
from simplifier.config import Config
from simplifier.documents import Document, Sentence
from simplifier.edits import Replacement, Simplification
from simplifier.errors import InputError
from simplifier.explanations.explainer import Explainer, with_explanations
from simplifier.facts import keeps_stated_facts
from simplifier.frequency import UNKNOWN_WORD, word_frequency_score
from simplifier.grammar.english import fitting as english
from simplifier.grammar.spanish import fitting as spanish
from simplifier.provenance import Provenance, provenance
from simplifier.ranking import Choice, LanguageModel, Ranker
from simplifier.vocabulary import hpo
from simplifier.vocabulary.entries import LEXICON, OWN
from simplifier.vocabulary.matching import Match
from simplifier.vocabulary.opening import open_vocabulary

# WF rates "conservative treatment" and "foreign body" as easy, since their words are common in other senses. That the
# lexicon lists a term is evidence too. In natural log units, chosen on the development set.
JARGON_HANDICAP = 5.0
_GRAMMARS = {"en": english.options, "es": spanish.options}
_BREAK_BETWEEN_WORDS = re.compile(r"(?<=\w)[ \t]*(?:\r\n|\r|\n)[ \t]*(?=\w)")
_LONGEST_TERM = 50


class Simplifier:
    """Replaces the medical terms of a text with lay ones, and explains those that stay.

    Make one with `Simplifier()`, or with settings, such as `Simplifier(language="es", keep_term=True)`.
    """

    def __init__(self, config: Config | None = None, **settings: Any) -> None:
        self.config = with_settings(config, Config, settings)
        if self.config.method != "lexical":
            raise InputError(f"{self.config.method} is a baseline, which `make_rewriter(Config(...))` makes.")
        self.alpha = self.config.alpha or 0.0
        self.vocabulary = open_vocabulary(self.config)
        self.explainer = Explainer(self.config, self.vocabulary)
        self.model = load_language_model(self.config.model) if self.alpha else None

    def provenance(self) -> Provenance:
        return provenance(self.vocabulary, self.model)

    def simplify(
        self,
        text: str,
        *,
        explain: bool = False,
        defined: Mapping[str, str] | None = None,
        on_progress: Callable[[int], None] | None = None,
    ) -> Simplification:
        """Simplify the text as one document.

        `explain` gives every candidate a score from the model, which is slower and changes no choice. `defined` has
        the abbreviations that other parts of the same document define, with their long forms. `on_progress` is told
        how many characters are done.
        """
        document = Document(checked_text("text", text), self.config.language, defined)
        return next(self._results(document, [self.alpha], explain, on_progress))

    def simplify_at(self, text: str, alphas: list[float]) -> Iterator[Simplification]:
        """Yield the result for each α. No sentence is scored twice."""
        return self._results(Document(checked_text("text", text), self.config.language), alphas, False, None)

    def _results(
        self, document: Document, alphas: list[float], explain: bool, on_progress: Callable[[int], None] | None
    ) -> Iterator[Simplification]:
        text = document.text
        runs = {each.span: _SentenceRun(self, each) for reading in reversed(document.readings) for each in reading}
        terms = self.explainer.find(document)
        explained = [(each.start, each.end) for each in terms if each.entry.explanation]
        broken = self._broken_terms(text)
        for alpha in alphas:
            made = {}
            for span in sorted(runs):
                made[span] = runs[span].replacements(alpha, explain)
                if on_progress:
                    on_progress(span[1])
            agreed = _agreed([[edit for each in reading for edit in made[each.span]] for reading in document.readings])
            on_one_line = [each for each in agreed if not document.spans_a_break(each.start, each.end)]
            replacements = [
                replace(each, term=text[each.start : each.end])
                for each in guards.without_halves(on_one_line, explained, broken, text)
            ]
            if self.config.keep_term:
                replacements = [edits.with_term_kept(each) for each in replacements]
            result = Simplification(text, edits.apply(text, replacements), replacements)
            yield with_explanations(result, terms, inline=self.config.explain_inline)

    def ranker(self) -> Ranker:
        """Return a new Ranker, which serves one sentence."""
        return Ranker(self.model)

    def _broken_terms(self, text: str) -> list[tuple[int, int]]:
        """Return the spans of terms that a line break divides, even one that seems to end a sentence."""
        spans = []
        for gap in _BREAK_BETWEEN_WORDS.finditer(text):
            start = max(gap.start() - _LONGEST_TERM, 0)
            near = self.vocabulary.find(text[start : gap.end() + _LONGEST_TERM])
            spans += [
                (start + each.start, start + each.end) for each in near if each.start < gap.start() - start < each.end
            ]
        return spans


def _agreed(by_reading: list[list[Replacement]]) -> list[Replacement]:
    """Return the replacements that every reading of the text makes."""
    shared = set.intersection(*({(each.start, each.end, each.replacement) for each in made} for made in by_reading))
    return [each for each in by_reading[0] if (each.start, each.end, each.replacement) in shared]


class _SentenceRun:
    """The simplification of one sentence, which keeps its scores and its choices of sense for every round and α."""

    def __init__(self, simplifier: Simplifier, sentence: Sentence) -> None:
        self.simplifier, self.sentence, self.language = simplifier, sentence, sentence.language
        self.ranker = simplifier.ranker()
        self._has_its_sense: dict[tuple[int, bool], bool] = {}

    def replacements(self, alpha: float, explain: bool) -> list[Replacement]:
        """Return the replacements, with their offsets in the document, once another round would change nothing."""
        replacements: list[Replacement] = []
        seen = [self.sentence.text]
        find = self.simplifier.vocabulary.find
        full_ranker = self.simplifier.ranker() if explain else None
        for _ in range(self.simplifier.config.max_rounds):
            matches = self._later_matches(seen[-1], replacements) if replacements else find(seen[0])
            winners = self._round(seen[-1], self._choices(matches, bool(alpha)), alpha, full_ranker)
            if (rewritten := edits.apply(seen[-1], winners)) in seen:
                break
            replacements = edits.compose(seen[0], replacements, winners)
            seen.append(rewritten)
        spans = (self.sentence.source_span(each.start, each.end) for each in replacements)
        return [replace(each, start=start, end=end) for each, (start, end) in zip(replacements, spans, strict=True)]

    def _later_matches(self, text: str, earlier: list[Replacement]) -> list[Match]:
        """Return the terms in what earlier rounds wrote, apart from those whose wording was chosen with care.

        The lexicon's wording is not handed on to HPO or read again as a verb, and a user's own is changed only by
        another of their terms. A term that the first round left stays, because its neighbours no longer show why.
        """
        written, shift = [], 0
        for each in earlier:
            written.append((each.start + shift, each.start + shift + len(each.replacement), each))
            shift += len(each.replacement) - len(each.term)
        matches = []
        for match in self.simplifier.vocabulary.find(text):
            entry = match.entry
            touched = [each for start, end, each in written if start < match.end and match.start < end]
            if entry.source == OWN:
                is_open = all(entry.concept != each.concept for each in touched)
            else:
                is_open = entry.source != hpo.NAME and entry.pos != "verb" and all(e.source != OWN for e in touched)
            if touched and is_open:
                matches.append(match)
        return matches

    def _choices(self, matches: list[Match], uses_model: bool) -> list[tuple[Match, Choice]]:
        """Return the terms that may be replaced, each with the ways to write it."""
        found = [
            (match, choice)
            for match in matches
            if (choice := self._choice(match)) and self._means_its_labels(match, uses_model)
        ]
        changing = {place for match, _ in found for place in range(match.first, match.last + 1)}
        return [each for each in found if not guards.is_half_of_a_term(each[0], changing, self.language)]

    def _means_its_labels(self, match: Match, uses_model: bool) -> bool:
        """Return whether the term has the sense that its labels are for. Only the original sentence can tell."""
        if match.text != self.sentence.text:
            return not match.entry.senses and not self._is_defined_otherwise(match)
        if (match.first, uses_model) not in self._has_its_sense:
            model = self.simplifier.model if uses_model else None
            self._has_its_sense[match.first, uses_model] = self._has_a_replaceable_sense(match, model)
        return self._has_its_sense[match.first, uses_model]

    def _has_a_replaceable_sense(self, match: Match, model: LanguageModel | None) -> bool:
        if self._is_defined_otherwise(match):
            return False
        if not match.entry.senses:
            return True
        sense = senses.choose_sense(match, match.entry.senses, self.sentence, model)
        return sense is not None and sense.replace

    def _is_defined_otherwise(self, match: Match) -> bool:
        """Return whether the document defines the term as something other than what its labels say."""
        long_form = senses.long_form_of(match, self.sentence)
        if long_form is None:
            return False
        labels = [label.partition(" (")[0] for label in match.entry.labels]
        wordings = [*labels, *(sense.wording for sense in match.entry.senses if sense.replace)]
        # "Myocardial infarction (MI)" agrees with the lexicon, which gives the two the same label.
        synonyms = (each for each in self.simplifier.vocabulary.find(long_form) if each.term == long_form)
        wordings += [each.term for each in synonyms if not set(each.entry.labels).isdisjoint(match.entry.labels)]
        return senses.contradicts_definition(match, wordings, self.sentence)

    def _round(
        self, text: str, found: list[tuple[Match, Choice]], alpha: float, full_ranker: Ranker | None
    ) -> list[Replacement]:
        """Return one round's replacements: the best way to write each term, where that differs from the text."""
        winners: list[Replacement] = []
        for (match, choice), candidates in zip(found, self.ranker.rank([c for _, c in found], alpha), strict=True):
            is_own = match.entry.source == OWN
            term, best = text[choice.start : choice.end], candidates[0].text
            if best == term or (winners and choice.start < winners[-1].end):
                continue
            # Each span was judged with the others unchanged; two winners side by side can still clash.
            if not is_own and guards.repeats_a_neighbour(best, term, edits.apply(text[: choice.start], winners), ""):
                continue
            if full_ranker:
                candidates = full_ranker.explain(choice, alpha, best)
            origin = match.entry.concept, match.entry.source
            winners.append(Replacement(choice.start, choice.end, term, best, *origin, tuple(candidates)))
        return winners

    def _choice(self, match: Match) -> Choice | None:
        """Return the ways to write a term that pass the grammar and the guards, or None if the term must stay."""
        if not match.entry.labels or guards.is_protected(match, self.language):
            return None
        options = _GRAMMARS[self.language](match)
        text, start, end = match.text, options.start, options.end
        scores = {written: word_frequency_score(label, self.language) for written, label in options.labels.items()}
        if match.entry.source == OWN:  # The user wants the term gone, so only their replacements compete.
            return Choice(text, start, end, scores) if scores else None
        present = text[start:end]
        wf = {present: _present_wf(match, self.language)}
        for written, score in scores.items():
            repeats = guards.repeats_a_neighbour(written, present, text[:start], text[end:])
            if keeps_stated_facts(present, written, self.language) and not repeats:
                wf.setdefault(written, score)
        return Choice(text, start, end, wf) if len(wf) > 1 else None


def _present_wf(match: Match, language: str) -> float:
    """Return the word frequency score with which a term competes against its own labels."""
    if match.entry.is_cased:  # wordfreq ignores case, and would rate "SOB" as the word "sob".
        return UNKNOWN_WORD - 1
    score = word_frequency_score(match.term, language)
    return score - JARGON_HANDICAP if match.entry.source == LEXICON else score
