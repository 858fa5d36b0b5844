"""The labels and help of a Study's fields belong to their Settings. No table changes."""

import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0009_scores_of_composed_text'),
    ]

    operations = [
        migrations.AlterField(
            model_name='study',
            name='approval',
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AlterField(
            model_name='study',
            name='background',
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name='study',
            name='checks',
            field=models.CharField(choices=[('paid', 'Paid'), ('always', 'Always'), ('never', 'Never')], default='paid', max_length=10),
        ),
        migrations.AlterField(
            model_name='study',
            name='consent',
            field=models.TextField(default='This study compares ways of wording medical text. We store your answers, their times and your worker ID, and may publish the answers under a pseudonym. Taking part is voluntary, and you can stop at any time.'),
        ),
        migrations.AlterField(
            model_name='study',
            name='contact',
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AlterField(
            model_name='study',
            name='debrief',
            field=models.TextField(blank=True, default="Each pair held two wordings of a medical text, and some were written by computer programs. Your answers show which wordings help readers. The texts may contain errors, so don't rely on them for your health."),
        ),
        migrations.AlterField(
            model_name='study',
            name='design',
            field=models.CharField(choices=[('gain', 'Gain'), ('best', 'Best'), ('head-to-head', 'Head To Head')], default='gain', max_length=20),
        ),
        migrations.AlterField(
            model_name='study',
            name='hold_seconds',
            field=models.PositiveIntegerField(default=600, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(86400)]),
        ),
        migrations.AlterField(
            model_name='study',
            name='instructions',
            field=models.TextField(default="You will see two versions of a piece of medical text. Read both, then choose the one that is easier for you to understand. There are no right or wrong answers, and you need no medical knowledge. Please don't look anything up."),
        ),
        migrations.AlterField(
            model_name='study',
            name='judges',
            field=models.PositiveSmallIntegerField(default=7, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(99)]),
        ),
        migrations.AlterField(
            model_name='study',
            name='lay_only',
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name='study',
            name='masters',
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name='study',
            name='once_per_original',
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name='study',
            name='only_differing',
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name='study',
            name='pairs_per_worker',
            field=models.PositiveBigIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1)]),
        ),
        migrations.AlterField(
            model_name='study',
            name='practice',
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name='study',
            name='ratings',
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name='study',
            name='sample',
            field=models.PositiveBigIntegerField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name='study',
            name='sides',
            field=models.CharField(choices=[('balanced', 'Balanced'), ('original-at-a', 'Original At A')], default='balanced', max_length=20),
        ),
        migrations.AlterField(
            model_name='study',
            name='warning',
            field=models.TextField(blank=True, default='The texts may describe illness, injury, surgery or death. They are not about you and are not medical advice.'),
        ),
    ]
