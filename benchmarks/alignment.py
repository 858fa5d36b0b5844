"""The aligner's accuracy on documents that it was not fitted on, its speed, its memory and its recovery."""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.report import Report, seconds_and_megabytes, seconds_for
from simplifier.alignment import known
from simplifier.alignment.aligner import Aligner
from simplifier.alignment.documents import DocumentPair, listed
from simplifier.alignment.known import Known
from simplifier.alignment.links import Link
from simplifier.alignment.settings import DEFAULT_ENCODER, Settings
from simplifier.backends import entailment_model_name, load_entailment_model
from tests.support import SHARED_DATA
from tests.support.corpora import files_of, write_folder
from tests.support.installation import Installation, temporary_installation, wait_for

if TYPE_CHECKING:
    from simplifier.backends.encoder import SentenceEncoder

FILES = {"en": "plaba-en.jsonl", "es": "clara-es.jsonl"}
LEAST_F1 = 94.5
# The second split deals this many runs of documents to each fold.
RUNS_IN_OTHER_SPLIT = 4
# With an entailment model in memory, the aligner has the same limit as the check of facts.
MOST_MEGABYTES = {"learned": 2500, "quick": 2000}
LONG_DOCUMENT, DOCUMENTS_PER_TURN = 5000, 130
Results = list[tuple[Known, list[Link]]]


def run(report: Report) -> None:
    corpora = {
        language: known.read_known(SHARED_DATA / "alignment" / name, language) for language, name in FILES.items()
    }
    with temporary_installation() as laymaker:
        memory(report, laymaker, [each for documents in corpora.values() for each in documents])
        recovery(report, laymaker, corpora["en"])
    accuracy_and_speed(report, corpora)


def _folder(laymaker: Installation, name: str, documents: Sequence[Known]) -> str:
    for number, each in enumerate(documents):
        write_folder(laymaker.folder / name, files_of(vars(each), f"{number:05}"))
    return name


def memory(report: Report, laymaker: Installation, documents: Sequence[Known]) -> None:
    whole = known.concatenated([*documents, *map(known.mirrored, documents)])
    long = _folder(laymaker, "long", [whole.arranged(range(LONG_DOCUMENT), range(LONG_DOCUMENT))])
    for method, limit in MOST_MEGABYTES.items():
        seconds, peak = seconds_and_megabytes(laymaker, "align", long, "--presplit", "--method", method)
        name = f"Two documents of 5,000 sentences, {method} ({limit:,} MB)"
        report.figure(name, f"{peak:.0f} MB, {seconds:.0f} s", peak < limit)
    few, many = (
        seconds_and_megabytes(
            laymaker, "align", _folder(laymaker, f"copies-{n}", [*documents[:150]] * n), "--presplit"
        )[1]
        for n in (1, 15)
    )
    report.figure("150 and 2,250 documents (within 5%)", f"{few:.0f} and {many:.0f} MB", many < 1.05 * few)


def recovery(report: Report, laymaker: Installation, documents: Sequence[Known]) -> None:
    corpus = laymaker.json(
        "corpus", "import", _folder(laymaker, "job", [*documents[:40]] * 12), "--presplit", "--background"
    )
    with laymaker.background([*laymaker.command, "job", "resume", str(corpus["job"])], "job.log") as process:
        wait_for(lambda: laymaker.json("job", "show", corpus["job"])["done"], 600)
        process.kill()
    done = laymaker.json("job", "show", corpus["job"])["done"]
    laymaker.run("job", "resume", corpus["job"])
    links = laymaker.lines("corpus", "export", corpus["id"], "--unreviewed")
    total = laymaker.json("corpus", "show", corpus["id"])["total"]
    doubled = len(links) - len({(each["document"], *each["source"]) for each in links})
    is_whole = (total["links"], total["source"]["texts"]) == (len(links), corpus["documents"])
    report.figure(
        f"Killed after {done} of {corpus['documents']} documents, and resumed",
        f"{len(links):,} links, {doubled} doubled",
        done < corpus["documents"] and is_whole and not doubled,
    )


def _aligned(aligner: Aligner, documents: Sequence[Known]) -> Results:
    pairs = (DocumentPair("", listed(each.source), listed(each.target)) for each in documents)
    return [(each, links) for each, (_, links) in zip(documents, aligner.align_all(pairs), strict=True)]


def _pairs(link: Link) -> set[known.Pair]:
    return {(i, j) for i in link.source for j in link.target}


def _scores(results: Results) -> tuple[float, float, float]:
    """Return precision, recall and F1, with a one-to-two link counted as two."""
    right = 100 * sum(len(_pairs(link) & each.links) for each, links in results for link in links)
    found = sum(len(_pairs(link)) for _, links in results for link in links)
    true = sum(len(each.links) for each, _ in results)
    return right / found, right / true, 2 * right / (found + true)


def _text(results: Results) -> str:
    return "precision {:.1f}, recall {:.1f}, F1 {:.1f}".format(*_scores(results))


