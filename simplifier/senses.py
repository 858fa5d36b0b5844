"""Which of its senses a term has in its sentence, if the evidence is clear.

Each sense gets points for its cue words, the more the nearer they stand, and for how well the language model thinks
that it fits in the term's place. The commonest sense starts ahead. The weights were chosen on model-written sentences
and on clinical notes, and docs/reference/measurements.md has the result.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Protocol, runtime_checkable

from simplifier.documents import Sentence
from simplifier.frequency import zipf
from simplifier.grammar.english.forms import PLURAL, pluralise
from simplifier.grammar.english.nouns import article_for
from simplifier.tokens import words
from simplifier.vocabulary.entries import Sense
from simplifier.vocabulary.matching import Match

# Points for a cue by where it stands. Only the best few cues of a sense count, so a long text can't outvote a sentence.
BESIDE, IN_CLAUSE, IN_SENTENCE, IN_PARAGRAPH, IN_DOCUMENT = 6.0, 3.0, 2.0, 1.0, 1.0
BESIDE_WORDS, COUNTED_CUES = 2, 3
# Away from the term, a word as common as "history" says little, and gets only this share of its points.
COMMON_ZIPF, COMMON_SHARE = 5.35, 0.4
# The points by which the commonest sense starts ahead.
COMMONEST_SENSE = 1.0
# Points for each natural log unit by which the model prefers a sense, and the most that it can give or take.
MODEL_WEIGHT, MODEL_LIMIT = 0.5, 4.0
# The lead in points that makes a sense the clear winner.
MARGIN, MARGIN_WITHOUT_MODEL = 3.5, 4.5
# How much of a wording's log probability in a neutral sentence is taken off its score in the term's place.
NEUTRAL_SHARE = 0.75
# The characters before and after the term that the model reads.
_MODEL_BEFORE, _MODEL_AFTER = 100, 30
_NEUTRAL_OPENING = "The medical report mentions "
_LONGEST_CUE = 3
_CLAUSE_MARKS = (",", ";", ":", "(", ")", "but", "pero")


@runtime_checkable
class ContextModel(Protocol):
    """A language model that reads a whole sentence. An n-gram model sees too little of it to tell senses apart."""

    def log_probs(self, sentences: Sequence[str]) -> list[float]:
        """Return ln P(sentence) for each sentence."""


def choose_sense(match: Match, senses: Sequence[Sense], sentence: Sentence, model: object) -> Sense | None:
    """Return the sense that is clearly ahead of all that differ from it in `replace`, or None if it is close."""
    if defined := _defined_sense(match, senses, sentence):
        return defined
    by_cues = zip(senses, cue_points(match, senses, sentence), strict=True)
    points = {sense: each for sense, each in by_cues if not sense.is_rare or each >= IN_SENTENCE}
    points[senses[0]] += COMMONEST_SENSE
    if not isinstance(model, ContextModel):
        return _clear_winner(points, MARGIN_WITHOUT_MODEL)
    if beyond_the_models_reach := _clear_winner(points, MARGIN + MODEL_LIMIT):
        return beyond_the_models_reach
    most_favourable = {sense: each + MODEL_LIMIT if sense.replace else each for sense, each in points.items()}
    at_best = _clear_winner(most_favourable, MARGIN)
    if not (at_best and at_best.replace):  # No score from the model could lead to a replacement.
        return _clear_winner(points, MARGIN)
    fits = dict(zip(points, model_fits(match, list(points), sentence, model), strict=True))
    for sense, fit in fits.items():
        points[sense] -= min(MODEL_WEIGHT * (max(fits.values()) - fit), MODEL_LIMIT)
    return _clear_winner(points, MARGIN)


def _clear_winner(points: Mapping[Sense, float], margin: float) -> Sense | None:
    """Return the best sense if it leads by `margin` all those that differ from it in `replace`, and otherwise None."""
    best = max(points, key=lambda sense: points[sense])
    rivals = (each for sense, each in points.items() if sense.replace != best.replace)
    return best if all(points[best] - each >= margin for each in rivals) else None


def cue_points(match: Match, senses: Sequence[Sense], sentence: Sentence) -> list[float]:
    """Return the points that each sense gets from the words around the term."""
    before, after = match.text[: match.start], match.text[match.end :]
    clause = _clause(reversed(words(before)))[::-1], _clause(words(after))
    places = (
        (BESIDE, _phrases(" ".join(clause[0][-BESIDE_WORDS:]), " ".join(clause[1][:BESIDE_WORDS]))),
        (IN_CLAUSE, _phrases(*map(" ".join, clause))),
        (IN_SENTENCE, _phrases(before, after)),
        (IN_PARAGRAPH, _phrases(*sentence.paragraph)),
    )
    points = [_points(sense, places, sentence.language) for sense in senses]
    if max(points) >= IN_SENTENCE:
        return points
    # Other lines may be unrelated, so they can speak against a replacement but never for one.
    elsewhere = [(IN_DOCUMENT, _phrases(*sentence.surroundings))]
    far = [_points(sense, elsewhere, sentence.language) for sense in senses]
    in_favour = max((each for sense, each in zip(senses, far, strict=True) if sense.replace), default=0)
    return [near + max(each - in_favour, 0) for near, each in zip(points, far, strict=True)]


def _points(sense: Sense, places: Sequence[tuple[float, Collection[str]]], language: str) -> float:
    """Return the points of a sense's best cues. `places` has each place's weight and phrases, the nearest first."""
    found = []
    for cue in _stemmed_cues(sense):
        if weight := next((weight for weight, phrases in places if cue in phrases), 0):
            is_vague = weight < BESIDE and zipf(cue, language) > COMMON_ZIPF
            found.append(weight * COMMON_SHARE if is_vague else weight)
    return sum(sorted(found)[-COUNTED_CUES:])


def _clause(keys: Iterable[str]) -> list[str]:
    """Return the words up to the first mark that ends a clause."""
    clause = []
    for key in keys:
        if key in _CLAUSE_MARKS:
            break
        clause.append(key)
    return clause


def _stem(word: str) -> str:
    return word.removesuffix("s") if len(word) > 3 else word


@lru_cache(maxsize=10_000)
def _stemmed_cues(sense: Sense) -> frozenset[str]:
    return frozenset(" ".join(map(_stem, cue.split())) for cue in sense.cues)


@lru_cache(maxsize=32)
def _phrases(*texts: str) -> frozenset[str]:
    """Return every short run of words in the texts, and the parts of hyphenated words."""
    phrases: set[str] = set()
    for text in texts:
        stems = [_stem(word) for word in words(text)]
        for length in range(1, _LONGEST_CUE + 1):
            phrases.update(" ".join(stems[first : first + length]) for first in range(len(stems) - length + 1))
        phrases.update(_stem(part) for stem in stems if "-" in stem for part in stem.split("-"))
    return frozenset(phrases)


def model_fits(match: Match, senses: Sequence[Sense], sentence: Sentence, model: ContextModel) -> list[float]:
    """Return, for each sense, how much likelier its wording is in the term's place than in a neutral sentence.

    Without that baseline the shortest or most everyday wording would win wherever it stood.
    """
    before, after = sentence.paragraph[0] + match.text[: match.start], match.text[match.end :].rstrip()
    before = before[-_MODEL_BEFORE:].partition(" ")[2] if len(before) > _MODEL_BEFORE else before.lstrip()
    after = after[:_MODEL_AFTER].rpartition(" ")[0] if len(after) > _MODEL_AFTER else after
    if match.text.isupper():
        before, after = before.capitalize(), after.lower()
    wordings = [sense.wording for sense in senses]
    if match.entry.form == PLURAL:
        wordings = [pluralise(wording) or wording for wording in wordings]
    written = [_written_after(before, wording) + after for wording in wordings]
    # One call scores both, because a pass through the model costs much the same however few its words.
    scores = model.log_probs([*written, *(_NEUTRAL_OPENING + wording for wording in wordings)])
    in_place, neutral = scores[: len(senses)], scores[len(senses) :]
    return [fit - NEUTRAL_SHARE * usual for fit, usual in zip(in_place, neutral, strict=True)]


def _written_after(before: str, wording: str) -> str:
    """Return `before` and then the wording, with the capital or the article that the wording needs there."""
    if not before:
        return wording[0].upper() + wording[1:]
    return re.sub(r"\ban? \Z", f"{article_for(wording)} ", before) + wording


def long_form_of(match: Match, sentence: Sentence) -> str | None:
    """Return what the document says that the term stands for."""
    return sentence.defined.get(match.term) or sentence.defined.get(match.term.removesuffix("s"))


def contradicts_definition(match: Match, wordings: Iterable[str], sentence: Sentence) -> bool:
    """Return whether the document defines the term as something that none of the wordings says."""
    long_form = long_form_of(match, sentence)
    return long_form is not None and not any(_says_the_same(long_form, wording) for wording in wordings)


def _defined_sense(match: Match, senses: Sequence[Sense], sentence: Sentence) -> Sense | None:
    """Return the sense that the document's definition names, unless the term's own sentence speaks for another."""
    long_form = long_form_of(match, sentence)
    sense = next((each for each in senses if long_form and _says_the_same(long_form, each.wording)), None)
    if sense is None or not sense.replace:
        return sense
    # In a file of independent sentences, a definition on another line is not about this one.
    on_its_line = _phrases(*sentence.paragraph, match.text)
    return sense if all(_stem(word) in on_its_line for word in words(long_form or "")) else None


def _says_the_same(one: str, other: str) -> bool:
    first, second = ([_stem(word) for word in words(each.replace("-", " "))] for each in (one, other))
    return first == second
