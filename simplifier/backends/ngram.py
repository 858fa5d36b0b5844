"""N-gram models of any order, in the ARPA format that KenLM and SRILM write."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from simplifier.backends.revision import content_digest
from simplifier.errors import InputError
from simplifier.reading import stream_lines
from simplifier.tokens import tokenize

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
# What KenLM gives an unknown word when the file has no <unk>.
_NO_UNKNOWN = -100.0


class NgramModel:
    """Scores sentences with the n-grams of an ARPA file."""

    def __init__(self, path: Path) -> None:
        self.log10: dict[str, float] = {}
        self.backoff: dict[str, float] = {}
        self.order = 0
        self._read(path)
        self.revision: str | None = content_digest([path])
        self._is_cased = "The" in self.log10 or "El" in self.log10

    def _read(self, path: Path) -> None:
        for number, line in enumerate(stream_lines(path), 1):
            if line.startswith("\\"):
                if line.strip() == "\\end\\" and self.log10:
                    return
                if section := re.fullmatch(r"\\(\d+)-grams:\s*", line):
                    self.order = int(section[1])
            elif self.order and (fields := line.split()):
                gram = " ".join(fields[1 : self.order + 1])
                try:
                    self.log10[gram] = float(fields[0])
                    for backoff in fields[self.order + 1 :]:
                        self.backoff[gram] = float(backoff)
                except ValueError:
                    raise InputError(f"{path.name}, line {number} is not a {self.order}-gram in ARPA format.") from None
        raise InputError(f"{path.name} is not a whole ARPA file: it lacks its n-grams or its \\end\\ line.")

    def log10_prob(self, history: Sequence[str], word: str) -> float:
        """Return log10 P(word | history), backing off to ever shorter histories until the file has the n-gram."""
        penalty = 0.0
        for skipped in range(len(history) + 1):
            context = history[skipped:]
            if (found := self.log10.get(" ".join([*context, word]))) is not None:
                return penalty + found
            penalty += self.backoff.get(" ".join(context), 0.0)
        return penalty + _NO_UNKNOWN

    def mean_log_probs(self, sentences: Sequence[str]) -> list[float]:
        """Return, for each sentence, the mean natural log probability of its words."""
        return [self._mean(sentence) for sentence in sentences]

    def _mean(self, sentence: str) -> float:
        written = (token.text if self._is_cased else token.key for token in tokenize(sentence))
        words = [START, *(word if word in self.log10 else UNKNOWN for word in written)]
        total = sum(self.log10_prob(words[max(i - self.order + 1, 0) : i], words[i]) for i in range(1, len(words)))
        return total * math.log(10) / max(len(words) - 1, 1)
