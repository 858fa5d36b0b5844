"""Rebuilding a study that was run elsewhere from its file of judgements."""

from collections import Counter
from dataclasses import replace

from django.conf import settings
from django.utils import timezone
from filelock import BaseFileLock, FileLock

from annotations.crowds.imports.actions import ImportOutcome, Track, choice_in, import_judgements, wanted_records
from annotations.crowds.imports.columns import LEFT_OUT
from annotations.crowds.imports.files import ImportedJudgement, JudgementFile
from annotations.datasets.actions.importing import import_dataset, name_from
from annotations.datasets.operations import LANGUAGE
from annotations.files.datasets import COPY_BASELINE, DatasetFile
from annotations.files.model_marks import only_a_models
from annotations.models import Choice, Project, Study
from annotations.models.tokens import digest
from annotations.studies.actions import close_study, create_study
from annotations.studies.plan import plan_study
from annotations.studies.seats import lay_out_seats
from simplifier.errors import InputError
from simplifier.languages import language_code
from simplifier.metrics.evaluation import MAX_JUDGES
from simplifier.text import canonical

Rows = list[tuple[str, ...]]


def import_study(
    *, project: Project, file: JudgementFile, language: str = LANGUAGE.default, track: Track = iter
) -> tuple[Study, ImportOutcome]:
    """Make a Dataset and a closed Study from the file, or find the Study that the same answers made before.

    The Study is never open to workers.
    """
    if file.is_our_export:
        raise InputError(
            f"{file.name} lacks its study's unchanged sentences, so a study made from it would have other gains. "
            "Import it into a study of the same dataset, or give the study's archive to `laymaker gain`."
        )
    file, language = _with_originals(file), language_code(language)
    with import_lock():
        return _import(project, file, language, track)


def import_lock() -> BaseFileLock:
    """Return the lock under which a Study is made, so that the second of two imports finds the first one's Study."""
    return FileLock(settings.HOME / "import.lock")


def asked_in(filename: str) -> str:
    """Return the question of a Study whose file doesn't say what was asked."""
    return f"As asked in {filename}"[:300]


def system_name(name: str) -> str:
    """Return the name of an imported System, which can't be that of the baseline that copies the originals."""
    return f"{name} (imported)" if name.casefold() == COPY_BASELINE else name


def _with_originals(file: JudgementFile) -> JudgementFile:
    """Take text A for the original where the file doesn't say, unless the gain's sign would rest on that guess."""
    unsure = [each for each in file.records if each.texts and each.original_first is None]
    if any(each.meaning in ("a", "b") for each in unsure):
        a, b = file.columns["text_a"], file.columns["text_b"]
        raise InputError(
            f"{file.name}: the answers choose between the columns {a} and {b}, so a new study must know which of them "
            f"is the original. Give {a} or {b} the role original too or, if that changes from row to row, give the "
            "role side to the column that says where it stood."
        )
    records = [each._replace(original_first=True) if each.original_first is None else each for each in file.records]
    return replace(file, records=records) if unsure else file


def _identities(file: JudgementFile, records: list[ImportedJudgement], outputs: Rows) -> list[str]:
    """Return the digests that a Study of these answers may be stored under. A new Study gets the first.

    An answer is the same whether its label names the easier text or that text's side. The first digest spells each by
    its text, and the second by its side, as the stored Studies have it that were imported with such labels.
    """

    def by_text(record: ImportedJudgement) -> str:
        verdict = Choice.verdict(record.meaning, record.original_first != record.page.swapped)
        return "rewrite" if verdict == "S" else "original"

    texts = [digest(*row) for row in (*outputs, *_documents(file).items())]
    spellings = (
        [by_text(each) if each.meaning in ("a", "b") else each.meaning for each in records],
        [choice_in(each, bool(each.original_first)) or each.meaning for each in records],
    )
    return [digest(*sorted([*texts, *map(_row_digest, records, meanings)])) for meanings in spellings]


def _row_digest(record: ImportedJudgement, meaning: str) -> str:
    return digest(*_original_and_rewrite(record), record.system, record.worker, meaning)


