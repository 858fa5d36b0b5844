"""A stored Study with a question of its own keeps the buttons that its Workers saw, which all said "easier"."""

from django.db import migrations

OUR_QUESTION = {"en": "Which text is easier to understand?", "es": "¿Qué texto es más fácil de entender?"}
LABELS = {
    "en": ("A is easier", "B is easier", "Both are the same", "I understand neither"),
    "es": ("A es más fácil", "B es más fácil", "Los dos son iguales", "No entiendo ninguno"),
}


def keep_labels(apps, schema_editor):
    studies = apps.get_model("annotations", "Study")._base_manager.using(schema_editor.connection.alias)
    for language, question in OUR_QUESTION.items():
        own = studies.filter(language=language, imported_digest="").exclude(question__in=[question, OUR_QUESTION["en"]])
        own.update(has_own_question=True)
        labels = dict(zip(("label_a", "label_b", "label_same", "label_neither"), LABELS[language], strict=True))
        own.exclude(frozen_at=None).update(**labels)


class Migration(migrations.Migration):
    dependencies = [("annotations", "0011_designs")]
    operations = [migrations.RunPython(keep_labels, migrations.RunPython.noop)]
