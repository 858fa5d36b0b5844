"""The moments at which a feature needs work from a later one, which it may not import.

`annotations/wiring.py` has every receiver. A receiver runs inside the sender's transaction and may refuse by raising.
"""

from django.dispatch import Signal

project_deleted = Signal()
"""Sent when a Project is deleted, so that nothing keeps its texts in memory."""

study_closing = Signal()
"""Sent with `study` and `abandon_hits` before a Study's Seats are closed, so that recruiting stops."""

results_final = Signal()
"""Sent with `study`, under its lock, when it has closed or a withdrawal has changed its results since."""

minute_passed = Signal()
"""Sent about once a minute by each job worker, outside any Project's scope."""

job_advanced = Signal()
"""Sent with `job_id` and `items` by work that stores its progress within a Chunk, for a command's progress bar."""
