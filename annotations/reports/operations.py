"""What members can do with the read-only link to a Study's report, and who may open a Project's page."""

from annotations.operations import Operation, Role

SEE_PROJECT = Operation(Role.REVIEWER)
"""Opening a Project's page, on which a reviewer finds only the queues that they are invited to."""
SHARE_REPORT = Operation(Role.OWNER)
REVOKE_REPORT = Operation(Role.RESEARCHER)
