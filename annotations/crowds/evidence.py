"""A Study's Workers, and the evidence of how each one worked."""

from collections import Counter, defaultdict
from datetime import datetime
from typing import Any, NamedTuple, TypedDict

import numpy as np
from django.db.models import Count, Q, Sum

from annotations.core.arrays import Json, Seconds, columns_of, id_span, in_stored_order
from annotations.core.erasure import workers_in
from annotations.crowds.pay import undecided
from annotations.crowds.shown import GivenAnswer, ShownTexts, given_answers, shown_texts
from annotations.judging.exclusions import answered_checks
from annotations.models import (
    Assignment,
    Choice,
    Judgement,
    LedgerEntry,
    Route,
    Seat,
    Study,
    StudyPair,
    Submission,
    Worker,
)
from annotations.models.tokens import digest
from annotations.studies.evaluation import (
    ANSWERS,
    answer_code,
    counted_columns,
    counted_seats,
    counts_by_id,
    standing_judgements,
    verdicts_and_sides,
)
from annotations.studies.fields import Answers, Value
from annotations.studies.questions import Kind
from annotations.studies.remembered import judgement_columns, once_per_study
from simplifier.metrics.columns import Column
from simplifier.metrics.evaluation import POINTS, Array, renumbered, side_number
from simplifier.metrics.quality import Evidence, TimedChoices, is_inattentive, weigh


class WorkerSummary(Evidence):
    """A Worker's line in the list of a Study's workers."""

    worker: str
    """The pseudonym."""
    route: str
    verified: bool
    answered: int
    skipped: int
    counted: int
    checks: int
    checks_failed: int
    copies: int | None
    """How often they copied from a page. It is None, like `tab_leaves`, unless the Study counts it."""
    tab_leaves: int | None
    excluded: str | None
    """The reason for the standing exclusion, if there is one."""
    withdrawn: bool
    awaiting_decision: int
    completion_code: str | None
    consented_at: str | None
    consent_version: str | None
    medical_training: bool | None
    first_language: str | None


class AnsweredCheck(TypedDict):
    wanted: str
    given: str


class PastExclusion(TypedDict):
    cause: str
    reason: str
    by__username: str | None
    created_at: datetime
    undone_at: datetime | None


class Payment(TypedDict):
    kind: str
    state: str
    cents: int
    recruitment__currency: str
    error: str


class JudgedPair(ShownTexts):
    choice: str | None
    verdict: str | None
    """None where the Design shows one text."""
    given: list[GivenAnswer]
    others: int
    """The other workers' S − F on the Pair."""
    seconds: float | None
    counted: bool


class WorkerDetails(WorkerSummary):
    """All that a Worker's own page shows."""

    check_answers: list[AnsweredCheck]
    exclusions: list[PastExclusion]
    submissions: dict[str, int]
    payments: list[Payment]
    questionnaire: list[GivenAnswer]
    answers: list[JudgedPair]


class ReportedPair(ShownTexts):
    pair: int
    worker: str
    report: str


class _Judged(NamedTuple):
    """Judgements as arrays, counted or not."""

    ids: Array
    worker_ids: Array
    pair_ids: Array
    codes: Array
    """What `answer_code` gives."""
    seconds: Array
    answers: Column | None
    """Their Answers, unless those were not read."""
    counted: Array
    points: Array
    others: Array
    """The sum of the other counted Judgements' points on the Pair."""


def _judged_fields(*, with_answers: bool) -> list[Any]:
    fields = ["pk", "worker", "study_pair", answer_code(), Seconds("seconds")]
    return [*fields, Json("answers")] if with_answers else fields


def _judged(columns: list[Any], seated: Array) -> _Judged:
    """Take the `_judged_fields` of all the Judgements that stand on some Pairs. `seated` has the counted ones' ids."""
    ids, workers, pairs, codes, seconds, *answers = columns
    counted, points = np.isin(ids, seated), np.take(POINTS, verdicts_and_sides(codes)[0])
    _, pair = renumbered(pairs)
    others = np.bincount(pair, points * counted).astype(int)[pair] - points * counted
    return _Judged(ids, workers, pairs, codes, seconds, answers[0] if answers else None, counted, points, others)


