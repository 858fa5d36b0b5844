"""Having a chat model draft comprehension Questions and key facts, and accepting or rejecting a drafted Question.

A model reads only the originals, so that no System's wording is favoured. No Study asks a DraftedQuestion: accepting
one copies it to the Study's Questions. Drafted key facts are stored and accepted by `review`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count as count_from
from typing import Any, TypedDict, TypeVar

from django.db import transaction
from django.db.models import QuerySet

from annotations.chat.plans import Ask, PlannedRun, create_plan
from annotations.chat.purposes import QUESTIONS
from annotations.core.access import acting_user
from annotations.core.bulk import insert
from annotations.core.rows import lock
from annotations.models import ChatPlan, ChatRun, Dataset, DraftedQuestion, Sentence, Study
from annotations.predictions.draft_prompts import facts_prompt, questions_prompt, read_facts, read_questions
from annotations.predictions.operations import DRAFT_REPLY_TOKENS, FACT_COUNT, QUESTION_COUNT
from annotations.studies.actions import set_text_questions
from annotations.studies.questions import Kind, checked_question
from annotations.studies.selection import study_sentences
from annotations.studies.text_questions import require_text_questions
from simplifier.chat.messages import EXPLANATIONS, Missing
from simplifier.errors import InputError

Draft = TypeVar("Draft")

KEY_FACTS = "key facts"
"""The purpose of the ChatPlans that draft them."""
_EXPECTED_TOKENS = {QUESTIONS: 70, KEY_FACTS: 25}
_NO_DRAFT = "The reply was not in the form that was asked for."


def plan_questions(study: Study, *, count: int = QUESTION_COUNT.default, **settings: Any) -> ChatPlan:
    """Plan the drafting of Questions about each of a draft Study's texts. `settings` are those of the chat model."""
    require_text_questions(study)
    if study.frozen_at:
        raise InputError("A study can't be changed once it has been opened.")
    texts = dict(study_sentences(study, "pk", "text"))
    return _plan(QUESTIONS, study.dataset, study, texts, questions_prompt, count, **settings)


def plan_key_facts(dataset: Dataset, *, count: int = FACT_COUNT.default, **settings: Any) -> ChatPlan:
    """Plan the drafting of key facts for each of a Dataset's originals. Equal originals share their key facts."""
    first_ids = {text: pk for pk, text in dataset.sentences.order_by("-position").values_list("pk", "text")}
    texts = {pk: text for text, pk in first_ids.items()}
    return _plan(KEY_FACTS, dataset, None, dict(sorted(texts.items())), facts_prompt, count, **settings)


def _plan(
    purpose: str,
    dataset: Dataset,
    study: Study | None,
    texts: Mapping[int, str],
    prompt: Callable[[str, int, str], str],
    count: int,
    *,
    model: str,
    endpoint: str = "",
    temperature: float | None = 0,
    seed: int | None = None,
    reply_tokens: int | None = None,
    token_cap: int | None = None,
) -> ChatPlan:
    model, expected = " ".join(model.split()), count * _EXPECTED_TOKENS[purpose]
    asks = [
        Ask(str(pk), prompt(text, count, dataset.language), reply_tokens or DRAFT_REPLY_TOKENS, expected)
        for pk, text in texts.items()
        if text
    ]
    return create_plan(
        purpose=purpose,
        title=f"Drafting {purpose} with {model}",
        dataset=dataset,
        study=study,
        runs=[PlannedRun(model, model, asks, temperature, seed, token_cap, {"count": count})],
        endpoint=endpoint,
        texts=texts.values(),
    )


def _drafts(run: ChatRun, read: Callable[[str], Sequence[Draft]]) -> Iterator[tuple[int, Sequence[Draft]]]:
    """Yield each Sentence's id with the drafts in its reply, and then record on the run why some have none."""
    reasons: dict[str, int] = {}
    for key, text, missing in list(run.requests.values_list("key", "text", "missing")):
        if drafts := read(text)[: run.params["count"]]:
            yield int(key), drafts
        else:
            reason = EXPLANATIONS[Missing(missing)] if missing else _NO_DRAFT
            reasons[reason] = reasons.get(reason, 0) + 1
    run.params["without_drafts"] = reasons
    run.save(update_fields=["params"])


