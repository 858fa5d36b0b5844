"""The simplifier's quality, safety, speed and memory, with its default settings."""

import csv
import random
import re
import textwrap
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from wordfreq import top_n_list

from benchmarks.fact_checker import lost_facts
from benchmarks.jargon import measure_jargon
from benchmarks.report import Report, seconds_and_megabytes
from simplifier import Simplifier
from simplifier.backends.causal import CausalModel
from simplifier.backends.precision import has_fast_bfloat16
from simplifier.edits import Candidate
from simplifier.metrics.sari import corpus_sari
from simplifier.ranking import Choice, Ranker
from simplifier.sentences import sentence_spans
from simplifier.vocabulary.lexicon import written_entries
from tests.support import SHARED_DATA
from tests.support.installation import Installation, temporary_installation

TIMED_SENTENCES = 600


def run(report: Report) -> None:
    for language, least in (("en", 6000), ("es", 1500)):
        entries = sum(bool(entry.labels) for entry in written_entries(language))
        report.figure(f"Lexicon entries with a replacement, {language} (at least {least})", entries, entries >= least)
    notes = [row["section_text"] for row in _rows("clinical-notes/mts-dialog-train-sections.csv")]
    with temporary_installation() as laymaker:
        _large_vocabulary(report, laymaker)
        _one_sentence(report, laymaker)
        _whole_notes(report, laymaker, notes)
    simplifier = Simplifier()
    _sari(report, simplifier)
    _senses(report, {"en": simplifier, "es": Simplifier(language="es")})
    measure_jargon(report, simplifier)
    sentences = [note[start:end] for note in notes for start, end in sentence_spans(note, "en")]
    _facts(report, simplifier, sentences)
    _wrapping(report, notes)
    _speed(report, simplifier, random.Random(0).sample(sentences, TIMED_SENTENCES))


