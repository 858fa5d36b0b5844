import django.db.models.deletion
from django.db import migrations, models


def move_typed_to_copies(apps, schema_editor):
    Hold, WorkingCopy = (apps.get_model('annotations', name) for name in ('Hold', 'WorkingCopy'))
    WorkingCopy._base_manager.bulk_create(
        WorkingCopy(project_id=hold.project_id, reviewer_id=hold.reviewer_id, item_id=hold.item_id, typed=hold.typed)
        for hold in Hold._base_manager.all()
        if hold.typed
    )


def move_typed_to_holds(apps, schema_editor):
    Hold, WorkingCopy = (apps.get_model('annotations', name) for name in ('Hold', 'WorkingCopy'))
    for copy in WorkingCopy._base_manager.filter(in_discussion=False, in_conflict=False):
        Hold._base_manager.filter(reviewer=copy.reviewer_id, item=copy.item_id).update(typed=copy.typed)


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0005_pending_flushes_and_wide_numbers'),
    ]

    operations = [
        migrations.CreateModel(
            name='Receipt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('page', models.CharField(max_length=32)),
                ('edit', models.PositiveIntegerField(help_text="The save's number, which the page counts up.")),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotations.project')),
                ('reviewer', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='receipts', to='annotations.reviewer')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('reviewer', 'page'), name='one_receipt_per_page')],
            },
        ),
        migrations.CreateModel(
            name='WorkingCopy',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('in_discussion', models.BooleanField(default=False)),
                ('typed', models.JSONField()),
                ('page', models.CharField(blank=True, help_text='The open page that saved it.', max_length=32)),
                ('in_conflict', models.BooleanField(default=False)),
                ('is_answer', models.BooleanField(default=False, help_text='In a conflict: whether it was sent as their answer.')),
                ('saved_at', models.DateTimeField(auto_now=True)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='copies', to='annotations.item')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotations.project')),
                ('reviewer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='copies', to='annotations.reviewer')),
            ],
            options={
                'constraints': [models.UniqueConstraint(condition=models.Q(('in_conflict', False)), fields=('reviewer', 'item', 'in_discussion'), name='one_current_copy')],
            },
        ),
        migrations.RunPython(move_typed_to_copies, move_typed_to_holds),
        migrations.RemoveField(
            model_name='hold',
            name='typed',
        ),
    ]
