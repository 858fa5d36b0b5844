"""The Django app’s configuration."""

from django.apps import AppConfig


class AnnotationsConfig(AppConfig):
    name = "annotations"

    def ready(self) -> None:
        from annotations import wiring  # noqa: F401  # Importing it connects its handlers and receivers.
