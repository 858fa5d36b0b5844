"""Answers that were given elsewhere: on a HIT's page, or in a file. Storing them again changes nothing."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from annotations.core.bulk import create_plain
from annotations.core.rows import lock
from annotations.files.text import as_report
from annotations.judging.exclusions import screen_out, weigh_checks
from annotations.models import Assignment, Judgement, Participation, Study, StudyPair, Worker
from annotations.models.tokens import digest
from annotations.studies.designs import design_of
from annotations.studies.fields import Answers, Field, pair_fields, plain_fields, read_fields
from annotations.studies.seats import Claim, fill_seats

CHOICES = ("a", "b", "same", "neither")
RATINGS = ("1", "2", "3", "4", "5")
TRAINING_ANSWERS = {"yes": True, "no": False}
_FIELD_NAME = re.compile(r"q\d+[ab]?|about\d+")


class Response(NamedTuple):
    """All that one worker sent about one Pair."""

    choice: str = ""
    """The choice as it was shown. It is blank if the Pair was skipped or the answer can't be read."""
    swapped: bool = False
    """The page showed its two texts the other way round."""
    ratings: tuple[int, int] | None = None
    check: tuple[str, str] | None = None
    """An attention check's wanted and given answers."""
    report: str = ""
    consent_version: str = ""
    medical_training: bool | None = None
    first_language: str = ""
    form: tuple[tuple[str, str], ...] = ()
    """What our HIT page sent for the Fields of the Questions and of the questionnaire, by name and so by side."""


def ratings_in(fields: Mapping[str, object]) -> tuple[int, int] | None:
    """Return a form's ratings of the texts at A and B, or None unless both are valid."""
    a, b = fields.get("rating_a"), fields.get("rating_b")
    return (int(str(a)), int(str(b))) if a in RATINGS and b in RATINGS else None


def as_language(text: str) -> str:
    return as_report(text).capitalize()[:50]


def hit_response(fields: Mapping[str, str]) -> Response:
    """Read the fields that our HIT page sends."""
    choice, check = fields.get("choice", ""), (fields.get("check_wanted", ""), fields.get("check_given", ""))
    return Response(
        choice=choice if choice in CHOICES and fields.get("swapped") in ("0", "1") else "",
        swapped=fields.get("swapped") == "1",
        ratings=ratings_in(fields),
        check=check if set(check) <= set(CHOICES) else None,
        report=as_report(fields.get("problem", "")),
        consent_version=as_report(fields.get("consent", "")).removeprefix("v")[:16],
        medical_training=TRAINING_ANSWERS.get(fields.get("training", "")),
        first_language=as_language(fields.get("first_language", "")),
        form=tuple((name, sent) for name, sent in fields.items() if _FIELD_NAME.fullmatch(name or "")),
    )


@dataclass(slots=True)
class OutsideAnswer:
    """A Response, with the Pair and the Worker that it belongs to."""

    pair: StudyPair
    worker: Worker
    source_id: str
    """The platform's ID for the assignment, if it has one."""
    original_first: bool
    response: Response
    started_at: datetime | None = None
    answered_at: datetime | None = None
    hit_id: int | None = None
    side_known: bool = True
    answers: Answers = field(default_factory=dict)
    """The answers to the Questions, as they are stored: by text, whichever side each stood on."""
    profile: Answers = field(default_factory=dict)
    """The Worker's answers to the questionnaire. Those that come with their first answer are kept."""
    seconds: float | None = None
    """The time that the answer took, for a source that has this and not the times of its start and end."""
    key: str = field(init=False)
    """The key of its Assignment."""
    original_at_a: bool = field(init=False)

    def __post_init__(self) -> None:
        self.key = assignment_key(self.pair, self.source_id)
        self.original_at_a = self.original_first != self.response.swapped

    def is_blank(self, *, compares: bool) -> bool:
        """Return whether it lacks what its Design needs: a choice if that `compares`, and otherwise any answer."""
        return not (self.response.choice if compares else self.answers)


@transaction.atomic
def store_answers(study: Study, answers: Sequence[OutsideAnswer]) -> Counter[str]:
    """Store answers, and return how many were counted, surplus, repeated, unusable or withdrawn.

    An answer is unusable if it is blank, or its Worker's second on that Pair.
    """
    lock(study)
    outcome: Counter[str] = Counter()
    fresh = [_with_form_read(study, answer) for answer in _fresh(study, answers, outcome)]
    compares = design_of(study).compares
    blank = [answer.is_blank(compares=compares) for answer in fresh]
    assignment_ids = _store_assignments(study, fresh, blank)
    _note_checks_and_consent(study, fresh)
    pairs = {answer.pair.pk for answer in fresh}
    answered = set(Judgement.objects.filter(study_pair__in=pairs, superseded=False).values_list("study_pair", "worker"))
    usable = {}
    for answer, assignment_id, is_blank in zip(fresh, assignment_ids, blank, strict=True):
        if not is_blank and (key := (answer.pair.pk, answer.worker.pk)) not in answered:
            answered.add(key)
            usable[assignment_id] = answer
    judgement_ids = _store_judgements(study, usable)
    excluded = set(study.exclusions.filter(undone_at=None).values_list("worker", flat=True))
    counted = fill_seats(
        [
            Claim(each.pair.pk, pk, each.worker.pk, each.original_at_a if each.side_known else None, each.hit_id)
            for pk, each in zip(judgement_ids, usable.values(), strict=True)
            if each.worker.pk not in excluded
        ]
    )
    return outcome + Counter(counted=counted, surplus=len(usable) - counted, unusable=len(fresh) - len(usable))


