"""A Study's Pairs with their votes, as a list to search and as files to export."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Literal, NotRequired, TypedDict

from django.db.models import Case, Q, QuerySet, Sum, When
from django.http import Http404, StreamingHttpResponse
from django_scopes import scope

from annotations.core.rows import in_any_case
from annotations.core.transfers import attachment
from annotations.files.exports import Record, csv_lines, json_lines
from annotations.files.grid import shortened
from annotations.models import Change, Choice, Seat, Study, StudyPair, Worker
from annotations.results.gain_files import UNJUDGED
from annotations.results.operations import EXPORT_FILES, ORDER
from annotations.studies.designs.base import PlannedPair
from annotations.studies.evaluation import require_opened
from annotations.studies.plan import plan_study
from annotations.studies.selection import study_sentences
from simplifier.errors import InputError
from simplifier.metrics.evaluation import POINTS, VERDICTS, numbered
from simplifier.text import canonical

PAIRS_PER_READ = 500
JUDGEMENT_COLUMNS = (
    *("pair", "worker", "original", "candidate", "verdict", "systems", "sentences", "side", "choice", "route"),
    *("verified", "simulated", "judged_at", "original_rating", "candidate_rating"),
)
GAIN_COLUMNS = (
    *("SYSTEM", "SENTENCE", "WORKER", "VERDICT", "ORIGINAL"),
    *("JUDGES", "SIMULATED", "PAIR", "SIDE", "DOCUMENT"),
)


class Vote(TypedDict):
    """One counted judgement of a pair. `side` is where the original stood, and `choice` is the answer as shown."""

    worker: str
    verdict: str
    side: Literal["a", "b"] | None
    choice: str | None
    route: str
    verified: bool
    simulated: bool
    judged_at: str
    original_rating: int | None
    candidate_rating: int | None


class DescribedPair(TypedDict):
    """A pair, with the systems that made it and its votes. A draft's pairs have only their texts and systems."""

    pair: NotRequired[int]
    original: str
    candidate: str
    systems: list[str]
    sentences: NotRequired[dict[str, list[str]]]
    """By System, the labels of the Sentences that it made this Pair of."""
    counts: NotRequired[dict[str, int]]
    votes: NotRequired[list[Vote]]


def study_pairs(
    study: Study, system: str = "", search: str = "", order: str = ORDER.default
) -> QuerySet[StudyPair] | list[PlannedPair]:
    """Return a Study's Pairs, or one System's, that have every word of `search`. `describe_pairs` takes a page of them.

    A draft has no stored Pairs, so it gives those that it would have if it were opened.
    """
    systems = list(study.systems.all())
    if system and system not in [each.name for each in systems]:
        raise InputError(f"The study has no system named {shortened(system)}.")
    if study.design == Study.Design.HEAD_TO_HEAD and system == systems[0].name:
        system = ""  # The baseline's Output is in every Pair.
    patterns = [in_any_case(word) for word in search.split()]
    if study.state == Study.State.DRAFT:
        planned = [pair for pair in plan_study(study).pairs if not system or system in pair.systems]
        return [each for each in planned if all(re.search(p, f"{each.original} {each.candidate}") for p in patterns)]
    pairs = study.pairs.filter(*(Q(original__regex=each) | Q(candidate__regex=each) for each in patterns))
    if system:
        chosen = [each for each in systems if each.name == system]
        pairs = pairs.filter(pk__in=study.changes.filter(system__in=chosen).values("study_pair"))
    return _by_votes(pairs, order) if order in ("best", "worst") else pairs.order_by("pk")


def _by_votes(pairs: QuerySet[StudyPair], order: str) -> QuerySet[StudyPair]:
    """Order the Pairs by their votes for the candidate less those for the original."""
    cases = []
    for choice, at_a in product(Choice.values, (True, False)):
        points = POINTS[VERDICTS.index(Choice.verdict(choice, at_a))]
        cases.append(
            When(seats__judgement__choice=choice, seats__judgement__assignment__original_at_a=at_a, then=points)
        )
    return pairs.alias(net=Sum(Case(*cases), default=0)).order_by("-net" if order == "best" else "net", "pk")


def each_pair(study: Study, **chosen: str) -> Iterator[DescribedPair]:
    """Return the described Pairs that `study_pairs` chooses. Their votes are read a few hundred Pairs at a time."""
    pairs = list(study_pairs(study, **chosen))
    batches = (pairs[start : start + PAIRS_PER_READ] for start in range(0, len(pairs), PAIRS_PER_READ))
    return (pair for batch in batches for pair in describe_pairs(study, batch))


