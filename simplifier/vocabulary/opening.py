"""The Vocabulary that a Config names."""

from functools import cache

from simplifier.config import BUILTIN, LANGUAGES, Config
from simplifier.errors import InputError
from simplifier.tokens import term_key
from simplifier.vocabulary.entries import OWN, Layer, MemoryLayer
from simplifier.vocabulary.hpo import load_hpo
from simplifier.vocabulary.lexicon import load_lexicon
from simplifier.vocabulary.matching import Vocabulary
from simplifier.vocabulary.own import own_entries
from simplifier.vocabulary.stored import StoredLayer


@cache
def builtin_layers(language: str) -> list[MemoryLayer]:
    """Return the built-in lexicon and, in English, HPO."""
    # The lexicon comes first: its labels are written to fit a sentence, and HPO's to name a phenotype.
    return [load_lexicon(language), *([load_hpo()] if language == "en" else [])]


def open_vocabulary(config: Config) -> Vocabulary:
    """Return the Vocabulary of a Config: the user's own terms, and then each vocabulary that it names."""
    layers: list[Layer] = []
    for name in config.vocabularies:
        layers += builtin_layers(config.language) if name == BUILTIN else [_stored(name, config.language)]
    if config.terms or config.blocked:
        blocked = [*config.blocked, *_inflections(config)]
        layers.insert(0, MemoryLayer(OWN, "in the configuration", own_entries(config.terms, blocked)))
    return Vocabulary(layers)


def _stored(name: str, language: str) -> StoredLayer:
    layer = StoredLayer(name)
    if layer.about["language"] != language:
        raise InputError(
            f"The vocabulary {name} is in {LANGUAGES[layer.about['language']]}, not {LANGUAGES[language]}."
        )
    return layer


def _inflections(config: Config) -> list[str]:
    """Return every form that the lexicon has of the blocked terms, so that blocking "lesion" blocks "lesions"."""
    if BUILTIN not in config.vocabularies:
        return []
    lexicon = builtin_layers(config.language)[0].entries
    concepts = {entry.concept for term in config.blocked for entry in lexicon.get(term_key(term), ())}
    return [entry.term for entries in lexicon.values() for entry in entries if entry.concept in concepts]
