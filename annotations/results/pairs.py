"""A Study's Pairs with their votes, as a list to search and as files to export."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np
from django.db.models import Q, QuerySet, Value
from django.http import Http404, StreamingHttpResponse
from django_scopes import scope

from annotations.core.arrays import columns_of
from annotations.core.rows import in_any_case
from annotations.core.transfers import attachment
from annotations.files.exports import Record, csv_lines, json_lines
from annotations.files.grid import shortened
from annotations.models import Change, Choice, Seat, Showing, Study, StudyPair, Worker
from annotations.results.designs.analysis import grouped_records
from annotations.results.designs.families import FAMILIES
from annotations.results.designs.records import families_of, read_counted, reading_seconds
from annotations.results.designs.shown import GivenAnswers, ShownQuestion, given_answers, shown_questions
from annotations.results.designs.tables import long_table
from annotations.results.operations import EXPORT_FILES, ORDER
from annotations.studies.designs import design_of
from annotations.studies.designs.base import PlannedPair
from annotations.studies.evaluation import evaluate, require_opened
from annotations.studies.plan import plan_study
from annotations.studies.selection import study_sentences
from simplifier.errors import InputError
from simplifier.metrics.designs.answers import UNJUDGED
from simplifier.metrics.evaluation import EASIER, POINTS, VERDICTS, numbered
from simplifier.text import canonical

PAIRS_PER_READ = 500
JUDGEMENT_COLUMNS = (
    *("pair", "worker", "original", "candidate", "verdict", "systems", "sentences", "side", "choice", "route"),
    *("verified", "simulated", "judged_at", "original_rating", "candidate_rating"),
)
_OF_TWO_TEXTS = ("original", "verdict", "side", "choice", "original_rating", "candidate_rating")
GAIN_COLUMNS = (
    *("SYSTEM", "SENTENCE", "WORKER", "VERDICT", "ORIGINAL"),
    *("JUDGES", "SIMULATED", "PAIR", "SIDE", "DOCUMENT"),
)


class Vote(GivenAnswers):
    """One counted judgement of a pair. `side` is where the original stood, and `choice` is the answer as shown."""

    worker: str | None
    """Null for imported answers that name no workers."""
    verdict: str | None
    """Null where one text is shown."""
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
    rivals: NotRequired[list[str]]
    """In a ranking, the systems that wrote `original`."""
    source: NotRequired[str]
    """The original text, if it is shown above."""
    questions: NotRequired[list[ShownQuestion]]
    sentences: NotRequired[dict[str, list[str]]]
    """By System, the labels of the Sentences that it made this Pair of."""
    counts: NotRequired[dict[str, int]]
    votes: NotRequired[list[Vote]]


def study_pairs(
    study: Study, system: str = "", search: str = "", order: str = ORDER.default
) -> QuerySet[StudyPair] | Sequence[StudyPair | PlannedPair]:
    """Return a Study's Pairs, or one System's, that have every word of `search`. `describe_pairs` takes a page of them.

    A draft has no stored Pairs, so it gives those that it would have if it were opened.
    """
    design, names = design_of(study), shown_systems(study)
    if system and system not in names:
        raise InputError(f"The study has no system named {shortened(system)}.")
    if design.has_baseline and system == names[0]:
        system = ""  # The baseline's Output is in every Pair.
    patterns = [in_any_case(word) for word in search.split()]
    if study.state == Study.State.DRAFT:
        return [
            pair
            for pair in plan_study(study).pairs
            if (not system or any(system in (use.system, use.rival) for use in pair.uses))
            and all(re.search(each, f"{pair.source} {pair.original} {pair.candidate}") for each in patterns)
        ]
    matches = (Q(source__regex=each) | Q(original__regex=each) | Q(candidate__regex=each) for each in patterns)
    pairs = study.pairs.filter(*matches)
    if system and design.reports_gain:
        pairs = pairs.filter(pk__in=study.changes.filter(system__name=system).values("study_pair"))
    elif system:
        pairs = pairs.filter(pk__in=study.showings.filter(Q(system=system) | Q(rival=system)).values("study_pair"))
    is_by_votes = design.reports_gain and order in ("best", "worst")
    return _by_votes(study, pairs, order) if is_by_votes else pairs.order_by("pk")


def shown_systems(study: Study) -> list[str]:
    """Return the names of a Study's Systems, and then of any arms that are no Systems, such as the original."""
    names = [each.name for each in study.systems.all()]
    if design_of(study).reports_gain:
        return names
    if study.state == Study.State.DRAFT:
        arms = [use.system for pair in plan_study(study).pairs for use in pair.uses]
    else:
        arms = list(study.showings.order_by("system").values_list("system", flat=True).distinct())
    return list(dict.fromkeys([*names, *arms]))


