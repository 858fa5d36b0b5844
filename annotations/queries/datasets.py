from collections.abc import Sequence
from typing import Any

from annotations.models import Dataset, Output, Sentence


def with_outputs(dataset: Dataset, sentences: Sequence[Sentence]) -> list[dict[str, Any]]:
    """Each Sentence with every finished System's Output, or None where that is missing."""
    systems = list(dataset.systems.filter(ready=True))
    outputs = {
        (output.sentence_id, output.system_id): {"text": output.text, "replacements": output.replacements}
        for output in Output.objects.filter(sentence__in=sentences, system__in=systems)
    }
    return [
        {
            "id": sentence.label,
            "original": sentence.text,
            "notes": sentence.notes,
            "outputs": {system.name: outputs.get((sentence.pk, system.pk)) for system in systems},
        }
        for sentence in sentences
    ]
