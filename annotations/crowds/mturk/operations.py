"""What members can do on Mechanical Turk alone."""

from annotations.operations import Operation, Role

DOWNLOAD_BATCH_FILES = Operation(Role.RESEARCHER)
