"""Reading human judgements from a file: counts, one judgement a row, or a study's archive."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from annotations.datasets.score_files import read_scores
from annotations.files.answers import read_answers
from annotations.files.column_names import DOCUMENT_HEADER
from annotations.files.grid import Columns, plain_name, shortened
from annotations.files.model_marks import LEFT_OUT, NOT_PEOPLES, models_of_rows, remark_on_models
from annotations.files.tables import read_table
from annotations.files.text import InputFile
from annotations.results.archive import About, is_archive, read_archive
from annotations.results.assisted_sheets import assisted_section
from annotations.results.sheets import ResultParts, Words, words_for
from simplifier.errors import InputError
from simplifier.metrics.analysis import Evidence, Figures, analyse
from simplifier.metrics.assisted.records import ModelResults, WithModel, gains_with_model, model_on_gains
from simplifier.metrics.breakdowns import column_groups
from simplifier.metrics.correlation import averaged_score
from simplifier.metrics.designs.answers import UNJUDGED, Prediction
from simplifier.metrics.designs.gain import NEVER_MIXED, ONE_BASELINE, JudgedOutput, Vote, tallied
from simplifier.metrics.display import format_gain
from simplifier.metrics.evaluation import MAX_JUDGES, VERDICTS, side_number
from simplifier.metrics.gain import Gain, gain_from_counts
from simplifier.metrics.pace import mean_words

COUNTS = (*VERDICTS, "U")
_HINT = "Counts need SYSTEM, S, F, E, N and U; judgements need SYSTEM, SENTENCE, WORKER and VERDICT."


class CountResults(About):
    """The results of a file of counts."""

    systems: dict[str, Gain]


class FileResults(Figures, About):
    """The results of a file of single judgements, or of an archive."""


class AssistedFileResults(FileResults, WithModel):
    """The results of a file of single judgements, or of an archive, with a model's predictions."""


@dataclass(frozen=True)
class GainFile:
    """What a file of human judgements holds."""

    simulated: bool
    counts: dict[str, Gain] = field(default_factory=dict)
    evidence: Evidence | None = None
    """The single judgements, or None in a file of counts."""
    sentences: Sequence[str] = ()
    missing: dict[str, int] = field(default_factory=dict)
    """By system, the sentences that it has no output for. They count as unchanged."""
    words_a_pair: float | None = None
    """The mean length of a pair's two texts together, which only an archive gives."""
    words: Words = field(default_factory=words_for)
    model: ModelResults | None = None

    def with_predictions(self, file: InputFile, own: Collection[str]) -> "GainFile":
        """Return the same judgements with a file's predictions. `own` names the systems that the model itself is."""
        if self.evidence is None:
            raise InputError("Predictions need single judgements to correct them, and this file has counts.")
        # Here a sentence's name is its own in every document.
        predictions = read_answers(file, Prediction, {"document": None}).answers
        sentences = [(None, name) for name in self.sentences]
        return replace(self, model=model_on_gains(self.evidence.evaluation, sentences, predictions, own))

    def with_scores(self, file: InputFile) -> "GainFile":
        """Return the same judgements with a file's scores of the outputs, to correlate with the gain."""
        if self.evidence is None:
            raise InputError("Scores need single judgements to correlate with, and this file has counts.")
        evaluation = self.evidence.evaluation
        systems = [*evaluation.systems, *filter(None, [evaluation.baseline])]
        scores = {each: averaged_score(values) for each, values in read_scores(file, systems, self.sentences).items()}
        return replace(self, evidence=replace(self.evidence, scores={**self.evidence.scores, **scores}))

    @cached_property
    def _figures(self) -> Figures | None:
        return analyse(self.evidence) if self.evidence else None

    def results(self) -> CountResults | FileResults | AssistedFileResults:
        """Return every figure that the file gives, as `laymaker gain` prints them in JSON."""
        if self._figures is None:
            return CountResults(systems=self.counts, missing=self.missing, simulated=self.simulated)
        results: FileResults = {**self._figures, "missing": self.missing, "simulated": self.simulated}
        if self.model is None:
            return results
        systems = gains_with_model(results["systems"], self.model)
        assisted: AssistedFileResults = {**results, "systems": systems, "assisted": self.model}
        return assisted

    def parts(self) -> ResultParts:
        """Return the same figures in the form that tables and charts are made from."""
        systems = self._figures["systems"] if self._figures else self.counts
        parts = ResultParts(
            self.simulated, systems, self.missing, conclusions=self._figures, details=self._figures, words=self.words
        )
        if self.model is None:
            return parts
        section = assisted_section({"": self.model}, parts.measure, format_gain)
        sheets = [replace(each, simulated=self.simulated) for each in section.sheets]
        return replace(parts, sections=[replace(section, sheets=sheets)])


