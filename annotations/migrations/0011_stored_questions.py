"""Marks each stored Study that has a question of its own.

One that has opened keeps the buttons that its Workers saw, which said "easier". A draft gets neutral instructions.
"""

from django.db import migrations

OUR_QUESTION = {"en": "Which text is easier to understand?", "es": "¿Qué texto es más fácil de entender?"}
LABELS = {
    "en": ("A is easier", "B is easier", "Both are the same", "I understand neither"),
    "es": ("A es más fácil", "B es más fácil", "Los dos son iguales", "No entiendo ninguno"),
}
INSTRUCTIONS = {
    "en": (
        "You will see two versions of a piece of medical text. Read both, then choose the one that is easier for you "
        "to understand. There are no right or wrong answers, and you need no medical knowledge. Please don't look "
        "anything up.",
        "You will see two versions of a piece of medical text. Read both, then answer the question about them. You "
        "need no medical knowledge. Please don't look anything up.",
    ),
    "es": (
        "Verá dos versiones de un texto médico. Lea las dos y elija la que le resulte más fácil de entender. No hay "
        "respuestas correctas ni incorrectas, y no necesita conocimientos de medicina. Por favor, no consulte nada.",
        "Verá dos versiones de un texto médico. Lea las dos y responda a la pregunta sobre ellas. No necesita "
        "conocimientos médicos. Por favor, no consulte nada.",
    ),
}
"""Our instructions for our question, and for any other."""


def mark_own_questions(apps, schema_editor):
    studies = apps.get_model("annotations", "Study")._base_manager.using(schema_editor.connection.alias)
    for language, question in OUR_QUESTION.items():
        own = studies.filter(language=language, imported_digest="").exclude(question__in=[question, OUR_QUESTION["en"]])
        own.update(has_own_question=True)
        labels = dict(zip(("label_a", "label_b", "label_same", "label_neither"), LABELS[language], strict=True))
        own.exclude(frozen_at=None).update(**labels)
        for_ours, neutral = INSTRUCTIONS[language]
        own.filter(frozen_at=None, instructions=for_ours).update(instructions=neutral)


class Migration(migrations.Migration):
    dependencies = [("annotations", "0010_designs_and_languages")]
    operations = [migrations.RunPython(mark_own_questions, migrations.RunPython.noop)]