def assignment_key(pair: StudyPair, source_id: str) -> str:
    return digest(str(pair.pk), source_id)


def _fresh(study: Study, answers: Sequence[OutsideAnswer], outcome: Counter[str]) -> list[OutsideAnswer]:
    """Return the answers that are neither stored already nor withdrawn, and count the others in `outcome`."""
    # A platform hands an abandoned assignment's ID to the next worker, so an ID alone names no answer.
    stored = set(Assignment.objects.filter(key__in={answer.key for answer in answers}).values_list("key", "worker"))
    withdrawn = set(study.withdrawals.values_list("worker", flat=True))
    fresh = []
    for answer in answers:
        identity = answer.key, (worker_id := answer.worker.pk)
        if worker_id in withdrawn:
            outcome["withdrawn"] += 1
        elif identity in stored:
            outcome["repeated"] += 1
        else:
            stored.add(identity)
            fresh.append(answer)
    return fresh


def _with_form_read(study: Study, answer: OutsideAnswer) -> OutsideAnswer:
    """Return the answer with what its HIT's form says to the Questions and to the questionnaire."""
    if not answer.response.form:
        return answer
    form = dict(answer.response.form)
    answers = _as_far_as_given(pair_fields(study.questions, original_at_a=answer.original_at_a), form)
    profile = _as_far_as_given(plain_fields(study.questionnaire, prefix="about"), form)
    return replace(answer, answers=answers, profile=profile)


def _as_far_as_given(fields: Sequence[Field], form: Mapping[str, str]) -> Answers:
    """Return the form's valid answers. The work is done and paid by now, so a missing one refuses nothing."""
    return read_fields([replace(each, question=each.question | {"required": False}) for each in fields], form)


def _store_assignments(study: Study, answers: Sequence[OutsideAnswer], blank: Sequence[bool]) -> list[int]:
    """Store an Assignment for each answer, and return their ids. Those that are `blank` count as skipped."""
    rows = (
        (
            *(each.pair.pk, each.worker.pk, each.pair.original_number, each.original_at_a, each.side_known),
            *(each.key, is_blank, each.response.report),
        )
        for each, is_blank in zip(answers, blank, strict=True)
    )
    fields = "study_pair", "worker", "original_number", "original_at_a", "side_known", "key", "skipped", "report"
    return create_plain(Assignment, fields, rows, project=study.project_id, study=study.pk)


def _store_judgements(study: Study, answers: Mapping[int, OutsideAnswer]) -> list[int]:
    """Store a Judgement for each answer, given by the id of its Assignment, and return their ids."""
    as_stored = connection.ops.adapt_datetimefield_value
    now = as_stored(timezone.now())
    rows = (
        (
            *(assignment_id, each.pair.pk, each.worker.pk, str(each.response.choice)),
            json.dumps(each.answers) if each.answers else "{}",
            *Judgement.ratings_by_text(each.response.ratings, each.original_at_a),
            (each.answered_at - each.started_at).total_seconds()
            if each.started_at and each.answered_at
            else each.seconds,
            as_stored(each.answered_at) if each.answered_at else now,
        )
        for assignment_id, each in answers.items()
    )
    fields = ("assignment", "study_pair", "worker", "choice", "answers", "original_rating", "candidate_rating")
    return create_plain(Judgement, (*fields, "seconds", "created_at"), rows, project=study.project_id)


def _note_checks_and_consent(study: Study, answers: Sequence[OutsideAnswer]) -> None:
    """Store what our HIT page asks besides the Pair, and exclude the Workers whom that rules out."""
    owned = {"project_id": study.project_id, "study_id": study.pk}
    checks = Assignment.objects.bulk_create(
        Assignment(
            **owned,
            worker_id=answer.worker.pk,
            kind=Assignment.Kind.CHECK,
            key=digest(answer.key, "check"),
            wanted=answer.response.check[0],
            given=answer.response.check[1],
        )
        for answer in answers
        if answer.response.check
    )
    introduced = [answer for answer in answers if answer.response.consent_version or answer.profile]
    first_answers = {answer.worker.pk: answer for answer in reversed(introduced)}
    Participation.objects.bulk_create(
        (
            Participation(
                **owned,
                worker_id=worker_id,
                paid=bool(answer.response.consent_version),
                profile=answer.profile,
                consent_version=answer.response.consent_version,
                medical_training=answer.response.medical_training,
                first_language=answer.response.first_language,
                **({"consented_at": answer.answered_at} if answer.answered_at else {}),
            )
            for worker_id, answer in first_answers.items()
        ),
        ignore_conflicts=True,
    )
    if failed := {check.worker_id for check in checks if check.given != check.wanted}:
        weigh_checks(study, failed)
    for worker_id in {answer.worker.pk for answer in answers if study.lay_only and answer.response.medical_training}:
        screen_out(study, worker_id)
