import django.core.validators
from django.db import migrations, models


class Widen(migrations.AlterField):
    """Going back leaves the column wide, so that PostgreSQL can load an older backup of SQLite's 64-bit numbers."""

    def database_backwards(self, app_label, schema_editor, from_state, to_state):
        pass


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0004_documents_selections_and_reuse'),
    ]

    operations = [
        migrations.CreateModel(
            name='PendingFlush',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('in_upgrade_copies', models.BooleanField(help_text='A copy made before an upgrade may hold the text too.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        Widen(
            model_name='entrance',
            name='block',
            field=models.PositiveBigIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1)], verbose_name='Pairs for each worker'),
        ),
        Widen(
            model_name='sample',
            name='seed',
            field=models.PositiveBigIntegerField(),
        ),
        Widen(
            model_name='split',
            name='seed',
            field=models.PositiveBigIntegerField(),
        ),
        Widen(
            model_name='study',
            name='pairs_per_worker',
            field=models.PositiveBigIntegerField(blank=True, help_text='Blank for no limit.', null=True, validators=[django.core.validators.MinValueValidator(1)]),
        ),
    ]
