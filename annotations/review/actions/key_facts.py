"""Writing, uploading, accepting and removing the key facts of a Dataset's originals.

Each step adds or removes single facts, so two people who work at once never replace each other's text.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.db import transaction

from annotations.core.access import acting_user
from annotations.core.bulk import batches
from annotations.core.flushing import flush_deleted_pages
from annotations.core.rows import lock
from annotations.files.grid import shortened
from annotations.files.text import InputFile
from annotations.models import Dataset, Sentence
from annotations.models.review import KeyFact
from annotations.review.key_fact_tables import checked_fact, read_key_facts
from annotations.review.operations import MAX_KEY_FACTS
from simplifier.errors import InputError


def write_key_facts(sentence: Sentence, facts: Sequence[str]) -> list[KeyFact]:
    """Add key facts that a person wrote, and return those that the original did not have yet."""
    return _add(sentence.dataset, {sentence: dict.fromkeys(facts, "")}, KeyFact.Origin.WRITTEN)


def upload_key_facts(dataset: Dataset, file: InputFile, *, replace: bool = False) -> list[KeyFact]:
    """Add all of a table's key facts or none, and return the new ones.

    With `replace`, each original for which the table has facts loses those that it had.
    """
    return _add(dataset, read_key_facts(dataset, file), KeyFact.Origin.UPLOADED, replace=replace)


def draft_key_facts(sentence: Sentence, facts: Sequence[str], *, model: str) -> list[KeyFact]:
    """Store a model's drafts, and return the new ones. No review uses a draft until `accept_key_fact` is called."""
    if not model.strip():
        raise InputError("A drafted key fact needs the name of the model that drafted it.")
    return _add(sentence.dataset, {sentence: dict.fromkeys(facts, model)}, KeyFact.Origin.DRAFTED)


@transaction.atomic
def _add(
    dataset: Dataset, facts: Mapping[Sentence, Mapping[str, str]], origin: KeyFact.Origin, *, replace: bool = False
) -> list[KeyFact]:
    """Store the facts, each of which has the name of the model that drafted it or "", and return the new ones.

    A person's fact takes the place of a waiting draft with the same words, which no review would use.
    """
    lock(dataset)
    is_draft = origin == KeyFact.Origin.DRAFTED
    known: dict[int, set[str]] = defaultdict(set)
    waiting: dict[tuple[int, str], int] = {}
    for sentences in batches(facts):
        stored = KeyFact.objects.filter(sentence__in=sentences)
        if replace and stored.delete()[0]:
            flush_deleted_pages()
        for pk, sentence_id, text, accepted in stored.values_list("pk", "sentence", "text", "accepted"):
            known[sentence_id].add(text.casefold())
            if not (accepted or is_draft):
                waiting[sentence_id, text.casefold()] = pk
    new = []
    for sentence, models in facts.items():
        for given, model in models.items():
            text = checked_fact(given)
            if draft_id := waiting.pop((sentence.pk, text.casefold()), None):
                KeyFact.objects.filter(pk=draft_id).delete()
            elif text.casefold() in known[sentence.pk]:
                continue
            known[sentence.pk].add(text.casefold())
            made = {"origin": KeyFact.Origin.DRAFTED if model else origin, "model": model, "accepted": not is_draft}
            new.append(KeyFact(project_id=dataset.project_id, sentence=sentence, text=text, **made))
        if len(known[sentence.pk]) > MAX_KEY_FACTS:
            raise InputError(f"The original {shortened(sentence.label)} can have at most {MAX_KEY_FACTS} key facts.")
    return KeyFact.objects.bulk_create(new)


@transaction.atomic
def accept_key_fact(fact: KeyFact, *, text: str = "") -> None:
    """Accept a model's draft in the acting member's name, as it is or corrected to `text`. Safe to repeat."""
    lock(fact.sentence.dataset)
    if not KeyFact.objects.filter(pk=fact.pk).exists():
        raise InputError("This key fact has been removed meanwhile.")
    fact.refresh_from_db()
    text = checked_fact(text) if text else fact.text
    if fact.accepted:
        if text != fact.text:
            raise InputError("This key fact is accepted already. To change it, remove it and write another.")
        return
    if any(text.casefold() == each.text.casefold() for each in fact.sentence.key_facts.exclude(pk=fact.pk)):
        raise InputError("The original has this key fact already.")
    fact.text, fact.accepted, fact.accepted_by = text, True, acting_user.get()
    fact.save(update_fields=["text", "accepted", "accepted_by"])


@transaction.atomic
def remove_key_fact(fact: KeyFact) -> None:
    """Remove a key fact, or reject a draft. A Sample that was drawn with it keeps its copy."""
    fact.delete()
    flush_deleted_pages()
