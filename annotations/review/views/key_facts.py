"""The page on which researchers write, upload, accept and remove the key facts of a Dataset's originals."""

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.forms import checked, refusal_shown_on
from annotations.core.pages import member_page, page_of, posted, show
from annotations.core.transfers import uploaded
from annotations.models import Dataset, Sentence
from annotations.models.review import KeyFact
from annotations.operations import READ
from annotations.review.actions.key_facts import accept_key_fact, remove_key_fact, upload_key_facts, write_key_facts
from annotations.review.forms import AcceptFactForm, KeyFactsForm, KeyFactsUploadForm
from annotations.review.key_fact_tables import key_facts_response
from annotations.review.operations import ACCEPT_KEY_FACT, REMOVE_KEY_FACT, UPLOAD_KEY_FACTS, WRITE_KEY_FACTS
from annotations.review.queries.key_facts import key_facts_of, original_named
from simplifier.errors import InputError


@member_page(Dataset, GET=READ, POST=WRITE_KEY_FACTS)
def key_facts(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    form = KeyFactsForm(posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            sentence = original_named(dataset, form.cleaned_data["original"])
            facts = form.cleaned_data["facts"]
            added = len(write_key_facts(sentence, facts))
            known = f" Already there: {len(facts) - added}." if added < len(facts) else ""
            return _to_original(request, sentence, f"Key facts added: {added}.{known}")
    said = list(messages.get_messages(request))
    problems = [problem for each in form.errors.values() for problem in map(str, each)]
    page = page_of(request, dataset.sentences.order_by("position").prefetch_related("key_facts__accepted_by"))
    accepted = key_facts_of(dataset).filter(accepted=True)
    return show(
        request,
        "review/key_facts.html",
        dataset.project,
        dataset=dataset,
        page=page,
        refusal=" ".join(["Nothing was added.", *problems]) if problems else "",
        refused_original=next((each for each in page if each.label == form["original"].value()), None),
        messages=[each for each in said if not each.extra_tags],
        confirmations=[each for each in said if each.extra_tags],
        form=form,
        upload_form=KeyFactsUploadForm(),
        accepted=accepted.count(),
        drafts=key_facts_of(dataset).filter(accepted=False).count(),
        with_facts=dataset.sentences.filter(Exists(accepted.filter(sentence=OuterRef("pk")))).count(),
    )


def _to_original(request: HttpRequest, sentence: Sentence, confirmation: str) -> HttpResponse:
    """Go back to an original's card, and confirm the step there, since the top of the page will be out of sight."""
    fragment = f"original-{sentence.position}"
    messages.success(request, confirmation, extra_tags=fragment)
    return redirect(reverse("key-facts", args=[sentence.dataset_id], query=request.GET, fragment=fragment))


@member_page(Dataset, POST=UPLOAD_KEY_FACTS)
def upload(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    if (file := uploaded(request)) is None:
        raise InputError("Choose a table of key facts.")
    added = upload_key_facts(dataset, file, **checked(KeyFactsUploadForm(request.POST)))
    messages.success(request, f"Key facts added: {len(added):,}.")
    return redirect("key-facts", dataset.pk)


@member_page(Dataset, GET=READ)
def export(request: HttpRequest, dataset: Dataset) -> StreamingHttpResponse:
    return key_facts_response(dataset)


@member_page(KeyFact, POST=ACCEPT_KEY_FACT)
def accept(request: HttpRequest, fact: KeyFact) -> HttpResponse:
    accept_key_fact(fact, **checked(AcceptFactForm(request.POST)))
    return _to_original(request, fact.sentence, f"Accepted: {fact.text}")


@member_page(KeyFact, POST=REMOVE_KEY_FACT)
def remove(request: HttpRequest, fact: KeyFact) -> HttpResponse:
    remove_key_fact(fact)
    return _to_original(request, fact.sentence, f"Removed: {fact.text}")
