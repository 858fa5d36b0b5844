from django.db import migrations, models


def cancel_unconfirmed_rewards(apps, schema_editor):
    """A bonus in place of a reward now needs an owner's confirmation, which those that were planned never had."""
    entries = apps.get_model('annotations', 'LedgerEntry')._base_manager
    unsent = entries.filter(kind='bonus', state='planned', params__has_key='reward')
    unsent.update(state='failed', error="A bonus in place of a reward needs an owner's confirmation.")


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0006_working_copies'),
    ]

    operations = [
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
            name='returns_seen',
            field=models.PositiveIntegerField(default=0, help_text='How much finished work had been returned when the study was last seen up.'),
        ),
        migrations.AddField(
            model_name='recruitment',
            name='statement',
            field=models.JSONField(default=dict, help_text='What Prolific last said it costs: see `queries.books`.'),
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
        migrations.RunPython(cancel_unconfirmed_rewards, migrations.RunPython.noop),
    ]