def read_gains(file: InputFile, judges: int | None = None, by: Sequence[str] = (), given_by: str = "") -> GainFile:
    """Read a file of counts, a file of single judgements, or an archive.

    An unchanged sentence stands for `judges` judgements: by default the JUDGES column, or what the others have. `by`
    names columns that put the sentences into groups. `given_by` is what the user says of who judged, if anything.
    """
    name = file.name
    if is_archive(file.data):
        if judges or by:
            raise InputError(f"{name} is an archive, which brings its own number of judgements and its own groups.")
        evidence, texts, about, words = read_archive(name, file.data)
        sentences = [str(number + 1) for number in range(len(evidence.evaluation.originals))]
        return GainFile(about["simulated"], {}, evidence, sentences, about["missing"], mean_words(texts), words)
    columns = Columns(read_table(file, "SYSTEM"))
    simulated = [columns.is_true(row, "SIMULATED") for row in columns.rows]
    if len(set(simulated)) > 1:
        odd = columns.rows[simulated.index(not simulated[0])]
        raise columns.error(odd, "SIMULATED", NEVER_MIXED)
    if columns.index.keys() & {"VERDICT", "WORKER"}:
        return _from_judgements(_without_models(file, columns, given_by), judges, by, simulated[0])
    if by:
        raise InputError(f"{name} has counts, which can't be split into groups.")
    return GainFile(simulated[0], counts=_from_counts(columns))


def _without_models(file: InputFile, columns: Columns, given_by: str) -> Columns:
    """Return the judgements without those that models gave, unless nobody else judged. A remark says either.

    A model's row stays as PENDING, since an output that no person judged is still one that its system changed.
    """
    columns.require("SYSTEM", "SENTENCE", "WORKER", "VERDICT", hint=_HINT)
    rows, models, has_people = [], dict[str, None](), False
    for row, model in zip(
        columns.rows, models_of_rows(columns.table, [columns.index["WORKER"]], given_by), strict=True
    ):
        cells = list(row.cells)
        if columns.one_of(row, "VERDICT", (*COUNTS, UNJUDGED)) in VERDICTS:
            has_people |= not model
            if model:
                models[model], cells[columns.index["VERDICT"]] = None, UNJUDGED
        rows.append(row._replace(cells=cells))
    if not models:
        return columns
    remark_on_models(file, models, LEFT_OUT if has_people else NOT_PEOPLES)
    return Columns(replace(columns.table, rows=rows)) if has_people else columns


def _from_counts(columns: Columns) -> dict[str, Gain]:
    columns.require("SYSTEM", *COUNTS, hint=_HINT)
    gains = {}
    for row in columns.rows:
        system = columns.system(row)
        if system in gains:
            raise columns.error(row, "SYSTEM", f"{shortened(system)} is repeated")
        gain = gain_from_counts({key: columns.count(row, key) for key in COUNTS})
        if system.lower() not in ("total", "totals", "sum"):
            gains[system] = gain
    return gains


