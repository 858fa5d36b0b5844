"""The writes that take a Study through its life: draft, cleared, open, paused and closed."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotations.core.audit import Event, audit
from annotations.core.bulk import batches
from annotations.core.flushing import flush_deleted_pages
from annotations.core.progress import begin_step
from annotations.core.reruns import is_being_imported_into
from annotations.core.rows import lock
from annotations.core.signals import results_final, study_closing
from annotations.core.wording import has_fixed_wording, uploaded_strings
from annotations.datasets.actions.scores import request_scores
from annotations.datasets.queries import systems_named, was_run_on
from annotations.files.grid import shortened
from annotations.models import Dataset, Seat, Selection, Sentence, Study, System, TextQuestions, User
from annotations.models.tokens import new_token
from annotations.studies.configuring import configure
from annotations.studies.designs import design_of
from annotations.studies.plan import plan_study
from annotations.studies.question_tables import questions_in_notes
from annotations.studies.questions import Kind, Question, checked_questions
from annotations.studies.reuse import take_donors
from annotations.studies.search import advance_search, end_search, start_search
from annotations.studies.seats import lay_out_seats, seat_surplus
from annotations.studies.selection import choose_positions, drawn_positions
from annotations.studies.text_questions import questions_of_earlier, require_text_questions
from simplifier.errors import InputError

GivenQuestions = Mapping[Sentence, Sequence[Mapping[str, Any]]]


def create_study(
    *,
    dataset: Dataset,
    systems: Sequence[str] | None = None,
    reuse: Sequence[int] = (),
    text_questions: GivenQuestions | None = None,
    questions_from: int | None = None,
    **settings: Any,
) -> Study:
    """Make a draft with the Settings of `SET_UP`.

    `systems` are names, and None takes all that were run on the Study's Sentences. `reuse` has ids of closed Studies.
    Comprehension Questions come from the Study `questions_from` and from `text_questions`, which wins, or else from the
    Dataset's own columns.
    """
    study = Study(project_id=dataset.project_id, dataset=dataset, name=dataset.name, language=dataset.language)
    chosen = systems_named(dataset, systems)
    if systems is None:
        drawn = drawn_positions(dataset, settings.get("sample"))
        chosen = [each for each in chosen if was_run_on(each, drawn)] or chosen
    configure(study, settings, systems=len(set(chosen)))
    _save_draft(study, chosen, reuse, _questions_to_set(study, text_questions, questions_from, is_new=True))
    return study


def update_draft(
    study: Study,
    *,
    systems: Sequence[str] | None = None,
    reuse: Sequence[int] | None = None,
    text_questions: GivenQuestions | None = None,
    questions_from: int | None = None,
    **settings: Any,
) -> None:
    """Change a draft, which withdraws its clearance. What is left out stays as it is."""
    with transaction.atomic():
        lock_draft(study)
        chosen = list(study.systems.all()) if systems is None else systems_named(study.dataset, systems)
        is_new = not (design_of(study).has_text_questions or study.text_questions.exists())
        configure(study, settings, systems=len(set(chosen)))
        if reuse is None:
            reuse = list(study.reuse.values_list("pk", flat=True)) if "reuse" in design_of(study).settings else []
        _save_draft(study, chosen, reuse, _questions_to_set(study, text_questions, questions_from, is_new=is_new))


def _questions_to_set(
    study: Study, given: GivenQuestions | None, earlier: int | None, *, is_new: bool
) -> GivenQuestions:
    if given is None and earlier is None:
        return questions_in_notes(study.dataset) if is_new and design_of(study).has_text_questions else {}
    require_text_questions(study)
    return {**({} if earlier is None else questions_of_earlier(study.dataset, earlier)), **(given or {})}


def _save_draft(study: Study, systems: Sequence[System], reuse: Sequence[int], questions: GivenQuestions) -> None:
    design = design_of(study)
    if reuse and "reuse" not in design.settings:
        raise InputError(f"A {design.name} study can't reuse the answers of another.")
    donors = take_donors(study, reuse)
    positions = choose_positions(study, systems) if study.is_selective else None
    design.check(study, list(dict.fromkeys(systems)), sentences=len(positions or ()) or study.dataset.size)
    for system in systems:
        if not was_run_on(system, positions):
            raise InputError(
                f"{system.name} was run on only {len(system.run_on or ()):,} of the dataset's sentences, and this "
                "study has others. Leave it out, or give its whole column to Add a system on a closed study."
            )
    with transaction.atomic():
        study.save()
        study.systems.set(systems)
        study.reuse.set(donors)
        Selection.objects.filter(study=study).delete()
        if positions:
            Selection.objects.create(project_id=study.project_id, study=study, positions=positions)
        if questions:
            set_text_questions(study, questions)


@transaction.atomic
def set_text_questions(study: Study, questions: GivenQuestions) -> None:
    """Replace the comprehension Questions about these Sentences, in a draft. An empty list removes a Sentence's."""
    lock_draft(study)
    require_text_questions(study)
    rows = []
    stored: dict[int, list[Question]] = {}
    for batch in batches(questions):
        stored |= dict(study.text_questions.filter(sentence__in=batch).values_list("sentence", "questions"))
    for sentence, given in questions.items():
        try:
            checked = checked_questions(given, language=study.language, kinds=[Kind.CHOICE])
            if keyless := [number for number, each in enumerate(checked, 1) if "key" not in each]:
                raise InputError(f"Question {keyless[0]}: it has no right answer.")
        except InputError as error:
            raise InputError(f"Text {shortened(sentence.label)}: {error}") from None
        _keep_drafters(checked, stored.get(sentence.pk, []))
        if checked:
            rows.append(TextQuestions(project_id=study.project_id, study=study, sentence=sentence, questions=checked))
    for batch in batches(questions):
        study.text_questions.filter(sentence__in=batch).delete()
    TextQuestions.objects.bulk_create(rows)
    study.save()


