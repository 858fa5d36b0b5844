"""The designs that ask Questions, and studies in any language. The labels of a Study's fields move to its Settings."""

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0009_scores_of_composed_text'),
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
            model_name='queue',
            name='questions',
            field=models.JSONField(blank=True, default=list, help_text="The researcher's own, if its rubric takes any."),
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
            name='has_worker_ids',
            field=models.BooleanField(default=True, help_text='False for imported answers that name no workers.'),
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
            name='strings',
            field=models.JSONField(blank=True, default=dict, help_text="Its Project's uploaded wording, as at opening."),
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
            model_name='dataset',
            name='language',
            field=models.CharField(default='en', max_length=35),
        ),
        migrations.AlterField(
            model_name='judgement',
            name='choice',
            field=models.CharField(blank=True, choices=[('a', 'A is easier'), ('b', 'B is easier'), ('same', 'Both are the same'), ('neither', 'I understand neither')], help_text='Blank where one text is shown.', max_length=10),
        ),
        migrations.AlterField(
            model_name='reviewer',
            name='language',
            field=models.CharField(default='en', help_text='Of their pages.', max_length=35),
        ),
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
            field=models.CharField(choices=[('gain', 'Gain'), ('best', 'Best'), ('head-to-head', 'Head To Head'), ('ranking', 'Ranking'), ('rating', 'Rating'), ('comprehension', 'Comprehension')], default='gain', max_length=20),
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
            name='language',
            field=models.CharField(default='en', max_length=35),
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
            name='StringTable',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('language', models.CharField(max_length=35)),
                ('strings', models.JSONField(default=dict)),
                ('uploaded_at', models.DateTimeField(auto_now=True)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotations.project')),
            ],
            options={
                'abstract': False,
                'constraints': [models.UniqueConstraint(fields=('project', 'language'), name='one_string_table_a_language')],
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
