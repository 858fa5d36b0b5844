"""What members can do with a scorecard and with the link to a Study's report, and who may open a Project's page."""

from annotations.operations import Operation, Role, Setting, Type

SEE_PROJECT = Operation(Role.REVIEWER)
"""Opening a Project's page, on which a reviewer finds only the queues that they are invited to."""
SHARE_REPORT = Operation(Role.OWNER)
REVOKE_REPORT = Operation(Role.RESEARCHER)


def _leading(name: str, label: str, metavar: str) -> Setting:
    return Setting(name, Type.INTEGER, label, when_unset="the most complete one", minimum=1, metavar=metavar)


READ_SCORECARD = Operation(
    Role.VIEWER,
    (
        _leading("easier", "The study that leads the column “Easier”", "STUDY_ID"),
        _leading("understood", "The study that leads the column “Understood”", "STUDY_ID"),
        _leading("review", "The expert review that leads the columns of grammar, meaning and facts", "SAMPLE_ID"),
        Setting("simulated", Type.YES_NO, "Show the simulated answers in place of people’s", default=False),
    ),
)
