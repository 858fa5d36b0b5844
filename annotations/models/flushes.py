from django.db import models


class PendingFlush(models.Model):
    """A deletion whose text may still be readable in SQLite's files. The row goes once the text has."""

    in_upgrade_copies = models.BooleanField(help_text="A copy made before an upgrade may hold the text too.")
    created_at = models.DateTimeField(auto_now_add=True)
