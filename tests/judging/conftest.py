import pytest
from django_scopes import scope


@pytest.fixture
def project(project):  # TRANSITIONAL
    with scope(project=project.pk):
        yield project
