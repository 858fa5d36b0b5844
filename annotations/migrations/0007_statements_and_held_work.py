from django.db import migrations, models


def fill_in(apps, schema_editor):
    """Set the new fields from what is stored, and cancel the rewards that were to be paid as unconfirmed bonuses."""
    entries, entrances, recruitments, submissions = (
        apps.get_model('annotations', name)._base_manager for name in ('LedgerEntry', 'Entrance', 'Recruitment', 'Submission')
    )
    recruitments.filter(job__state='done').update(has_ended=True)
    submissions.filter(status='timed-out').update(has_timed_out=True)
    # Without this, a study that was stopped on Prolific's own site would look as if a return had just freed a place.
    stopped_there = submissions.filter(recruitment__remote_status='COMPLETED')
    stopped_there.filter(status__in=['returned', 'timed-out', 'rejected']).update(is_place_offered=True)
    for invitation in entrances.filter(route='invitation').exclude(name='').order_by('pk'):
        same = entrances.filter(study=invitation.study_id, route='invitation', name=invitation.name)
        same.filter(pk__lt=invitation.pk).update(successor_token=invitation.token)
    unsent = entries.filter(kind='bonus', state='planned', params__has_key='reward')
    unsent.update(state='failed', error="A bonus in place of a reward needs an owner's confirmation.")
    if schema_editor.connection.vendor == 'postgresql':  # It makes no index while checks of changed rows are deferred.
        schema_editor.execute('SET CONSTRAINTS ALL IMMEDIATE')


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0006_working_copies'),
    ]

    operations = [
        migrations.AddField(
            model_name='entrance',
            name='successor_token',
            field=models.CharField(blank=True, help_text='That of the invitation made in its place.', max_length=32),
        ),
        migrations.AddField(
            model_name='participation',
            name='held',
            field=models.BooleanField(default=False, help_text='A paid Worker left over half undone, so an owner decides.'),
        ),
        migrations.AddField(
            model_name='participation',
            name='skipped',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='recruitment',
            name='has_ended',
            field=models.BooleanField(default=False, help_text='Its last full pass found nothing more to do.'),
        ),
        migrations.AddField(
            model_name='recruitment',
            name='statement',
            field=models.JSONField(default=dict, help_text='What the platform last said that it costs.'),
        ),
        migrations.AddField(
            model_name='submission',
            name='has_timed_out',
            field=models.BooleanField(default=False, help_text='It was once seen timed out, whatever it is now.'),
        ),
        migrations.AddField(
            model_name='submission',
            name='is_place_offered',
            field=models.BooleanField(default=False, help_text='It gave its place back, and the study on Prolific has been seen up since.'),
        ),
        migrations.AddField(
            model_name='withdrawal',
            name='completion_code',
            field=models.CharField(blank=True, help_text="A paid Worker's, if they had earned it.", max_length=20),
        ),
        migrations.AddField(
            model_name='withdrawal',
            name='secret_digest',
            field=models.CharField(blank=True, db_index=True, help_text='Lets their own address show that they have withdrawn.', max_length=64),
        ),
        migrations.AlterField(
            model_name='ledgerentry',
            name='kind',
            field=models.CharField(choices=[('create-qualification', 'Create Qualification'), ('qualify', 'Bar from further HITs'), ('create-hit', 'Post HIT'), ('expire-hit', 'Expire HIT'), ('create-study', 'Create draft'), ('publish', 'Publish'), ('pause', 'Pause'), ('start', 'Resume'), ('stop', 'Stop'), ('add-places', 'Add places'), ('approve', 'Approve'), ('reject', 'Reject'), ('request-return', 'Ask for a return'), ('create-bonus', 'Prepare bonus'), ('bonus', 'Pay bonus'), ('other-charges', 'Other charges')], max_length=20),
        ),
        migrations.AlterField(
            model_name='ledgerentry',
            name='refunded_cents',
            field=models.PositiveIntegerField(default=0, help_text='The part that the platform did not charge.'),
        ),
        migrations.AlterField(
            model_name='submission',
            name='earned',
            field=models.BooleanField(default=False, help_text='The Worker did enough to be paid without a decision.'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('skipped', True)), fields=['study'], name='skipped_pairs'),
        ),
        migrations.RunPython(fill_in, migrations.RunPython.noop),
    ]
