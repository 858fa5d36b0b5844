"""Chat models as systems: their speed beside judging, faults and kills, and a real local server. Then as judges."""

import csv
import random
import statistics
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks import assisted
from benchmarks.report import Report, seconds_and_megabytes, seconds_for
from simplifier.chat.client import PROBE
from simplifier.chat.endpoints import DEFAULT_REQUESTS
from simplifier.sentences import sentence_spans
from tests.support import SHARED_DATA
from tests.support.crowd import PersistentWorker, acknowledged, join, stored
from tests.support.fake_chat import FINAL_FAULTS, KEY, PASSING_FAULTS, FakeChat, last_paragraph_in_capitals
from tests.support.installation import temporary_installation, wait_for
from tests.support.real_chat import MODEL, real_chat
from tests.support.samples import as_csv, published_rows, sample_rows
from tests.support.stacks import Laptop

TEXTS, REPLY_SECONDS, TIMES_THE_LIMIT = 1000, 0.2, 1.25
WORKERS, READING_SECONDS, PAGE_SECONDS = 4, 0.5, 0.5
FAULTY_TEXTS, FAULT_SHARE, KILLS = 400, 0.15, 6


def run(report: Report) -> None:
    speed(report)
    faults(report)
    real_server(report)
    assisted.run(report)


def _note_sentences(count: int) -> list[str]:
    """Return so many different sentences of clinical notes, each on one line."""
    with (SHARED_DATA / "clinical-notes" / "mts-dialog-train-sections.csv").open(encoding="utf-8") as file:
        notes = [row["section_text"] for row in csv.DictReader(file)]
    sentences = (" ".join(note[start:end].split()) for note in notes for start, end in sentence_spans(note, "en"))
    return list(dict.fromkeys(sentences))[:count]


@contextmanager
def _server_for(fake: FakeChat, **variables: str) -> Iterator[Laptop]:
    """Yield a running server that has the fake as its chat endpoint."""

    class WithChat(Laptop):
        def start(self) -> None:
            self.laymaker.env |= fake.environment | variables
            super().start()

    with tempfile.TemporaryDirectory() as folder, WithChat.running(Path(folder)) as stack:
        yield stack


def _plan(stack: Laptop, texts: list[str]) -> Any:
    dataset = stack.upload(as_csv([{"ORIGINAL": text} for text in texts]))
    return stack.api("POST", f"datasets/{dataset}/chat-plans", json={"models": ["small"]})


def _clear(stack: Laptop, plan: Any) -> None:
    stack.api("POST", f"chat-plans/{plan['id']}/clear", json={"digest": plan["digest"]})


def _finished_run(stack: Laptop, plan: Any) -> Any:
    def ended() -> Any:
        [run] = stack.api("GET", f"chat-plans/{plan['id']}")["runs"]
        return run["state"] != "running" and run

    run = wait_for(ended, 900, pause=0.25)
    assert run["state"] == "done", run
    return run


def speed(report: Report) -> None:
    texts, least = _note_sentences(TEXTS), TEXTS * REPLY_SECONDS / DEFAULT_REQUESTS

    def figure(route: str, seconds: float, fake: FakeChat) -> None:
        report.figure(
            f"{TEXTS:,} texts, {route} ({TIMES_THE_LIMIT} times {least:.0f} s)",
            f"{seconds:.1f} s, {seconds / least:.2f} times, with {fake.most_at_once} requests at once",
            seconds <= TIMES_THE_LIMIT * least and (len(fake.received), fake.most_at_once) == (TEXTS, DEFAULT_REQUESTS),
        )

    with FakeChat(delay=REPLY_SECONDS) as fake, _server_for(fake) as stack, ThreadPoolExecutor(1 + WORKERS) as pool:
        study = stack.open_study(stack.upload(as_csv(sample_rows(300))))
        workers, plan = join(stack, study, WORKERS), _plan(stack, texts)
        wait_for(lambda: not stack.unfinished_jobs(), 900, pause=1)

        def beside_judging(step: Callable[[], object]) -> tuple[float, list[float]]:
            running = pool.submit(seconds_for, step)
            waits = [wait for own in pool.map(lambda each: _waits(each, running.done), workers) for wait in own]
            return running.result(), waits

        def clear_and_finish() -> None:
            _clear(stack, plan)
            _finished_run(stack, plan)

        _, before = beside_judging(lambda: time.sleep(10))
        seconds, during = beside_judging(clear_and_finish)
        figure("from clearance to system", seconds, fake)
        report.figure(
            f"Saving a judgement meanwhile ({PAGE_SECONDS} s at most, none lost)",
            f"{_median_and_longest(during)}, in {len(during)}; without the run, {_median_and_longest(before)}",
            max(during) < PAGE_SECONDS and acknowledged(workers) == stored(stack.laymaker, study),
        )
    with FakeChat(delay=REPLY_SECONDS) as fake, temporary_installation() as laymaker:
        laymaker.env |= fake.environment
        file = laymaker.file("notes.txt", "\n".join(texts))
        seconds, _ = seconds_and_megabytes(laymaker, "simplify", file, "--method", "chat", "--model", "small")
        figure("`laymaker simplify` from start to end", seconds, fake)


