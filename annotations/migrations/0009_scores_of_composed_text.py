"""Have the scores and flags of texts with decomposed accents computed again."""

import unicodedata
from itertools import chain

from django.db import migrations


def score_again(apps, schema_editor):
    """Stored scores took "é" and "e" with a combining accent for different letters. Other Datasets' are right."""
    Dataset, Job, Output, Selection = (
        apps.get_model("annotations", name) for name in ("Dataset", "Job", "Output", "Selection")
    )
    for dataset in Dataset._base_manager.filter(ready=True):
        outputs = Output._base_manager.filter(system__dataset=dataset)
        texts = chain(
            chain.from_iterable(dataset.sentences.values_list("text", "document").iterator()),
            outputs.values_list("text", flat=True).iterator(),
        )
        if all(unicodedata.is_normalized("NFC", text) for text in texts):
            continue
        dataset.measured.all().delete()
        dataset.systems.update(scores=None)
        outputs.filter(flags__isnull=False).update(flags=None)
        Dataset._base_manager.filter(pk=dataset.pk).update(copy_scores=None)
        Selection._base_manager.filter(study__dataset=dataset).update(scores=None, measurements=None)
        job = Job._base_manager.create(
            project_id=dataset.project_id, dataset=dataset, kind="score", lane="compute", total=1
        )
        job.chunks.create(project_id=dataset.project_id, start=0, stop=1)


class Migration(migrations.Migration):
    dependencies = [("annotations", "0008_partial_systems_and_unchecked_drops")]

    operations = [migrations.RunPython(score_again, migrations.RunPython.noop)]