def _evidence(study: Study, judged: _Judged, worker_ids: list[int]) -> tuple[list[Evidence], list[int]]:
    """Return the Evidence on each of these Workers, whose ids ascend, and how many Judgements each gave."""
    theirs = np.flatnonzero(np.isin(judged.worker_ids, worker_ids))
    worker = np.searchsorted(worker_ids, judged.worker_ids[theirs])
    sides = [side_number(Choice.as_given(each.choice, each.side_known) or "") for each in ANSWERS]
    words = np.zeros(len(theirs), dtype=int)
    if not np.isnan(judged.seconds[theirs]).all():
        pair_ids, counts = _words(study)
        words = counts[np.searchsorted(pair_ids, judged.pair_ids[theirs])]
    side, seconds = np.take(sides, judged.codes[theirs]), judged.seconds[theirs]
    choices = TimedChoices(worker, side, judged.points[theirs], judged.others[theirs], seconds, words)
    scale_points = [Counter[object]() for _ in worker_ids]
    if judged.answers is not None and (scales := _scales(study)):
        given = judged.answers[theirs].map(lambda answers: tuple(_scale_points(answers, scales)))
        for (number, points), times in Counter(zip(worker.tolist(), given, strict=True)).items():
            for point in points:
                scale_points[number][point] += times
    evidence = weigh(choices, scale_points, sides_balanced=study.sides == Study.Sides.BALANCED)
    return list(evidence), np.bincount(worker, minlength=len(worker_ids)).tolist()


@once_per_study
def _words(study: Study) -> tuple[Array, Array]:
    """Return the ids of a Study's Pairs in ascending order, and the number of words to read in each."""
    rows = np.array([(pair.pk, pair.words) for pair in study.pairs.order_by("pk").iterator()], dtype=int)
    return rows[:, 0], rows[:, 1]


def _scales(study: Study) -> list[str]:
    return [each["name"] for each in study.questions if each["kind"] in (Kind.SCALE, Kind.SLIDER)]


def _scale_points(answers: Answers, scales: list[str]) -> list[Value]:
    """Return all the points that were given on the scales with these names, for either text."""
    points: list[Value | None] = []
    for name in scales:
        stored = answers.get(name)
        points += stored if isinstance(stored, list) else [stored]
    return [point for point in points if point is not None]


def study_workers(study: Study, worker_id: str = "") -> list[WorkerSummary]:
    """Return the Study's Workers, or only the one whose own ID or completion code is `worker_id`.

    IDs can be looked up like this, but are never listed.
    """
    seated, _, seated_workers, _, _ = counted_columns(study)
    fields = _judged_fields(with_answers=bool(_scales(study)))
    judged = _judged(judgement_columns(study, standing_judgements(study), *fields), seated)
    workers = workers_in(study, with_seats=not np.isin(seated_workers, judged.worker_ids).all())
    if sought := worker_id.strip():
        code, matches = "".join(filter(str.isalnum, sought.upper())), Q(key=digest(study.project.salt, sought))
        for rows in (study.participations, study.withdrawals.exclude(completion_code="")):
            matches |= Q(pk__in=rows.filter(completion_code=code).values("worker"))
        workers = workers.filter(matches)
    return _describe(study, list(workers.order_by("pk")), judged, counts_by_id(seated_workers))


def _describe(study: Study, workers: list[Worker], judged: _Judged, counted: dict[int, int]) -> list[WorkerSummary]:
    """Return the summaries of Workers whose ids ascend. `counted` has the number of each one's Seats, by id."""
    joined = {each.worker_id: each for each in study.participations.all()}
    excluded = dict(study.exclusions.filter(undone_at=None).values_list("worker", "reason"))
    withdrawn = dict(study.withdrawals.values_list("worker", "completion_code"))
    skips = Counter(study.assignments.filter(skipped=True).values_list("worker", flat=True))
    waiting = Counter(undecided(Submission.objects.filter(recruitment__study=study)).values_list("worker", flat=True))
    watched = study.assignments.none()
    if study.watch:
        is_own = in_stored_order(id_span(Assignment, study.pk), study.pk)
        watched = Assignment.objects.filter(is_own).exclude(copies=0, tab_leaves=0)
    signs = {pk: counts for pk, *counts in watched.values_list("worker").annotate(Sum("copies"), Sum("tab_leaves"))}
    checks = defaultdict(list)
    for pk, wanted, given in answered_checks(study.pk).values_list("worker", "wanted", "given"):
        checks[pk].append(wanted != given)

    def describe(worker: Worker, evidence: Evidence, answered: int) -> WorkerSummary:
        failed, consent = checks[worker.pk], joined.get(worker.pk)
        if is_inattentive(checks=len(failed), failed=sum(failed)):
            evidence["flags"].insert(0, "attention")
        copies, tab_leaves = signs.get(worker.pk, (0, 0) if study.watch else (None, None))
        if copies:
            evidence["flags"].append("copying")
        if skips.get(worker.pk, 0) > answered:
            evidence["flags"].append("skipping")
        elif consent and consent.held:
            evidence["flags"].append("stopped early")
        is_held_on_panel = bool(consent and consent.held and worker.route == Route.PANEL)
        code = consent.completion_code if consent and consent.secret_digest else withdrawn.get(worker.pk)
        return {
            "worker": worker.pseudonym,
            "route": worker.route,
            "verified": worker.verified,
            "answered": answered,
            "skipped": skips.get(worker.pk, 0),
            "counted": counted.get(worker.pk, 0),
            "checks": len(failed),
            "checks_failed": sum(failed),
            "copies": copies,
            "tab_leaves": tab_leaves,
            **evidence,
            "excluded": excluded.get(worker.pk),
            "withdrawn": worker.pk in withdrawn,
            "awaiting_decision": waiting[worker.pk] + (1 if is_held_on_panel else 0),
            "completion_code": code if code and not is_held_on_panel else None,
            "consented_at": consent.consented_at.isoformat(timespec="seconds") if consent else None,
            "consent_version": consent.consent_version if consent else None,
            "medical_training": consent.medical_training if consent else None,
            "first_language": consent.first_language if consent else None,
        }

    return list(map(describe, workers, *_evidence(study, judged, [each.pk for each in workers])))


