"""What members can do with a Project's tables of strings."""

from dataclasses import replace

from annotations.datasets.operations import ANY_LANGUAGE
from annotations.operations import Operation, Role

PAGES_LANGUAGE = replace(ANY_LANGUAGE, default=None, required=True)

DOWNLOAD_STRINGS = Operation(Role.VIEWER, (PAGES_LANGUAGE,))
UPLOAD_STRINGS = Operation(Role.RESEARCHER, (PAGES_LANGUAGE,))
REMOVE_STRINGS = Operation(Role.RESEARCHER)
