"""Add Documents, Selections and imports without a side, and name the Studies that each Study reuses."""

import django.db.models.deletion
from django.db import migrations, models

PROTOCOL = (
    *("question", "instructions", "language", "sides", "masters", "lay_only", "once_per_original", "ratings"),
    *("cleanup", "simulated"),
)


def name_reused_studies(apps, schema_editor):
    """An opened Study took from every Study of its Protocol that had closed by then. A draft now takes from none."""
    Study = apps.get_model("annotations", "Study")
    for study in Study._base_manager.filter(reused_any=True).exclude(frozen_at=None):
        protocol = {name: getattr(study, name) for name in PROTOCOL}
        closed = Study._base_manager.filter(project=study.project_id, closed_at__lte=study.frozen_at, **protocol)
        pairs = study.pairs.values("pair")
        study.reuse.set([each for each in closed if each.pairs.filter(pair__in=pairs).exists()])


def name_documents(apps, schema_editor):
    """The Sentences of uploaded notes have IDs such as NOTE/3, and those of a corpus such as DOCUMENT#3."""
    Dataset, Queue, Split, System = (apps.get_model("annotations", each) for each in ("Dataset", "Queue", "Split", "System"))
    of_notes = {
        *Queue._base_manager.filter(rubric_name="reference").values_list("dataset", flat=True),
        *(pk for both in Split._base_manager.values_list("development", "test") for pk in both),
    }
    of_corpora = set(System._base_manager.filter(provenance__has_key="corpus").values_list("dataset", flat=True))
    for dataset in Dataset._base_manager.filter(pk__in=of_notes | of_corpora, parent=None):
        sentences = list(dataset.sentences.only("label", "dataset"))
        for sentence in sentences:
            sentence.document = sentence.label.rpartition("/" if dataset.pk in of_notes else "#")[0]
        dataset.sentences.model._base_manager.bulk_update(sentences, ["document"], batch_size=500)
        _score_again(apps, dataset)


def _score_again(apps, dataset):
    """The stored bootstrap samples were of sentences, and must be of documents."""
    dataset.measured.all().delete()
    job = apps.get_model("annotations", "Job")._base_manager.create(
        project_id=dataset.project_id, dataset=dataset, kind="score", lane="compute", total=1
    )
    job.chunks.create(project_id=dataset.project_id, start=0, stop=1)


def check_constraints(apps, schema_editor):
    """PostgreSQL alters no table while checks of changed rows are still deferred."""
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("annotations", "0003_parts_of_datasets")]

    operations = [
        migrations.AddField(
            model_name="sentence",
            name="document",
            field=models.TextField(blank=True, help_text="The name of the note or article that it comes from, if any."),
        ),
        migrations.AddField(
            model_name="assignment",
            name="side_known",
            field=models.BooleanField(
                default=True,
                help_text="False for an import that gave no side. `original_at_a` then only says how to read it.",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="sample",
            field=models.PositiveBigIntegerField(
                blank=True,
                help_text="Blank for all. For a pilot, try 100.",
                null=True,
                verbose_name="Sentences, drawn at random",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="only_differing",
            field=models.BooleanField(default=False, verbose_name="Only the sentences on which these systems differ"),
        ),
        migrations.CreateModel(
            name="Selection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("positions", models.JSONField(help_text="Of the Sentences, ascending.")),
                (
                    "scores",
                    models.JSONField(help_text="By System name, with the copy. None until they are computed.", null=True),
                ),
                ("measurements", models.JSONField(help_text="What `Measured` holds, by the same names.", null=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotations.project",
                    ),
                ),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="selection", to="annotations.study"
                    ),
                ),
            ],
            options={"abstract": False},
        ),
        migrations.RenameField(model_name="study", old_name="reuse", new_name="reused_any"),
        migrations.AddField(
            model_name="study",
            name="reuse",
            field=models.ManyToManyField(
                blank=True,
                help_text="Closed Studies that fill its Seats.",
                related_name="reused_by",
                to="annotations.study",
            ),
        ),
        migrations.RunPython(name_reused_studies, migrations.RunPython.noop),
        migrations.RunPython(name_documents, migrations.RunPython.noop),
        migrations.RunPython(check_constraints, migrations.RunPython.noop),
        migrations.RemoveField(model_name="study", name="reused_any"),
    ]
