from annotations.models import review
from annotations.models.accounts import Credential, User
from annotations.models.datasets import Dataset, Output, Sentence, System, Upload
from annotations.models.jobs import Chunk, Job, Lane
from annotations.models.judging import Assignment, Choice, Judgement, Participation, Route, Seat, Worker
from annotations.models.ledger import Hit, HitBatch, LedgerEntry
from annotations.models.projects import Membership, Project, ProjectRow, Role
from annotations.models.studies import Change, Pair, Protocol, Snapshot, Study, StudyPair
from annotations.models.terms import Term

__all__ = [
    "Assignment",
    "Change",
    "Choice",
    "Chunk",
    "Credential",
    "Dataset",
    "Hit",
    "HitBatch",
    "Job",
    "Judgement",
    "Lane",
    "LedgerEntry",
    "Membership",
    "Output",
    "Pair",
    "Participation",
    "Project",
    "ProjectRow",
    "Protocol",
    "Role",
    "Route",
    "Seat",
    "Sentence",
    "Snapshot",
    "Study",
    "StudyPair",
    "System",
    "Term",
    "Upload",
    "User",
    "Worker",
    "review",
]
