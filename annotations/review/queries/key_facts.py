"""A Dataset's key facts, as pages, the API and commands list them and as a new Sample copies them."""

from collections import defaultdict
from typing import TypedDict

from django.db.models import QuerySet

from annotations.files.grid import plain_name, shortened
from annotations.models import Dataset, Sentence
from annotations.models.review import KeyFact
from simplifier.errors import InputError
from simplifier.text import canonical


class DescribedKeyFact(TypedDict):
    """A key fact. `original` is its original's ID, and `origin` is written, uploaded or drafted."""

    id: int
    original: str
    text: str
    origin: str
    model: str
    accepted: bool
    accepted_by: str | None


def key_facts_of(dataset: Dataset) -> QuerySet[KeyFact]:
    """Return a Dataset's key facts and drafts, in the order of their originals."""
    facts = KeyFact.objects.filter(sentence__dataset=dataset).select_related("sentence", "accepted_by")
    return facts.order_by("sentence__position", "pk")


def describe_key_fact(fact: KeyFact) -> DescribedKeyFact:
    return {
        "id": fact.pk,
        "original": fact.sentence.label,
        "text": fact.text,
        "origin": fact.origin,
        "model": fact.model,
        "accepted": fact.accepted,
        "accepted_by": fact.accepted_by.username if fact.accepted_by else None,
    }


def original_named(dataset: Dataset, label: str) -> Sentence:
    """Return the Dataset's Sentence with this ID."""
    sentence = dataset.sentences.filter(label__in=[label, plain_name(label)]).first()
    if sentence is None:
        raise InputError(f"The dataset has no original with the ID {shortened(label)}.")
    return sentence


def accepted_by_original(dataset: Dataset) -> dict[str, list[KeyFact]]:
    """Return the accepted key facts by the canonical text of their original, so that equal originals share them."""
    found: dict[str, dict[str, KeyFact]] = defaultdict(dict)
    for fact in key_facts_of(dataset).filter(accepted=True):
        found[canonical(fact.sentence.text)].setdefault(fact.text.casefold(), fact)
    return {original: list(facts.values()) for original, facts in found.items()}
