"""Make a named model in the home folder. It appears under its name only once it is whole, and never changes."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from filelock import FileLock, Timeout

from simplifier.backends import TRIGRAM_FILE, locate
from simplifier.errors import InputError
from simplifier.home import create_home, model_folder
from simplifier.reading import stream_lines
from simplifier.sentences import sentence_spans
from simplifier.training.trigram import write_trigram

if TYPE_CHECKING:
    from simplifier.backends.finetuning import Progress, Schedule


class Training(TypedDict):
    """What a model's training.json says of it: its kind, and the names of the files that it learned from."""

    kind: str
    data: list[str]


class NeuralTraining(Training):
    """What a fine-tuned model's training.json says as well: its base model, its examples and its Schedule."""

    base: str
    examples: int
    data_digest: str
    epochs: int
    batch_size: int
    learning_rate: float
    max_steps: int | None
    seed: int


def read_sentences(paths: Sequence[Path], language: str) -> list[str]:
    """Return the sentences of text files, or of folders of .txt and .txt.gz files.

    The simplifier scores sentences, so its models are trained on sentences.
    """
    sentences: list[str] = []
    for path in paths:
        before = len(sentences)
        for file in sorted([*path.rglob("*.txt"), *path.rglob("*.txt.gz")]) if path.is_dir() else [path]:
            for line in stream_lines(file):
                if "\0" in line:
                    raise InputError(f"{file.name} is a binary file, not text.")
                sentences += filter(None, (line[start:end].strip() for start, end in sentence_spans(line, language)))
        if len(sentences) == before:
            raise InputError(f"{path.name} has no text to train on.")
    return sentences


def train_trigram(name: str, sentences: Iterable[str], *, data: Sequence[str]) -> Training:
    """Make a trigram model called `name`, and return its description. `data` names the files that it came from."""
    about: Training = {"kind": "trigram", "data": list(data)}
    with _making(name, about) as folder:
        write_trigram(sentences, folder / TRIGRAM_FILE)
    return about


def train_neural(
    name: str,
    base: str,
    texts: Sequence[str],
    targets: Sequence[str] | None,
    *,
    data: Sequence[str],
    schedule: "Schedule",
    progress: "Progress",
) -> NeuralTraining:
    """Fine-tune `base` into a model called `name`, and return its description.

    Without `targets` it becomes a language model, and with them a rewriter. Run again with the same arguments, the
    training goes on from its last checkpoint.
    """
    from simplifier.backends.finetuning import CHECKPOINT, finetune

    about: NeuralTraining = {
        "kind": "language-model" if targets is None else "seq2seq",
        "base": base,
        "data": list(data),
        "examples": len(texts),
        "data_digest": hashlib.sha256(json.dumps([texts, targets]).encode()).hexdigest()[:16],
        "epochs": schedule.epochs,
        "batch_size": schedule.batch_size,
        "learning_rate": schedule.learning_rate,
        "max_steps": schedule.max_steps,
        "seed": schedule.seed,
    }
    with _making(name, about) as folder:
        started = folder / "started.json"
        if (folder / CHECKPOINT).exists() and json.loads(started.read_text()) != about:
            raise InputError(f"{name} is half trained with other data or settings. Repeat those, or use another name.")
        started.write_text(json.dumps(about))
        finetune(locate(base), texts, targets, folder, schedule, progress)
    for leftover in (folder / CHECKPOINT, started):
        leftover.unlink(missing_ok=True)
    return about


@contextmanager
def _making(name: str, about: Training) -> Iterator[Path]:
    """Yield a new model's folder, which no other command may use meanwhile, and then mark the model as whole."""
    folder = model_folder(name)
    create_home()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=0):
            if (folder / "training.json").exists():
                raise InputError(f"A model named {name} exists, and systems may depend on it. Use another name.")
            yield folder
            (folder / "training.json").write_text(json.dumps(about))
    except Timeout:
        raise InputError(f"{name} is being trained by another command.") from None