def describe_pairs(study: Study, pairs: Sequence[Any]) -> list[DescribedPair]:
    """Return some of the Pairs that `study_pairs` gave, with their Systems and, unless they are a draft's, votes."""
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


def _votes(study: Study, study_pair_ids: list[int]) -> dict[int, list[Vote]]:
    """Return the counted votes on these Pairs, by the id of their StudyPair."""
    votes: dict[int, list[Vote]] = defaultdict(list)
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


def export_judgements(study: Study, format: str, *, with_ids: bool = False) -> Iterator[bytes]:
    """Return a Study's counted judgements as a stream, in one of the formats of EXPORT_FILES.

    The stream can be read after the caller's scope has ended. `with_ids` needs the Operation EXPORT_WITH_IDS.
    """
    require_opened(study)
    if format == "gain":
        design = _design_columns(study)
        return csv_lines((*GAIN_COLUMNS, *design), _gain_records(study, design))
    columns = (*JUDGEMENT_COLUMNS, "worker_id") if with_ids else JUDGEMENT_COLUMNS
    ids = dict(Worker.objects.values_list("pseudonym", "external_id")) if with_ids else {}
    records = _judgement_records(study, columns, ids)
    return json_lines(records) if format == "jsonl" else csv_lines(columns, records)


def _judgement_records(study: Study, columns: Sequence[str], ids: dict[str, str]) -> Iterator[Record]:
    """Yield a row for each counted judgement. `ids` has the Workers' own IDs, by pseudonym."""
    for pair in _stream_pairs(study):
        for vote in pair["votes"]:
            values: Record = {**pair, **vote, "worker_id": ids.get(vote["worker"])}
            yield {column: values[column] for column in columns}


def _stream_pairs(study: Study) -> Iterator[DescribedPair]:
    """Yield all of an opened Study's Pairs. Each read opens its own scope, since a download outlives its request's."""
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
    """Return the columns that the Study's Design adds to the gain table, each with its value for every System."""
    systems = list(study.systems.all())
    if study.design == Study.Design.BEST:
        return {"STOPPED": {each.name: study.stopped.get(str(each.pk), 0) for each in systems}}
    return {"BASELINE": {systems[1].name: systems[0].name}} if study.design == Study.Design.HEAD_TO_HEAD else {}


def _gain_records(study: Study, design: dict[str, dict[str, object]]) -> Iterator[Record]:
    """Yield the rows from which `laymaker gain` computes the Study's figures again.

    There is one for each vote on a System's Output, and one for each Output that is unchanged or not judged yet.
    """
    with scope(project=study.project_id):
        sentences = study_sentences(study, "label", "text", "document")
        systems = list(study.systems.all())
    if study.design == Study.Design.HEAD_TO_HEAD:
        systems = systems[1:]  # The first is the baseline, whose Outputs stand in the originals' place.
    texts = {label: text for label, text, _ in sentences}
    documents = {label: document for label, _, document in sentences}
    unchanged = {system.name: dict.fromkeys(texts) for system in systems}
    originals = dict(zip(texts, (numbered(map(canonical, texts.values())) + 1).tolist(), strict=True))

    def record(system: str, label: str, verdict: str, pair: int | None = None, vote: Vote | None = None) -> Record:
        return {
            "SYSTEM": system,
            "SENTENCE": label,
            "WORKER": vote["worker"] if vote else None,
            "VERDICT": verdict,
            "ORIGINAL": originals[label],
            "JUDGES": study.judges,
            "SIMULATED": study.simulated,
            "PAIR": pair,
            "SIDE": vote["side"] if vote else None,
            "DOCUMENT": documents[label],
            **{column: by_system[system] for column, by_system in design.items()},
        }

    for pair in _stream_pairs(study):
        for system, labels in pair["sentences"].items():
            for label in labels:
                del unchanged[system][label]
                if not pair["votes"]:
                    yield record(system, label, UNJUDGED, pair["pair"])
                for vote in pair["votes"]:
                    yield record(system, label, vote["verdict"], pair["pair"], vote)
    for system, left in unchanged.items():
        yield from (record(system, label, "U") for label in left)


def export_response(study: Study, format: str) -> StreamingHttpResponse:
    """Return the download of a Study's judgements, with the Workers under their pseudonyms."""
    if format not in EXPORT_FILES:
        raise Http404
    filename = f"study-{study.pk}-{'simulated-' if study.simulated else ''}{EXPORT_FILES[format]}"
    return attachment(filename, export_judgements(study, format))


def identified_response(study: Study) -> StreamingHttpResponse:
    """Return the download of a Study's judgements, with the Workers' own IDs."""
    return attachment(f"study-{study.pk}-judgements-with-ids.csv", export_judgements(study, "csv", with_ids=True))
