"""Language models, sentence encoders and entailment models: the only place that imports torch.

torch is imported only once a model is asked for.
"""

import os
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from simplifier.backends.deferred import DeferredModel
from simplifier.backends.ngram import NgramModel
from simplifier.home import model_folder, trained_models
from simplifier.ranking import LanguageModel

if TYPE_CHECKING:
    from simplifier.backends.encoder import SentenceEncoder
    from simplifier.backends.entailment import EntailmentModel
    from simplifier.backends.generation import Generator

TRIGRAM_FILE = "trigram.arpa.gz"
ENTAILMENT_MODELS = {
    "en": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "es": "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
}


def locate(name: str) -> str:
    """Return the path of the model that `laymaker train` made under this name.

    Any other name is a path or a Hugging Face name already, and is returned as it is.
    """
    if name not in trained_models():
        return name
    folder = model_folder(name)
    return str(folder / TRIGRAM_FILE if (folder / TRIGRAM_FILE).exists() else folder)


@lru_cache(maxsize=1)
def load_language_model(name: str) -> LanguageModel:
    """Return the n-gram model in an ARPA file, or the causal model of any other name. The last one is kept."""
    place = locate(name)
    if place.endswith((".arpa", ".arpa.gz")) or Path(place).is_file():
        return NgramModel(Path(place))
    return DeferredModel(place)


@lru_cache(maxsize=1)
def load_generator(name: str) -> "Generator":
    from simplifier.backends.generation import Generator

    return Generator(locate(name))


@lru_cache(maxsize=1)
def load_encoder(name: str) -> "SentenceEncoder":
    from simplifier.backends.encoder import SentenceEncoder

    return SentenceEncoder(name)


def entailment_model_name(language: str) -> str:
    """Return the entailment model that LAYMAKER_FACT_MODEL names, or else the default for the language."""
    return os.environ.get("LAYMAKER_FACT_MODEL") or ENTAILMENT_MODELS[language]


@lru_cache(maxsize=1)
def load_entailment_model(name: str) -> "EntailmentModel":
    from simplifier.backends.entailment import EntailmentModel

    return EntailmentModel(name)
