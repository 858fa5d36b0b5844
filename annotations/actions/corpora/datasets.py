from annotations.corpora.exports import accepted_pairs
from annotations.datasets.actions.importing import import_dataset
from annotations.files.datasets import DatasetFile
from annotations.models import Dataset
from annotations.models.corpora import Corpus
from simplifier.errors import InputError


def dataset_from_corpus(corpus: Corpus) -> Dataset:
    """The pairs accepted so far: each professional text is an original, and its lay text the reference."""
    pairs = list(accepted_pairs(corpus))
    if not pairs:
        raise InputError("No pair has been accepted yet.")
    has_collections = len({each["collection"] for each in pairs}) > 1  # Two of them may use one name.
    file = DatasetFile(
        labels=[f"{each['document']}#{each['item']}" for each in pairs],
        originals=[each["source_text"] for each in pairs],
        references={"REFERENCE": [each["target_text"] for each in pairs]},
        systems={},
        notes={},
        documents=[
            f"{each['collection']}/{each['document']}" if has_collections else each["document"] for each in pairs
        ],
    )
    name = f"{corpus.name}, {len(pairs):,} accepted"
    dataset = import_dataset(project=corpus.project, name=name, file=file, language=corpus.language)
    dataset.systems.update(provenance={"corpus": corpus.pk})
    return dataset