class _PairsById(Sequence[StudyPair]):
    """StudyPairs in the order of some ids. Only those that are asked for are read."""

    def __init__(self, ids: list[int]) -> None:
        self._ids = ids

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, place: Any) -> Any:
        if not isinstance(place, slice):
            return StudyPair.objects.get(pk=self._ids[place])
        found = StudyPair.objects.in_bulk(self._ids[place])
        return [found[pk] for pk in self._ids[place]]

    def __iter__(self) -> Iterator[StudyPair]:
        return iter(self[:])


def _by_votes(study: Study, pairs: QuerySet[StudyPair], order: str) -> _PairsById:
    """Order the Pairs by their votes for the candidate less those for the original."""
    found, ids = evaluate(study), np.sort(columns_of(pairs, "pk")[0])
    net = (found.evaluation.tallies @ np.array(POINTS))[np.searchsorted(found.pair_ids, ids)]
    return _PairsById(ids[np.argsort(-net if order == "best" else net, kind="stable")].tolist())


def each_pair(study: Study, **chosen: str) -> Iterator[DescribedPair]:
    """Return the described Pairs that `study_pairs` chooses. Their votes are read a few hundred Pairs at a time."""
    pairs = list(study_pairs(study, **chosen))
    batches = (pairs[start : start + PAIRS_PER_READ] for start in range(0, len(pairs), PAIRS_PER_READ))
    return (pair for batch in batches for pair in describe_pairs(study, batch))