def _import(project: Project, file: JudgementFile, language: str, track: Track) -> tuple[Study, ImportOutcome]:
    records = wanted_records(file.records)
    if file.model_records and not records:
        raise only_a_models(file.name)
    if not records:
        raise InputError(f"{file.name} has no judgement of two different texts.")
    rows = [(*_original_and_rewrite(each), each.worker) for each in records]
    # Unchanged sentences and unusable answers add no judgement, but gain is a share of all the sentences.
    outputs = [(*_original_and_rewrite(each), each.system) for each in file.records if _names_an_output(each)]
    identities = _identities(file, records, outputs)
    study = Study.objects.filter(imported_digest__in=identities).order_by("pk").first() or _create(
        project, file, rows, outputs, identities[0], language
    )
    if study.state == Study.State.CLOSED:
        if not file.model_records:
            return study, {"repeated": len(records)}
        models = import_judgements(study=study, file=replace(file, records=[]), skip_unmatched=True)
        return study, {"repeated": len(records), "predictions": models["predictions"]}
    plan = plan_study(study)
    lay_out_seats(study, plan)
    study.state, study.pair_count, study.missing = Study.State.PAUSED, len(plan.pairs), plan.missing
    study.save(update_fields=["state", "pair_count", "missing"])
    try:
        # The Study has only the texts that people judged, and a model may have judged more.
        outcome = import_judgements(study=study, file=file, skip_unmatched=bool(file.model_records), track=track)
    except InputError:
        study.dataset.delete()
        raise
    close_study(study)
    return study, outcome


def _documents(file: JudgementFile) -> dict[str, str]:
    """Return by canonical original the name of its Document, or the first by name if it stands in several."""
    named = [each for each in file.records if each.document and _names_an_output(each)]
    named.sort(key=lambda each: each.document, reverse=True)
    return {canonical(_original_and_rewrite(each)[0]): each.document for each in named}


def _names_an_output(record: ImportedJudgement) -> bool:
    return bool(record.texts and any(record.texts) and record.original_first is not None)


def _original_and_rewrite(record: ImportedJudgement) -> tuple[str, ...]:
    if record.texts is None or record.original_first is None:
        raise InputError(
            f"{record.place}: a new study needs both texts. Give their columns the roles original and candidate."
        )
    original, rewrite = record.texts if record.original_first else record.texts[::-1]
    if not original or not (rewrite or record.meaning in LEFT_OUT):
        raise InputError(f"{record.place}: one of the texts is blank.")
    return original, rewrite if rewrite and record.meaning != "unchanged" else original


def _create(project: Project, file: JudgementFile, rows: Rows, outputs: Rows, identity: str, language: str) -> Study:
    votes = Counter(pair for pair, _ in {((canonical(row[0]), canonical(row[1])), row[2]) for row in rows})
    table = _dataset(outputs, _documents(file))
    dataset = import_dataset(project=project, name=name_from(file.name), file=table, language=language)
    return create_study(
        dataset=dataset,
        judges=min(max(votes.values()), MAX_JUDGES),
        # Its own question keeps answers to one that we don't know out of later studies.
        question=asked_in(file.name),
        imported_digest=identity,
        frozen_at=timezone.now(),
    )


def _dataset(rows: Rows, documents: dict[str, str]) -> DatasetFile:
    """Return the Dataset of these outputs. An original comes once for each rewrite that one System has of it."""
    originals: dict[tuple[str, int], str] = {}
    outputs: dict[str, dict[tuple[str, int], str]] = {}
    names, seen, repeats = dict[str, str](), set(), Counter[tuple[str, str]]()
    for original, rewrite, system in rows:
        name = system_name(names.setdefault(system.casefold(), system or "imported"))
        if (pair := (name, canonical(original), canonical(rewrite))) not in seen:
            seen.add(pair)
            sentence = pair[1], repeats[pair[:2]]
            repeats[pair[:2]] += 1
            originals.setdefault(sentence, original)
            outputs.setdefault(name, {})[sentence] = rewrite
    return DatasetFile(
        labels=[str(number) for number in range(1, len(originals) + 1)],
        originals=list(originals.values()),
        references={},
        systems={name: [texts.get(each) for each in originals] for name, texts in outputs.items()},
        notes={},
        documents=[documents.get(text, "") for text, _ in originals],
    )
