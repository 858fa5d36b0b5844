from annotations.models import review
from annotations.models.accounts import Credential, User
from annotations.models.crowds import Hit, LedgerEntry, Recruitment, Submission
from annotations.models.datasets import Dataset, Output, Sentence, System, Upload
from annotations.models.jobs import Chunk, Job, Lane
from annotations.models.judging import Assignment, Choice, Judgement, Seat
from annotations.models.projects import Membership, Project, ProjectRow, Role
from annotations.models.studies import Change, Pair, Protocol, Snapshot, Study, StudyPair
from annotations.models.terms import Term
from annotations.models.workers import Entrance, Exclusion, Participation, Route, Withdrawal, Worker

__all__ = [
    "Assignment",
    "Change",
    "Choice",
    "Chunk",
    "Credential",
    "Dataset",
    "Entrance",
    "Exclusion",
    "Hit",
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
    "Recruitment",
    "Role",
    "Route",
    "Seat",
    "Sentence",
    "Snapshot",
    "Study",
    "StudyPair",
    "Submission",
    "System",
    "Term",
    "Upload",
    "User",
    "Withdrawal",
    "Worker",
    "review",
]