def describe_pairs(study: Study, pairs: Sequence[Any]) -> list[DescribedPair]:
    """Return some of the Pairs that `study_pairs` gave, with their Systems and, unless they are a draft's, votes."""
    if study.state == Study.State.DRAFT:
        return [_texts(study, pair, [(use.system, use.rival) for use in pair.uses]) for pair in pairs]
    design, ids = design_of(study), [pair.pk for pair in pairs]
    rows: QuerySet[Any]
    if design.reports_gain:
        rows = Change.objects.values_list("study_pair", "sentence__label", "system__name", Value(""))
    else:
        rows = Showing.objects.values_list("study_pair", "sentence__label", "system", "rival")
    sentences: dict[int, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    uses = defaultdict(list)
    for pk, label, system, rival in rows.filter(study_pair__in=ids).order_by("pk"):
        sentences[pk][system][label] = None
        uses[pk].append((system, rival))
    votes, described = _votes(study, pairs), []
    for pair in pairs:
        each: DescribedPair = {"pair": pair.pair_id, **_texts(study, pair, uses[pair.pk])}
        each["sentences"] = {system: list(labels) for system, labels in sentences[pair.pk].items()}
        if design.compares:
            each["counts"] = dict.fromkeys(VERDICTS, 0) | Counter(str(vote["verdict"]) for vote in votes[pair.pk])
        each["votes"] = votes[pair.pk]
        described.append(each)
    return described


def _texts(study: Study, pair: StudyPair | PlannedPair, uses: Sequence[tuple[str, str]]) -> DescribedPair:
    """Return what a Pair shows. `uses` has the system and the rival of each thing that it counts for."""
    design, systems = design_of(study), list(dict.fromkeys(system for system, _ in uses))
    described: DescribedPair = {"original": pair.original, "candidate": pair.candidate, "systems": systems}
    if design.compares and not design.reports_gain:
        described["rivals"] = list(dict.fromkeys(rival for _, rival in uses))
    if study.show_original:
        described["source"] = pair.source
    if design.has_text_questions:
        described["questions"] = shown_questions(study, pair.questions)
    return described


def _votes(study: Study, pairs: Sequence[StudyPair]) -> dict[int, list[Vote]]:
    """Return the counted votes on these Pairs, by the id of their StudyPair."""
    votes: dict[int, list[Vote]] = defaultdict(list)
    design, questions = design_of(study), {pair.pk: pair.questions for pair in pairs}
    seats = Seat.objects.filter(study_pair__in=list(questions), state=Seat.State.FILLED).order_by("judgement")
    columns = {
        **{name: f"worker__{name}" for name in ("pseudonym", "route", "verified")},
        **{name: f"judgement__{name}" for name in ("choice", "created_at", "original_rating", "candidate_rating")},
        **{name: f"judgement__assignment__{name}" for name in ("original_at_a", "side_known")},
        "pair": "study_pair",
    }
    if has_answers := bool(study.questions) or design.has_text_questions:
        columns |= {name: f"judgement__{name}" for name in ("answers", "seconds")}
        columns |= {"shown_at": "judgement__assignment__created_at", "read_at": "judgement__assignment__read_at"}
    for values in seats.values_list(*columns.values()):
        row = dict(zip(columns, values, strict=True))
        vote: Vote = {
            "worker": row["pseudonym"] if study.has_worker_ids else None,
            "verdict": Choice.verdict(row["choice"], row["original_at_a"]) if design.compares else None,
            "side": ("a" if row["original_at_a"] else "b") if row["side_known"] and design.compares else None,
            "choice": Choice.as_given(row["choice"], row["side_known"]) or None,
            "route": row["route"],
            "verified": row["verified"],
            "simulated": study.simulated,
            "judged_at": row["created_at"].isoformat(timespec="seconds"),
            "original_rating": row["original_rating"],
            "candidate_rating": row["candidate_rating"],
        }
        if has_answers:
            vote = {**vote, **given_answers(study, questions[row["pair"]], row["answers"])}
            vote["seconds"] = reading_seconds(row["seconds"], row["shown_at"], row["read_at"])
        votes[row["pair"]].append(vote)
    return votes


def export_judgements(study: Study, format: str, *, with_ids: bool = False) -> Iterator[bytes]:
    """Return a Study's counted judgements as a stream, in one of the formats of EXPORT_FILES.

    The stream can be read after the caller's scope has ended. `with_ids` needs the Operation EXPORT_WITH_IDS.
    """
    require_opened(study)
    if format not in export_formats(study):
        raise InputError(f"This study has no {format} table. It can be exported as {', '.join(export_formats(study))}.")
    if format in FAMILIES:
        return long_table(format, grouped_records(read_counted(study)).answers[format], simulated=study.simulated)
    if format == "gain":
        design = _design_columns(study)
        return csv_lines((*GAIN_COLUMNS, *design), _gain_records(study, design))
    columns = [*_judgement_columns(study), *(["worker_id"] if with_ids else [])]
    ids = dict(Worker.objects.values_list("pseudonym", "external_id")) if with_ids else {}
    records = _judgement_records(study, columns, ids)
    return json_lines(records) if format == "jsonl" else csv_lines(columns, records)


def export_formats(study: Study) -> list[str]:
    return ["jsonl", "csv", *(["gain"] if design_of(study).reports_gain else []), *families_of(study)]


def _judgement_columns(study: Study) -> list[str]:
    """Return the columns of a Study's export, without those that its Design leaves empty."""
    design = design_of(study)
    further = {
        "rivals": design.compares and not design.reports_gain,
        "source": study.show_original,
        "answers": bool(study.questions) or design.has_text_questions,
        "correct": design.has_text_questions,
        "seconds": bool(study.questions) or design.has_text_questions,
    }
    usual = [name for name in JUDGEMENT_COLUMNS if design.compares or name not in _OF_TWO_TEXTS]
    return [*usual, *(name for name, applies in further.items() if applies)]


def _judgement_records(study: Study, columns: Sequence[str], ids: dict[str, str]) -> Iterator[Record]:
    """Yield a row for each counted judgement. `ids` has the Workers' own IDs, by pseudonym."""
    for pair in _stream_pairs(study):
        for vote in pair["votes"]:
            values: Record = {**pair, **vote, "worker_id": ids.get(vote["worker"] or "")}
            yield {column: values.get(column) for column in columns}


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
    design, systems = design_of(study), list(study.systems.all())
    columns: dict[str, dict[str, object]] = {}
    if design.runs_in_rounds:
        columns["STOPPED"] = {each.name: study.stopped.get(str(each.pk), 0) for each in systems}
    if design.has_baseline:
        columns["BASELINE"] = {systems[1].name: systems[0].name}
    if study.finding_word != EASIER:
        columns["WORD"] = {each.name: study.finding_word for each in systems}
    return columns


def _gain_records(study: Study, design: dict[str, dict[str, object]]) -> Iterator[Record]:
    """Yield the rows from which `laymaker gain` computes the Study's figures again.

    There is one for each vote on a System's Output, and one for each Output that is unchanged or not judged yet.
    """
    with scope(project=study.project_id):
        sentences = study_sentences(study, "label", "text", "document")
        systems = list(study.systems.all())
    if design_of(study).has_baseline:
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
                    yield record(system, label, str(vote["verdict"]), pair["pair"], vote)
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
