"""What members can do with any Job."""

from annotations.operations import Operation, Role

STEER_JOB = Operation(Role.RESEARCHER)
"""Cancelling a Job, or resuming it."""
