"""The systems that the paper compares with, and a prompted model. None has our simplifier's grammar or guards."""

from bisect import bisect_left
from itertools import pairwise
from typing import Protocol

from simplifier import edits
from simplifier.backends import load_generator
from simplifier.checks import checked_text
from simplifier.config import Config
from simplifier.edits import Replacement, Simplification
from simplifier.frequency import word_frequency_score
from simplifier.grammar.options import in_the_same_case
from simplifier.lexical import Simplifier
from simplifier.provenance import Provenance, provenance
from simplifier.sentences import closes_sentence, sentence_spans
from simplifier.vocabulary.opening import open_vocabulary

MAX_HEADING_WORDS = 8


class Rewriter(Protocol):
    """What our simplifier and every baseline offer."""

    def simplify(self, text: str, *, explain: bool = False) -> Simplification: ...

    def provenance(self) -> Provenance: ...


class PhraseTable:
    """The baseline that replaces every term with its commonest label, once, whatever stands around it."""

    def __init__(self, config: Config) -> None:
        self.language, self.vocabulary = config.language, open_vocabulary(config)

    def provenance(self) -> Provenance:
        return provenance(self.vocabulary, None)

    def simplify(self, text: str, *, explain: bool = False) -> Simplification:
        replacements = []
        ends = [end for _, end in sentence_spans(checked_text("text", text), self.language)]
        for match in self.vocabulary.find(text):
            entry = match.entry
            if entry.labels and not entry.form and "\n" not in match.term:
                labels = [label.partition(" (")[0] for label in entry.labels]
                best = max(labels, key=lambda label: word_frequency_score(label, self.language))
                written = in_the_same_case(best, match.term, match)
                if match.term.endswith(".") and closes_sentence(text[match.end : ends[bisect_left(ends, match.end)]]):
                    written += "."  # The last stop of "b.i.d." also ended the sentence.
                replacements.append(
                    Replacement(match.start, match.end, match.term, written, entry.concept, entry.source)
                )
        return Simplification(text, edits.apply(text, replacements), replacements)


class Generated:
    """An encoder-decoder that rewrites each sentence, or an instruction-tuned model that is given the whole text.

    ClinicalNTS (Shardlow and Nawaz, ACL 2019) looks up in its phrase table the words that its model has no token for.
    A subword model has a token for everything, so here the table is applied to what the model wrote.
    """

    def __init__(self, config: Config) -> None:
        self.config, self.model = config, load_generator(config.model)
        self.table = PhraseTable(config) if config.method == "clinical-nts" else None

    def provenance(self) -> Provenance:
        return provenance(self.table.vocabulary if self.table else None, self.model)

    def simplify(self, text: str, *, explain: bool = False) -> Simplification:
        text = checked_text("text", text)
        whole = self._in_large_parts(text) if self.config.method == "prompt" else self._by_sentence(text)
        if self.table:
            whole = self.table.simplify(whole).simplified
        origin = self.config.method, self.config.model
        return Simplification(text, whole, [Replacement(0, len(text), text, whole, *origin)] if whole != text else [])

    def _in_large_parts(self, text: str) -> str:
        """Return the rewrite of the whole text or, if the model has no room or doesn't finish, of each half in turn.

        A sentence that it can't rewrite stays, and so does the white space around each part.
        """
        if not (part := text.strip()):
            return text
        if rewritten := self._generate(part):
            return text.replace(part, rewritten, 1)
        if middle := _middle_break(text, self.config.language):
            return self._in_large_parts(text[:middle]) + self._in_large_parts(text[middle:])
        return text

    def _by_sentence(self, text: str) -> str:
        """Return the text with each sentence rewritten by itself. One that the model can't rewrite stays."""
        whole, position = "", 0
        for start, end in sentence_spans(text, self.config.language):
            sentence = text[start:end].strip()
            start = text.index(sentence, start)
            rewritten = self._generate(sentence) if sentence else None
            whole += text[position:start] + (rewritten or sentence)
            position = start + len(sentence)
        return whole + text[position:]

    def _generate(self, text: str) -> str | None:
        """Return the model's rewrite, or None if the text is too long for it, or it wrote nothing or didn't end."""
        if self.config.method == "prompt":
            return self.model.generate(self.config.prompt.replace("{text}", text), as_chat=True)
        return self.model.generate(self.model.task_prefix + text)


def _middle_break(text: str, language: str) -> int | None:
    """Return where to divide a text: near its middle, and between paragraphs if it has several, or else sentences.

    A heading stays with what follows it, since a model that is given one alone makes up a text for it.
    """
    breaks, bare_lines = [], 0
    for (start, end), (next_start, _) in pairwise(sentence_spans(text, language)):
        sentence = text[start:end].strip()
        is_bare = not sentence.endswith((".", "!", "?")) and len(sentence.split()) <= MAX_HEADING_WORDS
        # Of several bare lines in a row, all but the first two are taken for a list's items.
        bare_lines = bare_lines + 1 if is_bare else 0
        if not (sentence.endswith(":") or 0 < bare_lines <= 2):
            within_paragraph = text.count("\n", end, next_start) < 2
            breaks.append((within_paragraph, abs(next_start - len(text) // 2), next_start))
    return min(breaks)[-1] if breaks else None


def make_rewriter(config: Config) -> Rewriter:
    """Return our simplifier or a baseline, whichever `config.method` names."""
    if config.method == "lexical":
        return Simplifier(config)
    return PhraseTable(config) if config.method == "phrase-table" else Generated(config)