def _keep_drafters(questions: Sequence[Question], replaced: Sequence[Question]) -> None:
    """Keep a model-drafted Question marked as such when one with its text or name replaces it, as from a table."""
    for earlier, question in product(replaced, questions):
        if "drafted_by" in earlier and (earlier["text"] == question["text"] or earlier["name"] == question["name"]):
            question.setdefault("drafted_by", earlier["drafted_by"])


@transaction.atomic
def delete_draft(study: Study) -> None:
    lock(study)
    if study.state != Study.State.DRAFT:
        raise InputError("Only a draft can be deleted.")
    audit(Event.ERASURE, study, "deleted the draft")
    study.delete()
    flush_deleted_pages()


def lock_draft(study: Study) -> None:
    """Lock a draft that is about to change, and withdraw its clearance. The caller saves it."""
    lock(study)
    if study.frozen_at:
        raise InputError("A study can't be changed once it has been opened.")
    study.cleared_by, study.cleared_at, study.cleared_digest = None, None, ""


def clear_study(study: Study, *, owner: User, digest: str) -> None:
    """Record that an owner allows the texts named by `digest`, from the preview, to be shown to workers."""
    begin_step("Checking the texts")
    if digest != plan_study(study).digest:
        raise InputError("The study's texts have changed since that preview. Look at them again, then clear them.")
    Study.objects.filter(pk=study.pk, state=Study.State.DRAFT).update(
        cleared_by=owner, cleared_at=timezone.now(), cleared_digest=digest
    )
    audit(Event.CLEARANCE, study, f"cleared the texts {digest[:12]} for workers")
    study.refresh_from_db()


def open_study(study: Study) -> None:
    """Open a cleared draft, or resume a paused Study."""
    study.refresh_from_db()
    if study.state == Study.State.DRAFT:
        _open_draft(study)
    else:
        _move(study, Study.State.OPEN, allowed=[Study.State.PAUSED])


def _open_draft(study: Study) -> None:
    drafts = Study.objects.filter(pk=study.pk, state=Study.State.DRAFT)
    drafts.filter(frozen_at=None).exclude(cleared_digest="").update(frozen_at=timezone.now())
    study.refresh_from_db()
    begin_step("Making the pairs")
    plan = plan_study(study)
    if not plan.pairs:
        drafts.update(frozen_at=None)
        raise InputError(design_of(study).why_empty())
    if study.cleared_digest != plan.digest:
        raise InputError("An owner of the project must clear the study's texts before workers can see them.")
    lay_out_seats(study, plan)
    with transaction.atomic():
        # The Study keeps a copy, so that a later upload can't change the pages under its readers.
        strings = study.strings if has_fixed_wording(study) else uploaded_strings(study.project_id, study.language)
        if drafts.update(state=Study.State.OPEN, strings=strings, pair_count=len(plan.pairs), missing=plan.missing):
            start_search(study)
            if study.is_selective:
                request_scores(study.dataset)
    study.refresh_from_db()
    advance_search(study)  # Reused judgements can have filled the first rounds already.


def pause_study(study: Study) -> None:
    _move(study, Study.State.PAUSED, allowed=[Study.State.OPEN])


@transaction.atomic
def close_study(study: Study, *, abandon_hits: bool = False) -> None:
    """End a Study for good and store its results. Later answers are kept but not counted.

    Closing waits for HITs that are out, unless `abandon_hits` is given.
    """
    _move(study, Study.State.CLOSED, allowed=[Study.State.OPEN, Study.State.PAUSED])
    if study.closed_at:
        return
    if is_being_imported_into(study):
        raise InputError("A file of judgements is only partly imported. Close the study when that job has ended.")
    study_closing.send(Study, study=study, abandon_hits=abandon_hits)
    study.seats.filter(state=Seat.State.HELD).update(state=Seat.State.OPEN, worker=None, deadline=None)
    seat_surplus(study.pairs.filter(seats__state=Seat.State.OPEN).values("pk"))
    end_search(study)
    # Closing the rows, and not just the Study, shuts out an answer that is already on its way.
    study.seats.exclude(state=Seat.State.FILLED).update(state=Seat.State.CLOSED, worker=None, deadline=None)
    study.closed_at = timezone.now()
    study.save(update_fields=["closed_at"])
    begin_step("Storing the results")
    results_final.send(Study, study=study)


def close_without_waiting(study: Study) -> None:
    """Close a Study although HITs are still out, for when the platform no longer answers."""
    close_study(study, abandon_hits=True)


def _move(study: Study, state: Study.State, *, allowed: list[Study.State]) -> None:
    """Put the Study in `state`, if it is there already or in one of the `allowed` ones."""
    moved = Study.objects.filter(pk=study.pk, state__in=[*allowed, state]).update(state=state)
    study.refresh_from_db()
    if not moved:
        raise InputError(f"A {study.state} study can't become {state.value}.")


def replace_link(study: Study) -> None:
    """Revoke the judging link and make another."""
    study.token = new_token()
    study.save(update_fields=["token"])
    audit(Event.ACCESS, study, "replaced its judging link")