def _rows(name: str) -> list[dict[str, str]]:
    with (SHARED_DATA / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _sari(report: Report, simplifier: Simplifier) -> None:
    for name in ("dev", "test-odd"):
        rows = _rows(f"laymaker/{name}.csv")
        originals = [row["ORIGINAL"] for row in rows]
        outputs = [simplifier.simplify(original).simplified for original in originals]
        sari = corpus_sari(originals, outputs, [[row["REFERENCE"]] for row in rows])
        changed = sum(a != b for a, b in zip(originals, outputs, strict=True)) / len(rows)
        met = None if name == "dev" else sari >= 51.5
        report.figure(
            f"SARI, {name}" + ("" if met is None else " (at least 51.5)"), f"{sari:.2f}, {changed:.0%} changed", met
        )


def _senses(report: Report, simplifiers: dict[str, Simplifier]) -> None:
    """Count how often the bracketed term of senses.tsv is replaced, where that is wrong and where it is right."""
    lines = Path(__file__).with_name("senses.tsv").read_text("utf-8").splitlines()[1:]
    replaced: dict[str, list[bool]] = {"wrong": [], "right": []}
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        result = simplifiers[row["language"]].simplify(re.sub(r"[][]", "", row["sentence"]))
        place = row["sentence"].index("[")
        replaced[row["replacement"]].append(any(each.start <= place < each.end for each in result.replacements))
    wrong, right = replaced["wrong"], replaced["right"]
    share = sum(wrong) / len(wrong)
    report.figure("Terms replaced in a wrong sense (2%)", f"{sum(wrong)} of {len(wrong)} ({share:.1%})", share <= 0.02)
    report.figure("Terms replaced in their right sense", f"{sum(right)} of {len(right)}")


def _wrapping(report: Report, notes: list[str]) -> None:
    simplifier = Simplifier(alpha=0)

    def made(text: str) -> set[tuple[int, int, str]]:
        return {(each.start, each.end, each.replacement) for each in simplifier.simplify(text).replacements}

    whole = kept = new = 0
    for note in notes:
        note = " ".join(note.split())
        unwrapped = made(note)
        wrapped = made(textwrap.fill(note, 72, break_long_words=False, break_on_hyphens=False))
        whole, kept, new = whole + len(unwrapped), kept + len(wrapped & unwrapped), new + len(wrapped - unwrapped)
    report.figure("Notes wrapped at 72 (none new)", f"{kept} of {whole} replacements kept, {new} new", not new)


def _facts(report: Report, simplifier: Simplifier, sentences: list[str]) -> None:
    changed = [result for result in map(simplifier.simplify, sentences) if result.replacements]
    lost = [fact for result in changed for fact in lost_facts(result.original, result.simplified)]
    report.figure("Note sentences changed", f"{len(changed)} of {len(sentences)} ({len(changed) / len(sentences):.0%})")
    report.figure("Facts lost in them (none)", f"{len(lost)} {' '.join(sorted(set(lost)))}", not lost)


class UsualRanker(Ranker):
    """The usual way to rank, which scores each span's candidates as one padded float32 batch through transformers."""

    def __init__(self, name: str) -> None:
        self.tokenizer, self.network = AutoTokenizer.from_pretrained(name), AutoModelForCausalLM.from_pretrained(name)
        self.tokenizer.pad_token = self.tokenizer.eos_token

    def rank(self, choices: Sequence[Choice], alpha: float) -> list[list[Candidate]]:
        return [self._one(choice, alpha) for choice in choices]

    @torch.inference_mode()
    def _one(self, choice: Choice, alpha: float) -> list[Candidate]:
        sentences = [self.tokenizer.bos_token + choice.sentence(written) for written in choice.wf]
        batch = self.tokenizer(sentences, padding=True, return_tensors="pt")
        log_probs = self.network(**batch).logits[:, :-1].log_softmax(2).gather(2, batch.input_ids[:, 1:, None])[..., 0]
        mask = batch.attention_mask[:, 1:]
        means = ((log_probs * mask).sum(1) / mask.sum(1)).tolist()
        scored = [
            Candidate(written, wf, lm, alpha * lm + (1 - alpha) * wf)
            for (written, wf), lm in zip(choice.wf.items(), means, strict=True)
        ]
        return sorted(scored, key=lambda candidate: -(candidate.score or 0))


def _speed(report: Report, simplifier: Simplifier, sentences: list[str]) -> None:
    """Time our ranking against the usual way. Both get the choices that the usual way meets, round by round."""
    usual, name = UsualRanker(simplifier.config.model), simplifier.config.model
    rounds: list[list[Sequence[Choice]]] = []

    class Recorder(Ranker):
        def rank(self, choices: Sequence[Choice], alpha: float) -> list[list[Candidate]]:
            rounds[-1].append(choices)
            return usual.rank(choices, alpha)

    simplifier.ranker = lambda: Recorder(None)  # type: ignore[method-assign]
    for sentence in sentences:
        rounds.append([])
        simplifier.simplify(sentence)

    def timed(new_ranker: Callable[[], Ranker], alpha: float) -> tuple[float, list[str]]:
        start, winners = time.perf_counter(), []
        for of_sentence in rounds:
            ranker = new_ranker()
            winners += [ranked[0].text for choices in of_sentence for ranked in ranker.rank(choices, alpha)]
        return time.perf_counter() - start, winners

    ways = {"float32": (CausalModel(name, bfloat16=False), 3)}
    if has_fast_bfloat16():
        ways["bfloat16"] = (CausalModel(name), 8)
    for alpha in (simplifier.alpha, 0.9):
        usual_seconds, expected = timed(lambda: usual, alpha)
        for precision, (model, least) in ways.items():
            seconds, winners = timed(partial(Ranker, model), alpha)
            speed, same = usual_seconds / seconds, sum(map(str.__eq__, winners, expected)) / len(expected)
            is_default = alpha == simplifier.alpha
            report.figure(
                f"Scoring in {precision}, α = {alpha}" + (f" ({least} times, 99% the same)" if is_default else ""),
                f"{speed:.1f} times the usual way's {usual_seconds:.1f} s; "
                f"{same:.1%} of {len(expected)} choices the same",
                speed >= least and same >= 0.99 if is_default else None,
            )


def _one_sentence(report: Report, laymaker: Installation) -> None:
    file = laymaker.file("one.txt", "She has pyrexia.")
    for name, options in (("that needs no model", []), ("with --alpha 0", ["--alpha", "0"])):
        seconds, megabytes = min(seconds_and_megabytes(laymaker, "simplify", file, *options) for _ in range(3))
        report.figure(f"`laymaker simplify` on one sentence {name}", f"{seconds:.1f} s, {megabytes:.0f} MB")


def _whole_notes(report: Report, laymaker: Installation, notes: list[str]) -> None:
    seconds, megabytes = seconds_and_megabytes(laymaker, "simplify", laymaker.file("notes.txt", "\n".join(notes)))
    report.figure(
        "`laymaker simplify` on all the notes (2 GB)", f"{seconds:.1f} s, {megabytes:.0f} MB", megabytes < 2000
    )


def _large_vocabulary(report: Report, laymaker: Installation) -> None:
    """Time the building and the use of 460,000 invented labels in 160,000 concepts, over two files that overlap."""
    chance, words = random.Random(0), top_n_list("en", 60_000)[5000:]
    with (laymaker.folder / "chv.tsv").open("w") as chv, (laymaker.folder / "x.obo").open("w") as obo:
        for number in range(160_000):
            labels = 2 if number % 8 == 0 else 3
            first, *others = (" ".join(chance.choices(words, k=chance.randint(2, 5))) for _ in range(labels))
            obo.write(f'[Term]\nid: X:{number}\nname: {first}\nsynonym: "{others[0]}" EXACT []\n\n')
            for label in (first, *others[1:]):
                chv.write(f"C{number:07}\t{label}\t{first}\t\t\tno\tno\tno\n")
    seconds, megabytes = seconds_and_megabytes(
        laymaker, "vocabulary", "build", "big", "--chv", "chv.tsv", "--obo", "x.obo"
    )
    terms = laymaker.json("vocabulary", "list")[0]["terms"]
    report.figure(
        f"Build a vocabulary of {terms:,} labels (60 s)", f"{seconds:.1f} s, {megabytes:.0f} MB", seconds < 60
    )

    simplify = ("simplify", laymaker.file("one.txt", f"She has {first}."), "--alpha", "0", "--vocabulary", "builtin")
    without, with_it = (
        seconds_and_megabytes(laymaker, *simplify),
        seconds_and_megabytes(laymaker, *simplify, "--vocabulary", "big"),
    )
    seconds, megabytes = (max(b - a, 0) for a, b in zip(without, with_it, strict=True))
    report.figure(
        "It adds to a run (2 s, 500 MB)", f"{seconds:.2f} s, {megabytes:.0f} MB", seconds < 2 and megabytes < 500
    )
