import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0002_checks_and_reports'),
    ]

    operations = [
        migrations.AddField(
            model_name='dataset',
            name='parent',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='parts', to='annotations.dataset'),
        ),
        migrations.AddField(
            model_name='dataset',
            name='sampled_from',
            field=models.PositiveIntegerField(blank=True, help_text='The size of the one that it is a random part of.', null=True),
        ),
    ]
