"""A Study's Pairs with their votes, for reading and for export."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet
from django_scopes import scope

from annotations.files.exports import csv_lines, json_lines
from annotations.files.gains import UNJUDGED
from annotations.models import Change, Choice, Seat, Study, StudyPair, Worker
from annotations.queries.plan import PlannedPair, plan_study
from annotations.queries.results import require_opened
from simplifier.metrics.gain import VERDICTS
from simplifier.text import canonical

PAIRS_PER_READ = 500
JUDGEMENT_COLUMNS = (
    *("pair", "worker", "original", "candidate", "verdict", "systems", "sentences", "side", "choice", "route"),
    *("verified", "simulated", "judged_at", "original_rating", "candidate_rating"),
)
GAIN_COLUMNS = ("SYSTEM", "SENTENCE", "WORKER", "VERDICT", "ORIGINAL", "JUDGES", "SIMULATED")


def study_pairs(study: Study, system: str = "") -> QuerySet[StudyPair] | list[PlannedPair]:
    """All of a Study's Pairs or one System's, to be paged and given to `describe_pairs`."""
    if study.state == Study.State.DRAFT:
        return [pair for pair in plan_study(study).pairs if not system or system in pair.systems]
    pairs = study.pairs.order_by("pk")
    chosen = [each for each in study.systems.all() if each.name == system]
    return pairs.filter(pk__in=study.changes.filter(system__in=chosen).values("study_pair")) if system else pairs


def describe_pairs(study: Study, pairs: Sequence[Any]) -> list[dict[str, Any]]:
    if study.state == Study.State.DRAFT:
        return [{"original": pair.original, "candidate": pair.candidate, "systems": pair.systems} for pair in pairs]
    ids = [pair.pk for pair in pairs]
    sentences: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    changes = Change.objects.filter(study_pair__in=ids).order_by("pk")
    for pk, system, label in changes.values_list("study_pair", "system__name", "sentence__label"):
        sentences[pk][system].append(label)
    votes = _votes(study, ids)
    return [
        {
            "pair": pair.pair_id,
            "original": pair.original,
            "candidate": pair.candidate,
            "systems": list(sentences[pair.pk]),
            "sentences": dict(sentences[pair.pk]),
            "counts": dict.fromkeys(VERDICTS, 0) | Counter(vote["verdict"] for vote in votes[pair.pk]),
            "votes": votes[pair.pk],
        }
        for pair in pairs
    ]


def _votes(study: Study, study_pair_ids: list[int]) -> dict[int, list[dict[str, Any]]]:
    votes = defaultdict(list)
    seats = Seat.objects.filter(study_pair__in=study_pair_ids, state=Seat.State.FILLED).order_by("judgement")
    for pk, pseudonym, route, verified, choice, original_at_a, judged_at, *ratings in seats.values_list(
        "study_pair",
        "worker__pseudonym",
        "worker__route",
        "worker__verified",
        "judgement__choice",
        "judgement__assignment__original_at_a",
        "judgement__created_at",
        "judgement__original_rating",
        "judgement__candidate_rating",
    ):
        votes[pk].append(
            {
                "worker": pseudonym,
                "verdict": Choice.verdict(choice, original_at_a),
                "side": "a" if original_at_a else "b",
                "choice": choice,
                "route": route,
                "verified": verified,
                "simulated": study.simulated,
                "judged_at": judged_at.isoformat(timespec="seconds"),
                "original_rating": ratings[0],
                "candidate_rating": ratings[1],
            }
        )
    return votes


def export_judgements(study: Study, format: str, *, with_ids: bool = False) -> Iterator[bytes]:
    """A stream in the format jsonl, csv or gain. It can be read after the caller's scope has ended.

    Only an owner may ask for it `with_ids`.
    """
    require_opened(study)
    if format == "gain":
        return csv_lines(GAIN_COLUMNS, _gain_rows(study))
    columns = (*JUDGEMENT_COLUMNS, *(["worker_id"] if with_ids else []))
    ids = dict(Worker.objects.values_list("pseudonym", "external_id")) if with_ids else {}
    rows = (pair | vote | {"worker_id": ids.get(vote["worker"])} for pair in _all(study) for vote in pair["votes"])
    records = ({key: row[key] for key in columns} for row in rows)
    return json_lines(records) if format == "jsonl" else csv_lines(columns, records)


def _all(study: Study) -> Iterator[dict[str, Any]]:
    after = 0
    while True:
        with scope(project=study.project_id):
            pairs = list(study.pairs.filter(pk__gt=after).order_by("pk")[:PAIRS_PER_READ])
            described = describe_pairs(study, pairs)
        if not pairs:
            return
        yield from described
        after = pairs[-1].pk


def _gain_rows(study: Study) -> Iterator[dict[str, object]]:
    """What `laymaker gain` needs to give the Study's figures again."""
    with scope(project=study.project_id):
        texts = dict(study.dataset.sentences.order_by("position").values_list("label", "text"))
        unchanged = {system.name: dict.fromkeys(texts) for system in study.systems.all()}
    numbers: dict[str, int] = {}
    originals = {label: numbers.setdefault(canonical(text), len(numbers) + 1) for label, text in texts.items()}

    def row(system: str, label: str, worker: str, verdict: str) -> dict[str, object]:
        values = (system, label, worker, verdict, originals[label], study.judges, study.simulated)
        return dict(zip(GAIN_COLUMNS, values, strict=True))

    for pair in _all(study):
        for system, labels in pair["sentences"].items():
            for label in labels:
                del unchanged[system][label]
                for vote in pair["votes"] or [{"worker": "", "verdict": UNJUDGED}]:
                    yield row(system, label, vote["worker"], vote["verdict"])
    for system, labels in unchanged.items():
        yield from (row(system, label, "", "U") for label in labels)