def worker_evidence(study: Study, worker: Worker) -> WorkerDetails:
    """Return a Worker's summary with their answers, attention checks, exclusions and payments."""
    pairs = StudyPair.objects.filter(pk__in=study.assignments.filter(worker=worker).values("study_pair"))
    (seated,) = columns_of(Seat.objects.filter(study_pair__in=pairs, judgement__isnull=False), "judgement")
    standing = Judgement.objects.filter(study_pair__in=pairs, superseded=False)
    judged = _judged(columns_of(standing, *_judged_fields(with_answers=True)), seated)
    counted, texts = counted_seats(study).filter(worker=worker).count(), shown_texts(study, pairs)
    asked = {pk: [*study.questions, *own] for pk, own in pairs.values_list("pk", "questions")}
    authors = {pk: (each["original_by"], each["candidate_by"]) for pk, each in texts.items()}
    profile = study.participations.filter(worker=worker).values_list("profile", flat=True).first()
    submissions = worker.submissions.filter(recruitment__study=study)
    entries = LedgerEntry.objects.filter(recruitment__study=study, worker=worker).order_by("pk")

    answers = list(judged.answers or ())

    def judged_pair(place: int) -> JudgedPair:
        pair, (choice, at_a, side_known) = int(judged.pair_ids[place]), ANSWERS[judged.codes[place]]
        seconds = float(judged.seconds[place])
        return {
            **texts[pair],
            "given": given_answers(asked[pair], answers[place], authors[pair]),
            "choice": Choice.as_given(choice, side_known) or None,
            "verdict": Choice.verdict(choice, at_a) if choice else None,
            "others": int(judged.others[place]),
            "seconds": None if np.isnan(seconds) else round(seconds, 1),
            "counted": bool(judged.counted[place]),
        }

    theirs = np.flatnonzero(judged.worker_ids == worker.pk)
    return {
        **_describe(study, [worker], judged, {worker.pk: counted})[0],
        "check_answers": list(answered_checks(study.pk).filter(worker=worker).order_by("pk").values("wanted", "given")),
        "exclusions": [
            {
                "cause": each.cause,
                "reason": each.reason,
                "by__username": each.by.username if each.by else None,
                "created_at": each.created_at,
                "undone_at": each.undone_at,
            }
            for each in study.exclusions.filter(worker=worker).select_related("by").order_by("pk")
        ],
        "submissions": dict(submissions.values_list("status").annotate(Count("pk"))),
        "payments": list(entries.values("kind", "state", "cents", "recruitment__currency", "error")),
        "questionnaire": given_answers(study.questionnaire, profile or {}),
        "answers": list(map(judged_pair, theirs[np.argsort(judged.ids[theirs])].tolist())),
    }


def reported_pairs(study: Study) -> list[ReportedPair]:
    """Return the problems that Workers reported with Pairs, oldest first."""
    reports = study.assignments.exclude(report="").order_by("pk")
    texts = shown_texts(study, StudyPair.objects.filter(pk__in=reports.values("study_pair")))
    rows = reports.values_list("study_pair", "study_pair__pair", "worker__pseudonym", "report")
    return [{"pair": pair, **texts[pk], "worker": worker, "report": report} for pk, pair, worker, report in rows]
