"""The designs that ask Questions: their settings, what they show, and their answers."""

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0010_labels_in_settings'),
    ]

    operations = [
        migrations.AddField(
            model_name='assignment',
            name='copies',
            field=models.PositiveSmallIntegerField(default=0, help_text='How often they copied, if the Study counts it.'),
        ),
        migrations.AddField(
            model_name='assignment',
            name='read_at',
            field=models.DateTimeField(help_text="When the Worker put a closed book's text away.", null=True),
        ),
        migrations.AddField(
            model_name='assignment',
            name='tab_leaves',
            field=models.PositiveSmallIntegerField(default=0, help_text='How often they left the tab, likewise.'),
        ),
        migrations.AddField(
            model_name='judgement',
            name='answers',
            field=models.JSONField(blank=True, default=dict, help_text="The Answers to the page's Questions."),
        ),
        migrations.AddField(
            model_name='participation',
            name='profile',
            field=models.JSONField(blank=True, default=dict, help_text="Their answers to the Study's questionnaire."),
        ),
        migrations.AddField(
            model_name='study',
            name='closed_book',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='study',
            name='comparative',
            field=models.CharField(blank=True, max_length=60),
        ),
        migrations.AddField(
            model_name='study',
            name='has_own_question',
            field=models.BooleanField(default=False, help_text='The question is not the one that we supply.'),
        ),
        migrations.AddField(
            model_name='study',
            name='label_a',
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name='study',
            name='label_b',
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name='study',
            name='label_neither',
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name='study',
            name='label_same',
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name='study',
            name='no_text',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='study',
            name='pairings',
            field=models.PositiveIntegerField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10000)]),
        ),
        migrations.AddField(
            model_name='study',
            name='questionnaire',
            field=models.JSONField(blank=True, default=list, help_text='The Questions that Workers get on joining.'),
        ),
        migrations.AddField(
            model_name='study',
            name='questions',
            field=models.JSONField(blank=True, default=list, help_text='The Questions that are asked about every Pair.'),
        ),
        migrations.AddField(
            model_name='study',
            name='show_original',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='study',
            name='watch',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='studypair',
            name='questions',
            field=models.JSONField(blank=True, default=list, help_text='The Questions about this text alone, with keys.'),
        ),
        migrations.AddField(
            model_name='studypair',
            name='source',
            field=models.TextField(blank=True, help_text='The Sentence, if it is shown above the texts that are judged.'),
        ),
        migrations.AlterField(
            model_name='judgement',
            name='choice',
            field=models.CharField(blank=True, choices=[('a', 'A is easier'), ('b', 'B is easier'), ('same', 'Both are the same'), ('neither', 'I understand neither')], help_text='Blank where one text is shown.', max_length=10),
        ),
        migrations.AlterField(
            model_name='study',
            name='design',
            field=models.CharField(choices=[('gain', 'Gain'), ('best', 'Best'), ('head-to-head', 'Head To Head'), ('ranking', 'Ranking'), ('rating', 'Rating'), ('comprehension', 'Comprehension')], default='gain', max_length=20),
        ),
        migrations.AlterField(
            model_name='study',
            name='language',
            field=models.CharField(default='en', max_length=35),
        ),
        migrations.CreateModel(
            name='Showing',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('system', models.CharField(max_length=200)),
                ('rival', models.CharField(blank=True, max_length=200)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotations.project')),
                ('sentence', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotations.sentence')),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='showings', to='annotations.study')),
                ('study_pair', models.ForeignKey(help_text='None for a tie of identical Outputs.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='showings', to='annotations.studypair')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('study', 'sentence', 'system', 'rival', 'study_pair'), name='shown_once'), models.UniqueConstraint(condition=models.Q(('study_pair', None)), fields=('study', 'sentence', 'system', 'rival'), name='tied_once')],
            },
        ),
        migrations.CreateModel(
            name='TextQuestions',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('questions', models.JSONField()),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotations.project')),
                ('sentence', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotations.sentence')),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='text_questions', to='annotations.study')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('study', 'sentence'), name='one_set_of_questions_per_text')],
            },
        ),
    ]