def store_questions(run: ChatRun) -> None:
    """Store the Questions in a run's replies, to wait for a researcher. Safe to repeat."""
    shared = {"project_id": run.project_id, "study_id": run.plan.study_id, "chat_run": run, "model": run.model}
    rows = (
        DraftedQuestion(sentence_id=sentence_id, number=number, **each._asdict(), **shared)
        for sentence_id, drafts in _drafts(run, read_questions)
        for number, each in enumerate(drafts)
    )
    insert(DraftedQuestion, rows)


def store_key_facts(run: ChatRun, store: Callable[..., object]) -> None:
    """Hand the key facts in a run's replies to `store`, which is `review`'s `draft_key_facts`. Safe to repeat."""
    for sentence_id, facts in _drafts(run, read_facts):
        add = partial(store, Sentence.objects.get(pk=sentence_id), model=run.model)
        for fact in facts:
            with suppress(InputError):  # It is too long, or its original has no room for more.
                add([fact])


@transaction.atomic
def accept_question(draft: DraftedQuestion, *, text: str = "", right: str = "", wrong: Sequence[str] = ()) -> None:
    """Add one drafted Question to its Study, with any corrections, and marked as model-drafted. Safe to repeat."""
    lock(study := draft.study)
    draft.refresh_from_db()
    wording = (text or draft.text, right or draft.right, list(wrong or draft.wrong))
    is_changed = wording != (draft.text, draft.right, draft.wrong)
    if draft.state == DraftedQuestion.State.ACCEPTED and not is_changed:
        return
    _require_waiting(draft)
    asked = study.text_questions.filter(sentence=draft.sentence).values_list("questions", flat=True).first() or []
    names = {each["name"].casefold() for each in asked}
    name = next(each for number in count_from(1) if (each := f"drafted-{number}") not in names)
    # Each reader gets the options in an order of their own, so the right one can be stored first.
    given = {"text": wording[0], "options": [wording[1], *wording[2]], "key": 0, "drafted_by": draft.model}
    try:
        question = checked_question(given, name, [Kind.CHOICE])
    except InputError as error:
        raise InputError(f"This question can’t be accepted as it is: {error}") from None
    if any(each["text"].casefold() == question["text"].casefold() for each in asked):
        raise InputError("The text has this question already. Reword it, or reject it.")
    set_text_questions(study, {draft.sentence: [*asked, question]})
    draft.text, draft.right, draft.wrong = wording
    draft.state, draft.decided_by = DraftedQuestion.State.ACCEPTED, acting_user.get()
    draft.save()


@transaction.atomic
def reject_question(draft: DraftedQuestion) -> None:
    """Set one drafted Question aside for good. Safe to repeat."""
    lock(draft.study)
    draft.refresh_from_db()
    if draft.state != DraftedQuestion.State.REJECTED:
        _require_waiting(draft)
        draft.state, draft.decided_by = DraftedQuestion.State.REJECTED, acting_user.get()
        draft.save()


def _require_waiting(draft: DraftedQuestion) -> None:
    if draft.state == DraftedQuestion.State.ACCEPTED:
        raise InputError("This question has been accepted already. Change or remove it among the study’s questions.")
    if draft.state == DraftedQuestion.State.REJECTED:
        raise InputError("This question has been rejected meanwhile.")


class DescribedDraft(TypedDict):
    """A comprehension question that a model drafted. `original` is its text's ID."""

    id: int
    original: str
    text: str
    right: str
    wrong: list[str]
    drafted_by: str
    state: str


def waiting_questions(study: Study) -> QuerySet[DraftedQuestion]:
    """Return the Study's drafted Questions that nobody has decided on, in the order of their texts."""
    waiting = study.drafted_questions.filter(state=DraftedQuestion.State.WAITING)
    return waiting.select_related("sentence").order_by("sentence__position", "pk")


def describe_draft(draft: DraftedQuestion) -> DescribedDraft:
    return {
        "id": draft.pk,
        "original": draft.sentence.label,
        "text": draft.text,
        "right": draft.right,
        "wrong": draft.wrong,
        "drafted_by": draft.model,
        "state": draft.state,
    }
