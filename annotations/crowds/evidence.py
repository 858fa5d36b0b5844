"""A Study's Workers, and the evidence of how each one worked."""

from collections import Counter, defaultdict
from datetime import datetime
from typing import NamedTuple, TypedDict

from django.db.models import Count, Q, QuerySet, Sum

from annotations.core.erasure import workers_in
from annotations.crowds.pay import undecided
from annotations.crowds.shown import GivenAnswer, ShownTexts, given_answers, shown_texts
from annotations.judging.exclusions import answered_checks
from annotations.models import Choice, Judgement, LedgerEntry, Route, Seat, Study, StudyPair, Submission, Worker
from annotations.models.tokens import digest
from annotations.studies.fields import Answers, Value
from annotations.studies.questions import Kind
from simplifier.metrics.evaluation import POINTS, VERDICTS
from simplifier.metrics.quality import Evidence, TimedChoice, is_inattentive, weigh

_POINTS = dict(zip(VERDICTS, POINTS, strict=True))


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
    answer: TimedChoice
    study_pair_id: int
    verdict: str | None
    counted: bool
    answers: Answers


def _answers(study: Study, pairs: QuerySet[StudyPair]) -> dict[int, list[_Judged]]:
    """Return what each Worker answered on these Pairs, counted or not, by the Worker's primary key."""
    judgements = Judgement.objects.filter(study_pair__in=pairs, superseded=False).order_by("pk")
    sides = "assignment__original_at_a", "assignment__side_known"
    rows = list(judgements.values_list("pk", "worker", "study_pair", "choice", *sides, "seconds"))
    answers = dict(judgements.exclude(answers={}).values_list("pk", "answers"))
    counted = set(Seat.objects.filter(study_pair__in=pairs).values_list("judgement", flat=True))
    verdicts = {(choice, side): Choice.verdict(choice, side) for choice in Choice.values for side in (True, False)}
    points = Counter[int]()
    for pk, _, pair, choice, side, _, _ in rows:
        if choice and pk in counted:
            points[pair] += _POINTS[verdicts[choice, side]]
    words = {pair.pk: pair.words for pair in pairs.iterator()}
    nothing: Answers = {}  # Most judgements have no Answers, and a dict for each would add up.
    scales = [each["name"] for each in study.questions if each["kind"] in (Kind.SCALE, Kind.SLIDER)]
    found = defaultdict(list)
    for pk, worker, pair, choice, side, side_known, seconds in rows:
        verdict, given = verdicts.get((choice, side)), answers.get(pk, nothing)
        own = _POINTS[verdict] if verdict else 0
        others = points[pair] - own if pk in counted else points[pair]
        shown = Choice.as_given(choice, side_known) or None
        answer = TimedChoice(shown, own, others, seconds, words[pair], _scale_points(given, scales) or ())
        found[worker].append(_Judged(answer, pair, verdict, pk in counted, given))
    return found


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
    workers = workers_in(study)
    if sought := worker_id.strip():
        code, matches = "".join(filter(str.isalnum, sought.upper())), Q(key=digest(study.project.salt, sought))
        for rows in (study.participations, study.withdrawals.exclude(completion_code="")):
            matches |= Q(pk__in=rows.filter(completion_code=code).values("worker"))
        workers = workers.filter(matches)
    return _describe(study, list(workers.order_by("pk")), _answers(study, study.pairs.all()))


def _describe(study: Study, workers: list[Worker], answers: dict[int, list[_Judged]]) -> list[WorkerSummary]:
    counted = dict(study.seats.filter(state=Seat.State.FILLED).values_list("worker").annotate(Count("pk")))
    joined = {each.worker_id: each for each in study.participations.all()}
    excluded = dict(study.exclusions.filter(undone_at=None).values_list("worker", "reason"))
    withdrawn = dict(study.withdrawals.values_list("worker", "completion_code"))
    skips = dict(study.assignments.filter(skipped=True).values_list("worker").annotate(Count("pk")))
    waiting = Counter(undecided(Submission.objects.filter(recruitment__study=study)).values_list("worker", flat=True))
    watched = study.assignments.all() if study.watch else study.assignments.none()
    signs = {pk: counts for pk, *counts in watched.values_list("worker").annotate(Sum("copies"), Sum("tab_leaves"))}
    checks = defaultdict(list)
    for pk, wanted, given in answered_checks(study.pk).values_list("worker", "wanted", "given"):
        checks[pk].append(wanted != given)

    def describe(worker: Worker) -> WorkerSummary:
        theirs, failed, consent = answers.get(worker.pk, []), checks[worker.pk], joined.get(worker.pk)
        evidence = weigh([each.answer for each in theirs], sides_balanced=study.sides == Study.Sides.BALANCED)
        if is_inattentive(checks=len(failed), failed=sum(failed)):
            evidence["flags"].insert(0, "attention")
        copies, tab_leaves = signs.get(worker.pk, (0, 0) if study.watch else (None, None))
        if copies:
            evidence["flags"].append("copying")
        if skips.get(worker.pk, 0) > len(theirs):
            evidence["flags"].append("skipping")
        elif consent and consent.held:
            evidence["flags"].append("stopped early")
        is_held_on_panel = bool(consent and consent.held and worker.route == Route.PANEL)
        code = consent.completion_code if consent and consent.secret_digest else withdrawn.get(worker.pk)
        return {
            "worker": worker.pseudonym,
            "route": worker.route,
            "verified": worker.verified,
            "answered": len(theirs),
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

    return [describe(worker) for worker in workers]


def worker_evidence(study: Study, worker: Worker) -> WorkerDetails:
    """Return a Worker's summary with their answers, attention checks, exclusions and payments."""
    pairs = StudyPair.objects.filter(pk__in=study.assignments.filter(worker=worker).values("study_pair"))
    answers, texts = _answers(study, pairs), shown_texts(study, pairs)
    asked = {pk: [*study.questions, *own] for pk, own in pairs.values_list("pk", "questions")}
    authors = {pk: (each["original_by"], each["candidate_by"]) for pk, each in texts.items()}
    profile = study.participations.filter(worker=worker).values_list("profile", flat=True).first()
    submissions = worker.submissions.filter(recruitment__study=study)
    entries = LedgerEntry.objects.filter(recruitment__study=study, worker=worker).order_by("pk")
    return {
        **_describe(study, [worker], answers)[0],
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
        "answers": [
            {
                **texts[each.study_pair_id],
                "given": given_answers(asked[each.study_pair_id], each.answers, authors[each.study_pair_id]),
                "choice": each.answer.choice,
                "verdict": each.verdict,
                "others": each.answer.others,
                "seconds": each.answer.seconds and round(each.answer.seconds, 1),
                "counted": each.counted,
            }
            for each in answers[worker.pk]
        ],
    }


def reported_pairs(study: Study) -> list[ReportedPair]:
    """Return the problems that Workers reported with Pairs, oldest first."""
    reports = study.assignments.exclude(report="").order_by("pk")
    texts = shown_texts(study, StudyPair.objects.filter(pk__in=reports.values("study_pair")))
    rows = reports.values_list("study_pair", "study_pair__pair", "worker__pseudonym", "report")
    return [{"pair": pair, **texts[pk], "worker": worker, "report": report} for pk, pair, worker, report in rows]
