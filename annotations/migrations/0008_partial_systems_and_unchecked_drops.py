from django.db import migrations, models


def mark_drops(apps, schema_editor):
    """Stored searches dropped systems by a looser test. An open one gets a Job, which tests them again."""
    Study, Job = (apps.get_model('annotations', name) for name in ('Study', 'Job'))
    for study in Study._base_manager.filter(design='best'):
        if not study.stopped:
            continue
        Study._base_manager.filter(pk=study.pk).update(has_unchecked_drops=True)
        following = Job._base_manager.filter(kind='search', state='running', params__study=study.pk)
        if not study.closed_at and not following.exists():
            fields = {'kind': 'search', 'lane': 'platform', 'params': {'study': study.pk}, 'total': 1}
            job = Job._base_manager.create(project_id=study.project_id, **fields)
            job.chunks.create(project_id=study.project_id, start=0, stop=1)


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0007_statements_and_held_work'),
    ]

    operations = [
        migrations.AddField(
            model_name='study',
            name='has_unchecked_drops',
            field=models.BooleanField(default=False, help_text='Its search was stored with drops by a looser test, which count only if they pass ours.'),
        ),
        migrations.AddField(
            model_name='system',
            name='run_on',
            field=models.JSONField(blank=True, help_text='The positions of the Sentences that it was run on, if not on all of them.', null=True),
        ),
        migrations.RunPython(mark_drops, migrations.RunPython.noop),
    ]
