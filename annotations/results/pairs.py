"""A Study's Pairs with their votes.

A Study's counted judgements as a file.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from django.db.models import Case, Q, QuerySet, Sum, When
from django.http import Http404, StreamingHttpResponse
from django_scopes import scope

from annotations.core.rows import MAX_SEARCH_CHARACTERS, in_any_case
from annotations.core.transfers import attachment
from annotations.files.exports import csv_lines, json_lines
from annotations.models import Change, Choice, Seat, Study, StudyPair, Worker
from annotations.results.gain_files import UNJUDGED
from annotations.studies.evaluation import require_opened
from annotations.studies.plan import PlannedPair, plan_study
from annotations.studies.selection import study_sentences
from simplifier.errors import InputError
from simplifier.metrics.evaluation import POINTS, VERDICTS, numbered
from simplifier.text import canonical

PAIRS_PER_READ = 500
ORDERS = {"dataset": "As in the dataset", "best": "Most helpful first", "worst": "Most harmful first"}


def study_pairs(
    study: Study, system: str = "", search: str = "", order: str = ""
) -> QuerySet[StudyPair] | list[PlannedPair]:
    """A Study's Pairs or one System's, with every word of `search`, to be paged and given to `describe_pairs`."""
    if order and order not in ORDERS:
        raise InputError(f"The order must be one of {', '.join(ORDERS)}.")
    patterns = [in_any_case(word) for word in search[:MAX_SEARCH_CHARACTERS].replace("\0", " ").split()]
    systems = list(study.systems.all())
    if study.design == Study.Design.HEAD_TO_HEAD and system == systems[0].name:
        system = ""
    if study.state == Study.State.DRAFT:
        planned = [pair for pair in plan_study(study).pairs if not system or system in pair.systems]
        return [each for each in planned if all(re.search(p, f"{each.original} {each.candidate}") for p in patterns)]
    pairs = study.pairs.filter(*(Q(original__regex=each) | Q(candidate__regex=each) for each in patterns))
    if system:
        chosen = [each for each in systems if each.name == system]
        pairs = pairs.filter(pk__in=study.changes.filter(system__in=chosen).values("study_pair"))
    return _by_votes(pairs, order) if order in ("best", "worst") else pairs.order_by("pk")


def _by_votes(pairs: QuerySet[StudyPair], order: str) -> QuerySet[StudyPair]:
    points = (
        When(seats__judgement__choice=choice, seats__judgement__assignment__original_at_a=at_a, then=points)
        for choice, at_a in product(Choice.values, (True, False))
        for points in [POINTS[VERDICTS.index(Choice.verdict(choice, at_a))]]
    )
    net = Sum(Case(*points), default=0)
    return pairs.alias(net=net).order_by("-net" if order == "best" else "net", "pk")


def each_pair(study: Study, **chosen: str) -> Iterator[dict[str, Any]]:
    pairs = list(study_pairs(study, **chosen))
    for start in range(0, len(pairs), PAIRS_PER_READ):
        yield from describe_pairs(study, pairs[start : start + PAIRS_PER_READ])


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
    for pk, pseudonym, route, verified, choice, original_at_a, side_known, judged_at, *ratings in seats.values_list(
        "study_pair",
        "worker__pseudonym",
        "worker__route",
        "worker__verified",
        "judgement__choice",
        "judgement__assignment__original_at_a",
        "judgement__assignment__side_known",
        "judgement__created_at",
        "judgement__original_rating",
        "judgement__candidate_rating",
    ):
        votes[pk].append(
            {
                "worker": pseudonym,
                "verdict": Choice.verdict(choice, original_at_a),
                "side": ("a" if original_at_a else "b") if side_known else None,
                "choice": Choice.as_given(choice, side_known),
                "route": route,
                "verified": verified,
                "simulated": study.simulated,
                "judged_at": judged_at.isoformat(timespec="seconds"),
                "original_rating": ratings[0],
                "candidate_rating": ratings[1],
            }
        )
    return votes


JUDGEMENT_COLUMNS = (
    *("pair", "worker", "original", "candidate", "verdict", "systems", "sentences", "side", "choice", "route"),
    *("verified", "simulated", "judged_at", "original_rating", "candidate_rating"),
)
GAIN_COLUMNS = (
    "SYSTEM",
    "SENTENCE",
    "WORKER",
    "VERDICT",
    "ORIGINAL",
    "JUDGES",
    "SIMULATED",
    "PAIR",
    "SIDE",
    "DOCUMENT",
)


def export_judgements(study: Study, format: str, *, with_ids: bool = False) -> Iterator[bytes]:
    """A stream in the format jsonl, csv or gain. It can be read after the caller's scope has ended.

    Only an owner may ask for it `with_ids`.
    """
    require_opened(study)
    if format == "gain":
        design = _design_columns(study)
        rows = (row | {key: each[str(row["SYSTEM"])] for key, each in design.items()} for row in _gain_rows(study))
        return csv_lines((*GAIN_COLUMNS, *design), rows)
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


def _design_columns(study: Study) -> dict[str, dict[str, object]]:
    """By column, each System's value."""
    systems = list(study.systems.all())
    if study.design == Study.Design.BEST:
        return {"STOPPED": {each.name: study.stopped.get(str(each.pk), 0) for each in systems}}
    return {"BASELINE": {systems[1].name: systems[0].name}} if study.design == Study.Design.HEAD_TO_HEAD else {}


def _gain_rows(study: Study) -> Iterator[dict[str, object]]:
    """What `laymaker gain` needs to give the Study's figures again."""
    with scope(project=study.project_id):
        sentences = study_sentences(study, "label", "text", "document")
        systems = list(study.systems.all())[study.design == Study.Design.HEAD_TO_HEAD :]
    texts = {label: text for label, text, _ in sentences}
    documents = {label: document for label, _, document in sentences}
    unchanged = {system.name: dict.fromkeys(texts) for system in systems}
    originals = dict(zip(texts, (numbered(map(canonical, texts.values())) + 1).tolist(), strict=True))

    def row(system: str, label: str, vote: dict[str, str], pair: object = "") -> dict[str, object]:
        values = (
            system,
            label,
            vote.get("worker", ""),
            vote["verdict"],
            originals[label],
            study.judges,
            study.simulated,
        )
        return dict(zip(GAIN_COLUMNS, (*values, pair, vote.get("side") or "", documents[label]), strict=True))

    for pair in _all(study):
        for system, labels in pair["sentences"].items():
            for label in labels:
                del unchanged[system][label]
                for vote in pair["votes"] or [{"verdict": UNJUDGED}]:
                    yield row(system, label, vote, pair["pair"])
    for system, labels in unchanged.items():
        yield from (row(system, label, {"verdict": "U"}) for label in labels)


_STUDY_FILES = {"jsonl": "judgements.jsonl", "csv": "judgements.csv", "gain": "gain-table.csv"}


def export_response(study: Study, format: str) -> StreamingHttpResponse:
    if format not in _STUDY_FILES:
        raise Http404
    filename = f"study-{study.pk}-{'simulated-' if study.simulated else ''}{_STUDY_FILES[format]}"
    return attachment(filename, export_judgements(study, format))


def identified_response(study: Study) -> StreamingHttpResponse:
    return attachment(f"study-{study.pk}-judgements-with-ids.csv", export_judgements(study, "csv", with_ids=True))
