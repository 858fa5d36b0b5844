"""Every table. Models hold fields and constraints; the features above them hold the rules."""

from annotations.models import corpora, review
from annotations.models.crowds import Hit, LedgerEntry, Recruitment, Submission
from annotations.models.datasets import (
    Dataset,
    Measured,
    Output,
    Sentence,
    StringTable,
    System,
    Term,
    Upload,
    UploadedScore,
)
from annotations.models.jobs import Chunk, Job, Lane, PendingFlush
from annotations.models.judging import Assignment, Choice, Judgement, Seat
from annotations.models.projects import AuditEvent, Credential, Invitation, Membership, Project, ProjectRow, User
from annotations.models.studies import (
    Change,
    Pair,
    Protocol,
    Selection,
    Showing,
    Snapshot,
    Study,
    StudyPair,
    TextQuestions,
)
from annotations.models.workers import Entrance, Exclusion, Participation, Route, Withdrawal, Worker

__all__ = [
    "Assignment",
    "AuditEvent",
    "Change",
    "Choice",
    "Chunk",
    "Credential",
    "Dataset",
    "Entrance",
    "Exclusion",
    "Hit",
    "Invitation",
    "Job",
    "Judgement",
    "Lane",
    "LedgerEntry",
    "Measured",
    "Membership",
    "Output",
    "Pair",
    "Participation",
    "PendingFlush",
    "Project",
    "ProjectRow",
    "Protocol",
    "Recruitment",
    "Route",
    "Seat",
    "Selection",
    "Sentence",
    "Showing",
    "Snapshot",
    "StringTable",
    "Study",
    "StudyPair",
    "Submission",
    "System",
    "Term",
    "TextQuestions",
    "Upload",
    "UploadedScore",
    "User",
    "Withdrawal",
    "Worker",
    "corpora",
    "review",
]