def _waits(worker: PersistentWorker, is_over: Callable[[], bool]) -> list[float]:
    waits = []
    while not is_over():
        waits.append(seconds_for(worker.answer))
        time.sleep(READING_SECONDS)
    return waits


def _median_and_longest(waits: list[float]) -> str:
    return f"median {statistics.median(waits) * 1000:.0f} ms, longest {max(waits) * 1000:.0f} ms"


def faults(report: Report) -> None:
    """Run through passing faults, texts that always fail, and kills of the whole server, and count what is stored."""
    texts = _note_sentences(FAULTY_TEXTS)
    doomed = {f"This text always meets the fault “{fault}”.": fault for fault in (*FINAL_FAULTS, "500", "html")}
    with FakeChat(delay=0.05) as fake, _server_for(fake, LAYMAKER_CHAT_TIMEOUT="1") as stack:
        fake.chaos, fake.faults_by_text = (random.Random(0), FAULT_SHARE), doomed
        fake.faults["chat"].extend(PASSING_FAULTS)
        plan = _plan(stack, random.Random(0).sample([*texts, *doomed], len(texts) + len(doomed)))
        _clear(stack, plan)
        for kill in range(1, KILLS + 1):
            wait_for(lambda kill=kill: len(fake.answered) >= kill * len(texts) / (KILLS + 1), pause=0.01)
            stack.processes["web"].restart()
            wait_for(stack.is_healthy)
            if kill < KILLS:  # Only the last lease is left to run out by itself, which takes half a minute.
                stack.laymaker.query("UPDATE annotations_chunk SET due_at = '2000-01-01 00:00:00'")
        run = _finished_run(stack, plan)
        outputs = stack.laymaker.query(
            "SELECT s.text, o.text FROM annotations_output o JOIN annotations_sentence s ON s.id = o.sentence_id"
        )
        stack.laymaker.run("backup", "backup.zip")
        with zipfile.ZipFile(stack.folder / "backup.zip") as backup:
            kept = [backup.read(name) for name in backup.namelist()]
        kept += [file.read_bytes() for file in stack.folder.rglob("*") if file.is_file()]
    expected = Counter((text, last_paragraph_in_capitals(text)) for text in texts)
    lost, extra = (expected - Counter(outputs)).total(), (Counter(outputs) - expected).total()
    report.figure(
        f"{len(texts)} texts, with faults in {FAULT_SHARE:.0%} of requests and {KILLS} kills",
        f"{lost} lost, {extra} wrong or stored twice, in {len(fake.received)} requests",
        lost == extra == 0,
    )
    reasons = {"cut off": 1, "refused": 2, "empty": 2, "too long": 1, "failed": 1, "malformed": 1}
    report.figure("Texts that always fail are missing, with their reasons", run["missing"], run["missing"] == reasons)
    repeated = sum(count - 1 for prompt, count in Counter(fake.answered).items() if prompt != PROBE)
    most = KILLS * DEFAULT_REQUESTS
    report.figure(f"Replies paid for twice (at most the {most} under way)", repeated, repeated <= most)
    with_key = sum(KEY.encode() in each for each in kept)
    report.figure("Files of the server, its log and its backup that hold the key (none)", with_key, not with_key)


def real_server(report: Report) -> None:
    """Go from a table to an open study, and rewrite a file, through `transformers serve`."""
    texts = [row["ORIGINAL"] for row in published_rows()[:4]]
    with temporary_installation() as laymaker, real_chat(laymaker.folder) as environment:
        laymaker.env |= environment
        table = laymaker.file("notes.csv", as_csv([{"ORIGINAL": text} for text in texts]))
        dataset, model = laymaker.json("dataset", "import", table)["id"], ("--model", MODEL, "--reply-tokens", 150)
        plan = laymaker.json(
            "chat", "rewrite", dataset, *model, "--prompt", "plain", "--prompt", "minimal", "--cleared"
        )
        for run in plan["runs"]:
            report.figure(
                f"Real server, {run['name']}",
                f"{run['answered']} of {len(texts)} answered, missing {run['missing'] or 'none'}; "
                f"{run['tokens']:,} tokens, of {run['estimated_tokens']:,} estimated",
                run["state"] == "done" and sum(run["missing"].values()) < len(texts),
            )
        pairs = laymaker.json("study", "create", "--dataset", dataset, "--open", "--cleared")["pairs"]
        report.figure("Pairs in a study of the two", pairs, pairs > 0)
        [line] = laymaker.lines("simplify", laymaker.file("one.txt", texts[0]), "--method", "chat", *model)
        answered_by = line["provenance"]["model"]
        report.figure("Real server, `laymaker simplify`", f"answered by {answered_by}", answered_by.startswith(MODEL))