def accuracy_and_speed(report: Report, corpora: dict[str, list[Known]]) -> None:
    from simplifier.alignment.fitting import cross_validation
    from simplifier.backends.encoder import SentenceEncoder

    fast, exact, rng = SentenceEncoder(DEFAULT_ENCODER), SentenceEncoder(DEFAULT_ENCODER, exact=True), random.Random(0)
    # Each method is timed with an encoder of its own, which remembers none of the texts.
    _speed(report, corpora, {"learned": fast, "quick": SentenceEncoder(DEFAULT_ENCODER)}, exact)
    results: dict[tuple[str, str], Results] = defaultdict(list)
    folds, other_folds = (cross_validation(list(corpora.values()), fast, runs=n) for n in (1, RUNS_IN_OTHER_SPLIT))
    for language in corpora:
        settings = Settings(language=language)
        for classifier, held_out, _ in folds:
            documents = [each for each in held_out if each.language == language]
            kinds = {
                "as given": documents,
                "joined by fifty": known.lengthened(documents, 50),
                "lay side shuffled": [known.shuffled(each, rng) for each in documents],
                "lay side in order": [known.in_order(each, rng) for each in documents],
                "sides swapped": list(map(known.mirrored, documents)),
                "unpartnered": [known.unpartnered(each, rng) for each in documents],
            }
            for kind, some in kinds.items():
                results[language, kind] += _aligned(Aligner(settings, encoder=fast, classifier=classifier), some)
            results[language, "float32"] += _aligned(Aligner(settings, encoder=exact, classifier=classifier), documents)
        for kind, split, method in (
            ("another split", other_folds, "learned"),
            ("quick", folds, "quick"),
            ("quick, another split", other_folds, "quick"),
        ):
            for classifier, held_out, _ in split:
                aligner = Aligner(language=language, method=method, encoder=fast, classifier=classifier)
                results[language, kind] += _aligned(aligner, [each for each in held_out if each.language == language])
    for language, documents in corpora.items():
        paper = _aligned(Aligner(Settings(language=language, method="paper"), encoder=fast), documents)
        report.figure(f"The paper's method, {language}", _text(paper))
        _report_accuracy(report, language, {kind: each for (own, kind), each in results.items() if own == language})


def _report_accuracy(report: Report, language: str, results: dict[str, Results]) -> None:
    given, long, alone = (results.pop(kind) for kind in ("as given", "joined by fifty", "unpartnered"))
    precision, _, f1 = _scores(given)
    report.figure(f"Cross-validated, {language} (F1 {LEAST_F1})", _text(given), f1 >= LEAST_F1)
    other = results.pop("another split")
    report.figure(f"  another split (F1 {LEAST_F1})", _text(other), _scores(other)[2] >= LEAST_F1)
    report.figure("  joined by fifty (precision within 2)", _text(long), _scores(long)[0] > precision - 2)
    lost = _scores(results.pop("float32"))[2] - f1
    report.figure("  F1 lost against an encoder in float32 (0.3)", f"{lost:.2f}", lost < 0.3)
    for kind, some in results.items():
        report.figure(f"  {kind}", _text(some))
    wrong = sum(len(links) for _, links in alone) / sum(len(each.source) for each, _ in alone)
    report.figure("  sentences linked where none has a partner", f"{wrong:.1%}")
    bands: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for each, links in given:
        for link in links:
            bands[min(int(10 * link.score), 9)].append((link.score, _pairs(link) <= each.links))
    error = sum(abs(sum(score - right for score, right in band)) for band in bands.values()) / sum(
        map(len, bands.values())
    )
    shown = ", ".join("{:.2f} → {:.2f}".format(*np.mean(bands[band], axis=0)) for band in sorted(bands))
    report.figure("  calibration error, and mean score → share right", f"{error:.3f}; {shown}")


def _speed(
    report: Report, corpora: dict[str, list[Known]], encoders: dict[str, "SentenceEncoder"], exact: "SentenceEncoder"
) -> None:
    """Time each of our methods against a plain encode and cosine, before any text has been encoded and remembered.

    They take turns on the same documents, so that a busy machine slows all.
    """

    def plain(documents: Sequence[Known]) -> None:
        # One call for all the documents, which batches better than a call for each.
        texts = [text for each in documents for text in (*each.source, *each.target)]
        vectors = dict(zip(texts, exact.network.encode(texts), strict=True))
        for each in documents:
            source, target = (np.stack([vectors[text] for text in side]) for side in (each.source, each.target))
            exact.network.similarity(source, target).max(1)
        # The comparison of accuracy needs the same vectors, which are slow to make.
        exact.remembered.update((text, vector / np.linalg.norm(vector)) for text, vector in vectors.items())

    seconds = dict.fromkeys(["plain", *encoders], 0.0)
    for language, documents in corpora.items():
        load_entailment_model(entailment_model_name(language))
        for first in range(0, len(documents), DOCUMENTS_PER_TURN):
            part = documents[first : first + DOCUMENTS_PER_TURN]
            seconds["plain"] += seconds_for(partial(plain, part))
            for method, encoder in encoders.items():
                aligner = Aligner(language=language, method=method, encoder=encoder)
                seconds[method] += seconds_for(partial(_aligned, aligner, part))
    count = sum(len(each.source) + len(each.target) for documents in corpora.values() for each in documents)
    for method, encoder in encoders.items():
        ratio = seconds["plain"] / seconds[method]
        rates = f"{count / seconds[method]:.0f} ({encoder.precision}) against {count / seconds['plain']:.0f}"
        report.figure(
            f"Sentences a second, {method}, against plain encode and cosine (2 times for quick)",
            f"{rates}, {ratio:.2f} times",
            ratio >= 2 if method == "quick" else None,
        )
