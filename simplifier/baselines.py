"""The systems that the paper compares with, and a prompted model. None has our simplifier's grammar or guards."""

from bisect import bisect_left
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
        whole = self._generate(text) if self.config.method == "prompt" and text.strip() else None
        if whole is None:
            whole = self._by_sentence(text)
        if self.table:
            whole = self.table.simplify(whole).simplified
        origin = self.config.method, self.config.model
        return Simplification(text, whole, [Replacement(0, len(text), text, whole, *origin)] if whole != text else [])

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
        """Return the model's rewrite, or None if the text is longer than its context or it wrote nothing."""
        if self.config.method == "prompt":
            return self.model.generate(self.config.prompt.replace("{text}", text), as_chat=True)
        return self.model.generate(self.model.task_prefix + text)


def make_rewriter(config: Config) -> Rewriter:
    """Return our simplifier or a baseline, whichever `config.method` names."""
    if config.method == "lexical":
        return Simplifier(config)
    return PhraseTable(config) if config.method == "phrase-table" else Generated(config)
