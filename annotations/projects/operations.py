"""What members can do with a Project itself and with its members."""

from annotations.operations import ROLE_LABELS, Operation, Role, Setting, Type

AUDIT_KINDS = ("clearance", "export", "exclusion", "payment", "erasure", "access")

NAME = Setting("name", Type.TEXT, "Name", required=True, max_length=200)
CONFIRMATION = Setting("confirmation", Type.TEXT, "The project’s name", required=True, option="confirm")

ENTER = Operation(Role.REVIEWER)
"""Seeing that the Project exists, and what in it is meant for this member."""
SET_ROLE = Operation(
    Role.OWNER,
    (
        Setting("username", Type.TEXT, "Username", required=True, max_length=150),
        Setting("role", Type.TEXT, "Role", "Without one, the user is removed.", choices=ROLE_LABELS, clearable=True),
    ),
)
INVITE = Operation(Role.OWNER, (Setting("role", Type.TEXT, "Role", required=True, choices=ROLE_LABELS),))
READ_AUDIT_LOG = Operation(
    Role.OWNER,
    (Setting("kind", Type.TEXT, "Kind", when_unset="all", choices={kind: kind.capitalize() for kind in AUDIT_KINDS}),),
)
DELETE_PROJECT = Operation(Role.OWNER, (CONFIRMATION,))