def _from_judgements(columns: Columns, judges: int | None, by: Sequence[str], simulated: bool) -> GainFile:
    columns.require(*map(str.upper, by))
    outputs = _outputs(columns)
    originals = _of_sentences(columns, "ORIGINAL")
    if not judges and "JUDGES" in columns.index:
        judges = columns.count(columns.rows[0], "JUDGES", 1, MAX_JUDGES)
    found = tallied(
        outputs,
        originals,
        _documents(columns),
        judges=judges,
        baseline=_baseline(columns, len(outputs)),
        stopped=_stopped(columns),
        word=columns.optional(columns.rows[0], "WORD"),
    )
    groups = {name: column_groups(list(_of_sentences(columns, name.upper()).values())) for name in by}
    evidence = Evidence(found.evaluation, sentence_groups=groups)
    words = words_for(found.evaluation.word)
    return GainFile(simulated, evidence=evidence, sentences=list(originals), missing=found.missing, words=words)


def _outputs(columns: Columns) -> dict[str, dict[str, JudgedOutput]]:
    """Return each output with its votes, by system and then by sentence."""
    outputs: dict[str, dict[str, JudgedOutput]] = defaultdict(dict)
    judged = set()
    for row in columns.rows:
        system, sentence = columns.system(row), columns.name(row, "SENTENCE")
        verdict = columns.one_of(row, "VERDICT", (*COUNTS, UNJUDGED))
        pair = columns.optional(row, "PAIR") or (system, sentence)
        output = outputs[system].setdefault(sentence, JudgedOutput(pair, None if verdict == "U" else []))
        if (output.votes is None) != (verdict == "U"):
            raise columns.error(row, "VERDICT", f"sentence {shortened(sentence)} is both unchanged and judged")
        if output.votes is not None and verdict != UNJUDGED:
            worker = columns.name(row, "WORKER")
            if (system, sentence, worker) in judged:
                raise columns.error(row, "WORKER", f"{shortened(worker)} judges this output twice")
            judged.add((system, sentence, worker))
            output.votes.append(Vote(worker, VERDICTS.index(verdict), side_number(columns.optional(row, "SIDE"))))
    return outputs


def _of_sentences(columns: Columns, name: str) -> dict[str, str]:
    """Return each sentence's value in a column, which may be blank in some of the sentence's rows."""
    values: dict[str, str] = {}
    for row in columns.rows:
        sentence = columns.name(row, "SENTENCE")
        values[sentence] = values.get(sentence) or columns.optional(row, name)
    return values


def _documents(columns: Columns) -> list[str]:
    """Return the name of each sentence's Document. It may be blank in some of a sentence's rows, but may not differ."""
    header = next(filter(DOCUMENT_HEADER.fullmatch, columns.index), None)
    if header is None:
        return []
    documents: dict[str, str] = {}
    for row in columns.rows:
        sentence, document = columns.name(row, "SENTENCE"), plain_name(columns.optional(row, header))
        documents[sentence] = documents.get(sentence) or document
        if document and document != documents[sentence]:
            cause = f"sentence {shortened(sentence)} is already in the document {shortened(documents[sentence])}"
            raise columns.error(row, header, f"{cause}. Give each sentence an ID of its own")
    return list(documents.values())


def _baseline(columns: Columns, systems: int) -> str | None:
    """Return the system that stood in the original's place, or None if the file is not head to head."""
    first = columns.rows[0]
    baseline = columns.optional(first, "BASELINE") or None
    if baseline and (systems > 1 or baseline == columns.value(first, "SYSTEM")):
        raise columns.error(first, "BASELINE", ONE_BASELINE)
    return baseline


def _stopped(columns: Columns) -> dict[str, int]:
    """Return the round after which a search dropped each system, or 0. It is empty if the file is not a search's."""
    return {
        columns.system(row): columns.count(row, "STOPPED", 0, MAX_JUDGES)
        for row in columns.rows
        if columns.optional(row, "STOPPED")
    }
