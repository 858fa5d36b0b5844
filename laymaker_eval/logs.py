import logging
import re


class Redacting(logging.Formatter):
    """Django's errors name the path, which for a link holds its token and a worker's secret."""

    def format(self, record: logging.LogRecord) -> str:
        return re.sub(r"(?<=/)[0-9a-f]{32}\b", "…", super().format(record))
