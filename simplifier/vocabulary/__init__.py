"""Medical terms with their lay labels, and finding them in text."""

from functools import cache

from simplifier.vocabulary.hpo import load_hpo
from simplifier.vocabulary.lexicon import load_lexicon
from simplifier.vocabulary.matching import Vocabulary


@cache
def builtin_vocabulary(language: str) -> Vocabulary:
    # The lexicon comes first: its labels are written to fit a sentence, and HPO's to name a phenotype.
    return Vocabulary([load_lexicon(language), load_hpo()])
